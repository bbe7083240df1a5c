#pragma once

#include "world/level/level.h"

/* Footsteps are gathered, so that the waits for the blocks under them overlap. Start `count` at 0,
 * and keep the level locked until they are played. */
typedef struct vx_footsteps {
    size_t count;
    const vx_actor *actors[32];
} vx_footsteps;

/* Plays the step sound of the block under the actor, if it stands on one: now or later. */
void vx_footsteps_add(vx_footsteps *footsteps, vx_level *level, const vx_actor *actor);
/* Plays those that are left. */
void vx_footsteps_play(vx_footsteps *footsteps, vx_level *level);
