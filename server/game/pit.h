/* Tells whether a player could not walk or jump out of a hole in the ground. */
#pragma once

#include "world/physics/physics.h"

/* The block that the lowest part of a standing body is in. */
static inline vx_ivec3 vx_pit_feet(const vx_motion *motion) {
    const vx_vec3 up = vx_i3_to_v3(vx_side_normal(motion->up));
    return vx_pos_block(vx_pos_move(motion->position, vx_v3_scale(up, 0.25f)));
}

/* The nearest ground around the pit, at most `max_depth` blocks above its floor. VX_ERR_NOT_FOUND
 * if it is no pit: there is a way out, or its walls are thin or higher, as a building's are.
 * VX_ERR_NOT_LOADED while a chunk within two of the footing's is missing. */
vx_err vx_pit_find_rim(const vx_world *world, const vx_motion *footing, int32_t max_depth,
                       vx_pos *rim);
