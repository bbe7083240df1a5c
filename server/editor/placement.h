/* Puts a parsed level file into the world over several steps: all of it, or after a refusal none.
 * Whoever starts it holds the chunks of `plan.box` until it ends. */
#pragma once

#include "world/block_data/level_contents.h"
#include "world/level/level_file.h"

typedef struct vx_game vx_game;

typedef struct vx_replaced_block {
    uint32_t number; /* in the box */
    vx_block before;
    vx_bytes removed; /* owned: a copy of what it held */
} vx_replaced_block;

/* All zeroes, and then vx_placement_parse(). */
typedef struct vx_placement {
    vx_level_plan plan;
    vx_level_contents contents;
    uint32_t author;
    void *user;
    void (*changed)(void *user, const vx_block_change *change); /* optional; not for putting back */

    const char *waiting_for; /* after a step: NULL once it has ended */
    size_t chunks_loaded, blocks_placed, contents_placed;
    size_t overfull; /* blocks whose contents did not all fit in their chunk */

    bool blocks_resolved;
    VX_ARRAY(vx_replaced_block) replaced;
    vx_err failure; /* once it is set, the actors and blocks are being taken back */
    char *cause;
} vx_placement;

/* Any thread. As vx_level_plan_parse(). */
vx_err vx_placement_parse(vx_placement *job, const char *name, vx_bytes text,
                          const vx_ivec3 *origin);
/* One step's share. Call it again in the next while it succeeds and leaves `waiting_for` set. */
vx_err vx_placement_step(vx_game *game, vx_placement *job);
/* Any thread. What is placed stays. */
void vx_placement_free(vx_placement *job);
