#include "world/physics/hull.h"

enum { ESCAPE_STRIDE = VX_UNITS_PER_BLOCK / 4, ESCAPE_STRIDES = 6 };

int32_t vx_hull_sweep(vx_hull *hull, int axis, int32_t distance) {
    int32_t moved = vx_space_sweep(&hull->space, &hull->box, axis, distance);
    vx_box_shift(&hull->box, axis, moved);
    return moved;
}

unsigned vx_hull_slide(vx_hull *hull, vx_i4 delta) {
    if (vx_space_glance(&hull->space, vx_box_stretched(hull->box, delta)) == VX_GLANCE_CLEAR) {
        hull->box = vx_box_moved(hull->box, delta);
        return 0;
    }
    unsigned blocked = 0;
    for (int turn = 1; turn <= 3; turn++) {
        int axis = (hull->axis + turn) % 3;
        if (vx_hull_sweep(hull, axis, delta[axis]) != delta[axis])
            blocked |= 1u << axis;
    }
    return blocked;
}

/* Widens a clear box to `size`, as evenly on both sides as the blocks allow. */
static bool grow(vx_space *space, vx_box *box, int axis, int32_t size) {
    int32_t wanted = size - (box->max[axis] - box->min[axis]);
    int32_t below = -vx_space_sweep(space, box, axis, -wanted);
    int32_t above = vx_space_sweep(space, box, axis, wanted);
    if (below + above < wanted)
        return false;
    box->min[axis] -= VX_CLAMP(wanted / 2, wanted - above, below);
    box->max[axis] = box->min[axis] + size;
    return true;
}

/* The new box grows out of a cube inside the old one, so a turn never passes through a wall. */
bool vx_hull_turn(vx_hull *hull, vx_side up) {
    static const int seeds[] = {0, 1, -1}; /* the middle, the head, the feet */
    int32_t half = VX_MIN(hull->width, hull->height) / 2;
    const vx_i4 centre = vx_hull_centre(hull), corner = {half, half, half};
    for (size_t i = 0; i < VX_COUNT(seeds); i++) {
        vx_box box = {centre - corner, centre + corner};
        vx_box_shift(&box, hull->axis, seeds[i] * hull->sign * (hull->height / 2 - half));
        bool fits = true;
        for (int axis = 0; axis < 3 && fits; axis++)
            fits = grow(&hull->space, &box, axis, axis == (int)up / 2 ? hull->height : hull->width);
        if (fits) {
            hull->box = box;
            vx_hull_set_up(hull, up);
            return true;
        }
    }
    return false;
}

void vx_hull_escape(vx_hull *hull) {
    int up = hull->axis * 2 + (hull->sign < 0);
    for (int strides = 1; strides <= ESCAPE_STRIDES; strides++)
        for (int turn = 0; turn < VX_SIDE_COUNT; turn++) {
            vx_ivec3 way = vx_side_normal((vx_side)((up + turn) % VX_SIDE_COUNT));
            vx_box box = vx_box_moved(hull->box, vx_i4_of(way) * (strides * ESCAPE_STRIDE));
            if (vx_space_clear(&hull->space, box)) {
                hull->box = box;
                return;
            }
        }
    /* Buried: rise through the ground, or sink once the world's edge is in the way. */
    if (!vx_pos_valid(vx_hull_point(hull, hull->height / 2 + ESCAPE_STRIDE)))
        hull->sign = -hull->sign;
    vx_box_shift(&hull->box, hull->axis, hull->sign * ESCAPE_STRIDE);
}
