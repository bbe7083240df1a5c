#include "world/field/emitter.h"

vx_field_extent vx_emitter_extent(const vx_block_types *types, vx_emitter emitter) {
    const vx_emission *emission = &vx_block_type_of(types, emitter.block)->emission;
    vx_ivec3 a = vx_i3(emission->reach, emission->reach, emission->reach);
    vx_ivec3 b = vx_i3_scale(a, -1);
    if (emission->kind == VX_EMITS_BOX) {
        a = vx_orientation_apply(vx_block_orientation(emitter.block), emission->min);
        b = vx_orientation_apply(vx_block_orientation(emitter.block), emission->max);
    }
    vx_field_extent extent;
    for (int axis = 0; axis < 3; axis++) {
        extent.min.v[axis] = emitter.at.v[axis] + VX_MIN(a.v[axis], b.v[axis]);
        extent.max.v[axis] = emitter.at.v[axis] + VX_MAX(a.v[axis], b.v[axis]);
    }
    return extent;
}
