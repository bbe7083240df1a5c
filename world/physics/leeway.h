/* Using and finding a body's vx_leeway. Private to world/physics. */
#pragma once

#include "world/physics/hull.h"

static inline bool vx_leeway_has(const vx_leeway *leeway, vx_i4 offset) {
    return !vx_i4_any((offset - leeway->low) | (leeway->high - offset), INT32_MIN);
}

/* Whether it was found for such a body, and this one is in it. */
static inline bool vx_leeway_holds(const vx_surroundings *near, const vx_physique *physique,
                                   const vx_motion *motion) {
    const vx_leeway *leeway = &near->leeway;
    return near->known && leeway->width == physique->width && leeway->height == physique->height &&
           leeway->up == motion->up && leeway->floats == physique->floats &&
           vx_i3_equal(leeway->chunk, motion->position.chunk) &&
           vx_leeway_has(leeway, vx_i4_of(motion->position.offset));
}

/* Narrows the moves from `*back` to `*forth` to those that keep `point` in its cube, whose side is
 * `mask` + 1. */
static inline void vx_keep_in_cube(vx_i4 point, int32_t mask, vx_i4 *back, vx_i4 *forth) {
    const vx_i4 behind = point & mask, ahead = mask - behind;
    *back = vx_i4_select(behind < *back, behind, *back);
    *forth = vx_i4_select(ahead < *forth, ahead, *forth);
}

/* For a body that has just been stored in `motion`. Its surroundings alone must have told that the
 * box is clear and, unless it floats, that it stands. */
static inline void vx_leeway_find(vx_surroundings *near, const vx_hull *hull,
                                  const vx_physique *physique, const vx_motion *motion) {
    const vx_i4 offset = vx_i4_of(motion->position.offset);
    vx_i4 back = offset, forth = VX_UNITS_PER_CHUNK - 1 - offset;
    vx_keep_in_cube(hull->box.min, VX_UNITS_PER_BLOCK - 1, &back, &forth);
    vx_keep_in_cube(hull->box.max - 1, VX_UNITS_PER_BLOCK - 1, &back, &forth);
    if (!physique->floats) {
        const vx_i4 centre = vx_hull_centre(hull);
        if (!vx_surroundings_have_field(near, vx_i4_of(hull->space.home) * VX_CHUNK_SIDE +
                                                  (centre >> VX_UNIT_BITS)))
            return;
        vx_keep_in_cube(centre, (VX_UNITS_PER_BLOCK << near->field.side_bits) - 1, &back, &forth);
        back &= ~vx_i4_axis(hull->axis);
        forth &= ~vx_i4_axis(hull->axis);
    }
    near->leeway = (vx_leeway){.low = offset - back,
                               .high = offset + forth,
                               .chunk = motion->position.chunk,
                               .width = physique->width,
                               .height = physique->height,
                               .up = motion->up,
                               .floats = physique->floats};
}
