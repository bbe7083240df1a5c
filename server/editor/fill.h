/* Edits of many blocks, spread over steps. A fill loads its chunks and goes through them one at a
 * time. All fills share one step's effort, and those whose boxes overlap run in the order in which
 * they were started. Main thread only. */
#pragma once

#include "world/blocks/world.h"

typedef struct vx_game vx_game;

enum {
    VX_FILL_MAX_BLOCKS = 256 * 256 * 256,
    VX_FILL_MAX_CHUNKS = 8192,
    VX_MAX_FILLS = 1024, /* under way or waiting; one more is refused */
};

typedef struct vx_fill vx_fill;

/* Added to a chosen block: one that is the same is replaced too, and loses what it held. */
#define VX_FILL_RENEW (UINT32_C(1) << 31)

typedef struct vx_fill_def {
    vx_game *game;     /* it is held meanwhile, and the fill fails if it closes */
    vx_ivec3 from, to; /* opposite corners, in any order; both belong to the box */
    vx_block block;
    uint32_t author;

    /* The rest is optional. */
    void *user;
    /* Takes the place of `block`. Returning `present` leaves the block as it is. */
    vx_block (*choose)(void *user, vx_ivec3 at, vx_block present);
    void (*changed)(void *user, const vx_block_change *change);
    /* Called once, at the start of a later step, when the fill is gone already. It may start and
     * cancel fills. After a failure, vx_error_message() has the cause, and the changes stay. */
    void (*done)(void *user, vx_err err, uint64_t changed);
} vx_fill_def;

/* Those of all worlds. All zeroes at the start. */
typedef struct vx_fills {
    VX_ARRAY(vx_fill *) queue;
} vx_fills;

/* Refuses a box that is outside the world or over a limit. */
vx_err vx_fill_check_box(vx_ivec3 from, vx_ivec3 to);
/* Also refuses while the disk is full. `started` may be NULL; it is good until `done` is called or
 * the fill is cancelled. */
vx_err vx_fill_start(vx_fills *fills, const vx_fill_def *def, vx_fill **started);
/* Does not call `done`. What was changed stays. Accepts NULL. */
void vx_fill_cancel(vx_fills *fills, vx_fill *fill);
/* In chunks. */
void vx_fill_progress(const vx_fill *fill, uint64_t *done, uint64_t *total);

/* Of copying, adding or removing what the block holds, where looking at a block costs 1. */
int vx_effort_of_contents(const vx_game *game, vx_ivec3 at);

void vx_fills_step(vx_fills *fills);
/* Cancels those that are left. */
void vx_fills_free(vx_fills *fills);
