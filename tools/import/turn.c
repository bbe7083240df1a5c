#include "import/turn.h"

#include "world/blocks/block.h"

static const vx_ivec3 up = {{0, 1, 0}}, down = {{0, -1, 0}}, south = {{0, 0, 1}},
                      east = {{1, 0, 0}};

static bool is(const vx_import_state *state, const char *key, const char *wanted) {
    char value[VX_IMPORT_MAX_NAME + 1];
    return strcmp(vx_import_property(state, key, value), wanted) == 0;
}

/* The orientation that takes +y to `top`, and +z to `back` unless those are parallel. */
static unsigned orientation_of(vx_ivec3 top, vx_ivec3 back) {
    unsigned found = 0;
    for (unsigned each = VX_ORIENTATIONS; each-- > 0;) {
        if (!vx_i3_equal(vx_orientation_apply(each, up), top))
            continue;
        found = each;
        if (vx_i3_equal(vx_orientation_apply(each, south), back))
            break;
    }
    return found;
}

static vx_ivec3 facing_of(const vx_import_state *state, vx_ivec3 otherwise) {
    static const char *const names[VX_SIDE_COUNT] = {"east", "west",  "up",
                                                     "down", "south", "north"};
    for (int side = 0; side < VX_SIDE_COUNT; side++)
        if (is(state, "facing", names[side]))
            return vx_side_normal((vx_side)side);
    return otherwise;
}

static unsigned by_facing(const vx_import_state *state) {
    enum { TO_LEFT = 1, TO_RIGHT = 3 }; /* seen from above */
    const bool flipped = is(state, "half", "top") || is(state, "type", "top");
    vx_ivec3 back = facing_of(state, south);
    /* Our corner stairs are high on the left, and so on the right when upside down. */
    if (flipped && (is(state, "shape", "inner_left") || is(state, "shape", "outer_left")))
        back = vx_orientation_apply(TO_LEFT, back);
    if (!flipped && (is(state, "shape", "inner_right") || is(state, "shape", "outer_right")))
        back = vx_orientation_apply(TO_RIGHT, back);
    if (is(state, "open", "true") && !is(state, "hinge", ""))
        back = vx_orientation_apply(is(state, "hinge", "left") ? TO_RIGHT : TO_LEFT, back);
    return orientation_of(flipped ? down : up, back);
}

static int joins(const vx_import_state *state, const char *side) {
    return !is(state, side, "") && !is(state, side, "false") && !is(state, side, "none");
}

static unsigned by_properties(const vx_import_state *state, vx_import_turn turn) {
    if (turn == VX_TURN_FACING)
        return by_facing(state);
    if (turn == VX_TURN_AXIS)
        return orientation_of(is(state, "axis", "x")   ? east
                              : is(state, "axis", "z") ? south
                                                       : up,
                              south);
    if (turn == VX_TURN_WALL) {
        const bool hangs = is(state, "face", "ceiling") || is(state, "hanging", "true");
        return orientation_of(hangs                        ? down
                              : is(state, "face", "floor") ? up
                                                           : facing_of(state, up),
                              down);
    }
    const bool along_z =
        joins(state, "north") + joins(state, "south") > joins(state, "east") + joins(state, "west");
    return orientation_of(up, along_z ? east : facing_of(state, south));
}

static vx_ivec3 from_luanti(vx_ivec3 direction) {
    return vx_i3(direction.x, direction.y, -direction.z);
}

/* The high bits of param2 are a colour. */
static unsigned by_param2(unsigned param2, vx_import_turn turn) {
    if (turn == VX_TURN_WALL) { /* "wallmounted" names the side that holds it */
        static const vx_side tops[] = {VX_SIDE_NEG_Y, VX_SIDE_POS_Y, VX_SIDE_NEG_X, VX_SIDE_POS_X,
                                       VX_SIDE_NEG_Z, VX_SIDE_POS_Z, VX_SIDE_NEG_Y, VX_SIDE_POS_Y};
        return orientation_of(from_luanti(vx_side_normal(tops[param2 % 8])), down);
    }
    /* A "facedir" turns and tilts like an orientation. Its tilts are in another order, and it turns
     * upside down about z. */
    static const uint8_t tilts[] = {0, 8, 12, 16, 20, 4};
    const unsigned facedir = param2 % 32 % VX_ORIENTATIONS, tilt = tilts[facedir / 4];
    const unsigned same = tilt + (facedir + (tilt == 4 ? 2 : 0)) % 4;
    const vx_ivec3 top = from_luanti(vx_orientation_apply(same, up));
    return orientation_of(
        top, turn == VX_TURN_AXIS ? south : from_luanti(vx_orientation_apply(same, south)));
}

unsigned vx_import_orientation(const vx_import_state *state, vx_import_turn turn, unsigned first) {
    if (turn == VX_TURN_NONE)
        return first;
    char param2[VX_IMPORT_MAX_NAME + 1];
    const unsigned then = *vx_import_property(state, "param2", param2)
                              ? by_param2((unsigned)strtoul(param2, NULL, 10), turn)
                              : by_properties(state, turn);
    return orientation_of(vx_orientation_apply(then, vx_orientation_apply(first, up)),
                          vx_orientation_apply(then, vx_orientation_apply(first, south)));
}
