/* Rays against the shapes of blocks. */
#pragma once

#include "world/blocks/world.h"

enum { VX_MAX_RAY_LENGTH = 512 };

typedef enum vx_ray_outcome { VX_RAY_CLEAR, VX_RAY_HIT, VX_RAY_UNLOADED } vx_ray_outcome;

typedef struct vx_ray_hit {
    vx_ivec3 at;
    vx_block block;
    vx_side side;   /* the face that was met */
    float distance; /* metres */
} vx_ray_hit;

/* Follows `delta` metres from `from` to the first block with any of `flags`. `hit` may be NULL.
 * A ray that starts inside a shape hits it at distance 0. Space outside the world is empty. What
 * lies past VX_MAX_RAY_LENGTH, or along a `delta` that is not finite, counts as unloaded. */
vx_ray_outcome vx_world_ray(const vx_world *world, vx_pos from, vx_vec3 delta, unsigned flags,
                            vx_ray_hit *hit);
