/* The player whom an actor's deeds answer: whoever has just set it off, or else whoever had it
 * spawned. Players are given by number, and 0 is none. */
#pragma once

#include "world/level/level.h"

/* Longer than a fuse, and short enough that a pat on a creature does not last. */
enum { VX_BLAME_INSTIGATOR_STEPS = 30000 / VX_STEP_MS };

/* 0 unless the touch is recent. */
static inline uint32_t vx_blame_instigator(const vx_level *level, const vx_actor *actor) {
    return level->tick < actor->instigator_until ? actor->blame.instigator : 0;
}

static inline uint32_t vx_blame_player(const vx_level *level, const vx_actor *actor) {
    const uint32_t instigator = vx_blame_instigator(level, actor);
    return instigator ? instigator : actor->blame.spawner;
}

/* For a hit or a use. Players' own actors are left as they are. */
void vx_blame_interaction(vx_level *level, vx_actor *actor, uint32_t player);
/* For a change made in answer to `player`. Unlike a touch, it does not prolong their turn. */
void vx_blame_change(vx_level *level, vx_actor *actor, uint32_t player);
/* For an actor that returns from its record, whose time has stood still. */
void vx_blame_restore(const vx_level *level, vx_actor *actor, vx_blame blame);
