/* Moves that are worked out from the blocks at once, without taking steps. */
#pragma once

#include "world/physics/physics.h"

typedef enum vx_stride {
    VX_STRIDE_MADE,
    VX_STRIDE_WALL,     /* or space that is not loaded */
    VX_STRIDE_NO_FLOOR, /* within a step below */
    VX_STRIDE_TURNS,    /* the field there does not hold it on this side */
} vx_stride;

/* Whether a standing body gets all of `metres` across its up side, over at most `lift` metres, and
 * then stands. Only if it does is `motion` changed. */
vx_stride vx_physics_stride(vx_world *world, const vx_physique *physique, vx_vec3 metres,
                            float lift, vx_motion *motion);

/* Turns a body to that up side and slides it toward those feet, as far as blocks allow. They are at
 * most 64 m away. False, with nothing changed, if the way is not loaded. */
bool vx_physics_carry(const vx_world *world, const vx_physique *physique, vx_pos feet, vx_side up,
                      vx_motion *motion);
