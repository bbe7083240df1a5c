/* The loaded chunks. The server and each client have one. Main thread only, but that the
 * stepper's threads read it while that waits. */
#pragma once

#include "world/blocks/chunk_table.h"

/* Who made a change: a player's number, or this for the server itself. */
enum { VX_AUTHOR_SERVER = 0 };

typedef struct vx_block_change {
    vx_ivec3 at;
    vx_block before, after;
    uint32_t author;
} vx_block_change;

/* The blocks from `min` to `max` inclusive, all in one chunk. */
typedef struct vx_block_span {
    vx_ivec3 min, max;
} vx_block_span;

enum { VX_MAX_TOUCHED = 16384 };

/* Derived data that hears of each change just after it is made. */
typedef struct vx_world_watcher {
    void (*block_changed)(struct vx_world_watcher *watcher, const vx_block_change *change);
    void (*chunk_changed)(struct vx_world_watcher *watcher, vx_ivec3 chunk); /* put or removed */
    void (*destroy)(struct vx_world_watcher *watcher);
} vx_world_watcher;

/* The owner of what blocks hold. */
typedef struct vx_world_keeper {
    /* The block at `at` is gone. Appends a copy of what undo and rollback may bring back. */
    void (*replaced)(struct vx_world_keeper *keeper, vx_ivec3 at, vx_writer *removed);
} vx_world_keeper;

enum { VX_MAX_CHANGE_NOTES = 32 << 20 }; /* bytes in one step; then no more copies are made */

/* What became of all that a changed block held. */
typedef struct vx_change_note {
    bool swapped;     /* it stayed */
    vx_bytes removed; /* the keeper's copy, if it went */
} vx_change_note;

typedef struct vx_world {
    vx_block_types *types; /* not owned */
    vx_chunk_table chunks;
    vx_chunk_sweep shrinking;
    /* Grows whenever a chunk is added or removed: a kept vx_chunk pointer is good while it stays.
     */
    uint64_t chunk_epoch;
    /* Every change since the host last emptied the list, in order. Storage, fields and
     * replication each read it once a step. */
    VX_ARRAY(vx_block_change) changes;
    /* For those that have one, in order: the index as a varint, `swapped`, and `removed` as a blob.
     * It is emptied with the list. */
    vx_writer change_notes;
    size_t last_note;        /* where the latest begins */
    vx_world_keeper *keeper; /* may be NULL; not owned */
    /* Where field cells come from. NULL on a client, which is sent its cells. Not owned. */
    struct vx_fields *fields;
    uint64_t field_epoch;    /* grows whenever a field's values may have changed */
    uint8_t ambient;         /* the level of light that is everywhere */
    vx_world_watcher *light; /* owned; NULL until light is first asked for */
    /* Owned; NULL on a client. It hears only of blocks here, and of chunks from the loader. */
    vx_world_watcher *concealment;
    /* For an engine, whose bodies keep copies of what is around them: where blocks were set,
     * chunks put or removed, or field cells outdated, since it last emptied the list. A list of
     * VX_MAX_TOUCHED stands for everywhere. */
    bool lists_touched;
    VX_ARRAY(vx_block_span) touched;
} vx_world;

vx_world *vx_world_create(vx_block_types *types);
void vx_world_destroy(vx_world *world);

/* NULL if not loaded. */
static inline vx_chunk *vx_world_chunk(const vx_world *world, vx_ivec3 pos) {
    return vx_chunk_table_get(&world->chunks, pos);
}

/* Takes over `voxels`. A chunk that is already there keeps its address and gets the new blocks. */
vx_chunk *vx_world_put_chunk(vx_world *world, vx_ivec3 pos, vx_voxels voxels);
void vx_world_remove_chunk(vx_world *world, vx_ivec3 pos);
/* Adds the whole chunk to `touched`. */
void vx_world_touch_chunk(vx_world *world, vx_ivec3 pos);

/* False if the chunk is not loaded. */
static inline bool vx_world_block(const vx_world *world, vx_ivec3 at, vx_block *block) {
    const vx_chunk *chunk = vx_world_chunk(world, vx_chunk_of_block(at));
    if (chunk)
        *block = vx_voxels_get(&chunk->voxels, vx_block_index(at));
    return chunk;
}

/* VX_ERR_CORRUPT for a damaged chunk. */
vx_err vx_chunk_check(const vx_chunk *chunk);
/* Records the change, unless the block is the same already. VX_ERR_NOT_LOADED, _INVALID or
 * _CORRUPT. */
vx_err vx_world_set_block(vx_world *world, vx_ivec3 at, vx_block block, uint32_t author);
/* Likewise, but a block that is the same is replaced too, and so loses what it held. */
vx_err vx_world_renew_block(vx_world *world, vx_ivec3 at, vx_block block, uint32_t author);
/* Likewise, but the new block keeps what the old one held, unless either is air. */
vx_err vx_world_swap_block(vx_world *world, vx_ivec3 at, vx_block block, uint32_t author);

/* The note of change `index`, if that is the next in `notes`, which then moves past it. */
vx_change_note vx_change_note_take(vx_reader *notes, size_t index);
/* The copy of what the latest change removed. It is good until the next. */
vx_bytes vx_world_last_removed(const vx_world *world);

/* Made once. Good until the chunk changes. Clients get vx_shown_encoded() instead. */
static inline vx_bytes vx_chunk_encoded(vx_chunk *chunk) {
    return vx_voxels_encoded(&chunk->voxels);
}

/* Calls vx_voxels_shrink() for a share of the chunks: for all in VX_SWEEP_STEPS calls. */
void vx_world_shrink_some(vx_world *world);
