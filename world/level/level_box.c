#include "world/level/level_file.h"

vx_level_box vx_level_box_between(vx_ivec3 from, vx_ivec3 to) {
    vx_level_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.low.v[axis] = VX_MIN(from.v[axis], to.v[axis]);
        box.size.v[axis] = abs(to.v[axis] - from.v[axis]) + 1;
    }
    return box;
}

size_t vx_level_box_volume(vx_level_box box) {
    return (size_t)box.size.x * (size_t)box.size.y * (size_t)box.size.z;
}

vx_ivec3 vx_level_box_block(vx_level_box box, size_t number) {
    const int32_t n = (int32_t)number, row = n / box.size.x;
    return vx_i3_add(box.low, vx_i3(n % box.size.x, row / box.size.z, row % box.size.z));
}

vx_level_box vx_level_box_chunks(vx_level_box box) {
    if (box.size.x == 0)
        return box;
    const vx_ivec3 one = vx_i3(1, 1, 1), first = vx_chunk_of_block(box.low);
    vx_ivec3 last = vx_chunk_of_block(vx_i3_add(box.low, vx_i3_sub(box.size, one)));
    return (vx_level_box){first, vx_i3_add(vx_i3_sub(last, first), one)};
}

bool vx_level_box_holds(vx_level_box box, vx_ivec3 at) {
    for (int axis = 0; axis < 3; axis++)
        if (at.v[axis] < box.low.v[axis] || at.v[axis] - box.low.v[axis] >= box.size.v[axis])
            return false;
    return true;
}

vx_err vx_level_box_check(vx_level_box box) {
    double blocks = (double)box.size.x * box.size.y * box.size.z;
    if (blocks > VX_LEVEL_MAX_BLOCKS)
        return vx_fail(VX_ERR_LIMIT, "the box holds %.0f blocks, and the limit is %d", blocks,
                       VX_LEVEL_MAX_BLOCKS);
    if (!vx_block_in_world(vx_i3_add(box.low, vx_i3_sub(box.size, vx_i3(1, 1, 1)))))
        return vx_fail(VX_ERR_INVALID, "the box reaches outside the world");
    size_t chunks = vx_level_box_volume(vx_level_box_chunks(box));
    if (chunks > VX_LEVEL_MAX_CHUNKS)
        return vx_fail(VX_ERR_LIMIT, "the box touches %zu chunks, and the limit is %d", chunks,
                       VX_LEVEL_MAX_CHUNKS);
    return VX_OK;
}
