/* Puts creatures near players, and removes those left behind. Main thread only. */
#pragma once

#include "world/ai/spawn_rules.h"

enum {
    /* Metres. */
    VX_SPAWN_CLEARANCE = 16, /* from every player */
    VX_SPAWN_REACH = 48,     /* from the player whose turn it is */
    VX_SPAWN_KEPT = 80,      /* a creature this near a player stays, and counts toward their cap */

    VX_SPAWN_ROUND_STEPS = 8, /* the least between two turns of one player */
    VX_SPAWN_CHECKS_PER_STEP = 4,
};

/* All zeroes at the start. */
typedef struct vx_spawner {
    VX_ARRAY(vx_actor_ref) creatures; /* its own; some may be gone already */
    size_t next_checked;
    vx_actor_list nearby; /* scratch */
} vx_spawner;

/* What the host knows at this step. */
typedef struct vx_spawner_input {
    const vx_spawn_rules *rules;
    const vx_generator *generator; /* its terrain decides which of them apply */
    const vx_actor_list *players;
    size_t max_per_player, max_in_world;
    const vx_id *(*biome_at)(void *host, vx_ivec3 block); /* may give NULL */
    void *host;
} vx_spawner_input;

/* Gives at most one player one try at a group, and checks on a few creatures. */
void vx_spawner_step(vx_spawner *spawner, vx_level *level, const vx_spawner_input *input);
/* Leaves the creatures in the level. */
void vx_spawner_free(vx_spawner *spawner);
