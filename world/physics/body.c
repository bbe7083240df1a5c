#include "world/physics/body.h"

enum { ESCAPE_STRIDE = VX_UNITS_PER_BLOCK / 4, ESCAPE_STRIDES = 6 };

bool vx_body_stands(vx_body *body) {
    vx_box sole;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        int32_t min = body->box.min.v[axis], max = body->box.max.v[axis];
        int32_t under = body->sign > 0 ? min - 1 : max;
        sole.min.v[axis] = axis == body->axis ? under : min;
        sole.max.v[axis] = axis == body->axis ? under + 1 : max;
    }
    return !vx_space_clear(&body->space, &sole);
}

int32_t vx_body_sweep(vx_body *body, int axis, int32_t distance) {
    int32_t moved = vx_space_sweep(&body->space, &body->box, axis, distance);
    vx_box_shift(&body->box, axis, moved);
    return moved;
}

unsigned vx_body_slide(vx_body *body, vx_ivec3 delta) {
    unsigned blocked = 0;
    for (int turn = 1; turn <= 3; turn++) {
        int axis = (body->axis + turn) % 3;
        if (vx_body_sweep(body, axis, delta.v[axis]) != delta.v[axis])
            blocked |= 1u << axis;
    }
    return blocked;
}

/* Widens a clear box to `size`, as evenly on both sides as the blocks allow. */
static bool grow(vx_space *space, vx_box *box, int axis, int32_t size) {
    int32_t wanted = size - (box->max.v[axis] - box->min.v[axis]);
    int32_t below = -vx_space_sweep(space, box, axis, -wanted);
    int32_t above = vx_space_sweep(space, box, axis, wanted);
    if (below + above < wanted)
        return false;
    box->min.v[axis] -= VX_CLAMP(wanted / 2, wanted - above, below);
    box->max.v[axis] = box->min.v[axis] + size;
    return true;
}

/* The new box grows out of a cube inside the old one, so a turn never passes through a wall. */
bool vx_body_turn(vx_body *body, vx_side up) {
    static const int seeds[] = {0, 1, -1}; /* the middle, the head, the feet */
    int32_t half = VX_MIN(body->width, body->height) / 2;
    vx_ivec3 centre = vx_i3_shift_down(vx_i3_add(body->box.min, body->box.max), 1);
    vx_ivec3 corner = vx_i3(half, half, half);
    for (size_t i = 0; i < VX_COUNT(seeds); i++) {
        vx_box box = {vx_i3_sub(centre, corner), vx_i3_add(centre, corner)};
        vx_box_shift(&box, body->axis, seeds[i] * body->sign * (body->height / 2 - half));
        bool fits = true;
        for (int axis = 0; axis < 3 && fits; axis++)
            fits = grow(&body->space, &box, axis, axis == (int)up / 2 ? body->height : body->width);
        if (fits) {
            body->box = box;
            vx_body_set_up(body, up);
            return true;
        }
    }
    return false;
}

void vx_body_escape(vx_body *body) {
    int up = body->axis * 2 + (body->sign < 0);
    for (int strides = 1; strides <= ESCAPE_STRIDES; strides++)
        for (int turn = 0; turn < VX_SIDE_COUNT; turn++) {
            vx_ivec3 way = vx_side_normal((vx_side)((up + turn) % VX_SIDE_COUNT));
            vx_box box = vx_box_moved(body->box, vx_i3_scale(way, strides * ESCAPE_STRIDE));
            if (vx_space_clear(&body->space, &box)) {
                body->box = box;
                return;
            }
        }
    /* Buried: rise through the ground, or sink once the world's edge is in the way. */
    if (!vx_pos_valid(vx_body_point(body, body->height / 2 + ESCAPE_STRIDE)))
        body->sign = -body->sign;
    vx_box_shift(&body->box, body->axis, body->sign * ESCAPE_STRIDE);
}
