/* Orientations and shapes. */
#include "world/blocks/block.h"

vx_ivec3 vx_orientation_apply(unsigned orientation, vx_ivec3 vector) {
    VX_ASSERT(orientation < VX_ORIENTATIONS);
    for (unsigned turn = 0; turn < orientation % 4; turn++)
        vector = vx_i3(vector.z, vector.y, -vector.x);
    const int32_t x = vector.x, y = vector.y, z = vector.z;
    const vx_ivec3 tilted[VX_SIDE_COUNT] = {{{x, y, z}},  {{x, -y, -z}}, {{x, -z, y}},
                                            {{x, z, -y}}, {{y, -x, z}},  {{-y, x, z}}};
    return tilted[orientation / 4];
}

unsigned vx_orientation_compose(unsigned first, unsigned then) {
    if (first == 0)
        return then;
    const vx_ivec3 x = vx_orientation_apply(then, vx_orientation_apply(first, vx_i3(1, 0, 0))),
                   y = vx_orientation_apply(then, vx_orientation_apply(first, vx_i3(0, 1, 0)));
    unsigned found = 0;
    while (!vx_i3_equal(vx_orientation_apply(found, vx_i3(0, 1, 0)), y))
        found += 4;
    while (!vx_i3_equal(vx_orientation_apply(found, vx_i3(1, 0, 0)), x))
        found++;
    return found;
}

vx_err vx_shape_check(const vx_shape *shape) {
    if (shape->count > VX_MAX_SHAPE_BOXES)
        return vx_fail(VX_ERR_LIMIT, "a shape has at most %d boxes", VX_MAX_SHAPE_BOXES);
    for (int i = 0; i < shape->count; i++) {
        const vx_shape_box *box = &shape->boxes[i];
        for (int axis = 0; axis < 3; axis++)
            if (box->min[axis] >= box->max[axis] || box->max[axis] > VX_SHAPE_GRID)
                return vx_fail(VX_ERR_INVALID,
                               "box %d runs from %d to %d along %c; use 0 <= min < max <= %d", i,
                               box->min[axis], box->max[axis], 'x' + axis, VX_SHAPE_GRID);
    }
    return VX_OK;
}

/* Turns a grid point about the block's centre. */
static vx_ivec3 turn_corner(const uint8_t corner[3], unsigned orientation) {
    const vx_ivec3 centre = vx_i3(VX_SHAPE_GRID / 2, VX_SHAPE_GRID / 2, VX_SHAPE_GRID / 2);
    vx_ivec3 offset = vx_i3_sub(vx_i3(corner[0], corner[1], corner[2]), centre);
    return vx_i3_add(vx_orientation_apply(orientation, offset), centre);
}

vx_shape vx_shape_turn(const vx_shape *shape, unsigned orientation) {
    vx_shape turned = {.count = shape->count};
    for (int i = 0; i < shape->count; i++) {
        vx_ivec3 a = turn_corner(shape->boxes[i].min, orientation);
        vx_ivec3 b = turn_corner(shape->boxes[i].max, orientation);
        for (int axis = 0; axis < 3; axis++) {
            turned.boxes[i].min[axis] = (uint8_t)VX_MIN(a.v[axis], b.v[axis]);
            turned.boxes[i].max[axis] = (uint8_t)VX_MAX(a.v[axis], b.v[axis]);
        }
    }
    return turned;
}

/* One bit for each cell along x that the shape covers. */
static unsigned covered_row(const vx_shape *shape, int y, int z) {
    unsigned row = 0;
    for (int i = 0; i < shape->count; i++) {
        const vx_shape_box *box = &shape->boxes[i];
        if (y >= box->min[1] && y < box->max[1] && z >= box->min[2] && z < box->max[2])
            row |= (1u << box->max[0]) - (1u << box->min[0]);
    }
    return row;
}

bool vx_shape_is_full(const vx_shape *shape) {
    for (int z = 0; z < VX_SHAPE_GRID; z++)
        for (int y = 0; y < VX_SHAPE_GRID; y++)
            if (covered_row(shape, y, z) != (1u << VX_SHAPE_GRID) - 1)
                return false;
    return true;
}
