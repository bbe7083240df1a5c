/* Turns the records of a world file into this server's. It trusts nothing. A first pass over all of
 * them checks them, and finds the block types and the actors that need numbers here. */
#pragma once

#include "world/blocks/block.h"
#include "world/transfer/actor_ids.h"

typedef struct vx_translation {
    vx_store *store; /* for this server's players */
    bool checking;   /* the first pass */
    size_t type_count;
    bool used[VX_MAX_BLOCK_TYPES];        /* by the file's number; found by the first pass */
    uint16_t numbers[VX_MAX_BLOCK_TYPES]; /* likewise; set before the second */
    vx_actor_ids ids;
    uint64_t tick_there, tick_here;
    vx_map member_keys; /* by the file's number; the caller's memory */

    /* Its own. */
    vx_map recipes; /* the new hashes by the old */
    vx_map
        awaited; /* for each region, the vx_chunk_set of its stored chunks that are yet to come */
    vx_table last_table;
    vx_writer last_key, value, player;
    size_t areas;
    bool unknown_type;
} vx_translation;

/* The records come in the order of their tables and keys. */
vx_err vx_translation_add(vx_translation *self, vx_table table, const vx_record *record,
                          vx_slice *slice);
/* After the last record. */
vx_err vx_translation_finish(const vx_translation *self);
/* Between the passes. */
void vx_translation_rewind(vx_translation *self);
void vx_translation_free(vx_translation *self);
