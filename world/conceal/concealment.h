/* The server's blocks as clients may know them. A block of a concealed type is shown as its
 * stand-in unless one of its six neighbours is loaded and does not cover it. A chunk that has such
 * types keeps that version in its form, and what changes there is listed for replication. Nothing
 * in the game depends on the forms. Main thread only. */
#pragma once

#include "world/blocks/world.h"
#include "world/conceal/form.h"

typedef struct vx_shown_change {
    vx_ivec3 at;
    vx_block block;
    uint32_t cause; /* an index into world->changes, or their count if it comes after them all */
} vx_shown_change;

/* Blocks in a chunk's face whose neighbours have been loaded or unloaded. */
typedef struct vx_face_review {
    vx_ivec3 chunk;
    vx_side side;
    vx_face_mask squares;
} vx_face_review;

typedef struct vx_concealment {
    vx_world_watcher watcher;
    vx_world *world;
    const bool *enabled;
    vx_conceal_rules *rules;
    uint32_t rules_revision; /* of the block types */
    bool rules_enabled;
    VX_ARRAY(vx_face_review) reviews;
    vx_chunk_sweep shrinking;

    /* What clients must be told, from vx_concealment_step() until vx_concealment_end_step(). */
    VX_ARRAY(vx_shown_change) changes;
    VX_ARRAY(vx_ivec3) outdated; /* chunks that must be sent again whole */
    bool unloaded_outdated;      /* and so must all that are not loaded now */
} vx_concealment;

/* For a world without chunks, which then owns it. `*enabled` may change at any time. */
vx_concealment *vx_concealment_create(vx_world *world, const bool *enabled);

/* For vx_chunk_form_create() on a worker; NULL if no type is concealed. Retain them to keep them.
 */
vx_conceal_rules *vx_concealment_rules(vx_concealment *concealment);
/* Call it just after a chunk is put in the world. Takes over `form`, which was made by the present
 * rules or is NULL. Unless the chunk is in a player's view, no form is made until it is asked for.
 */
void vx_concealment_add_chunk(vx_concealment *concealment, vx_chunk *chunk, vx_chunk_form *form,
                              bool in_view);
/* And this just before it is removed. */
void vx_concealment_remove_chunk(vx_concealment *concealment, vx_chunk *chunk);

/* Once a step, after the last change of blocks and chunks. It judges by the blocks as they are
 * then, so one that was exposed only within the step is not shown. */
void vx_concealment_step(vx_concealment *concealment);
/* When world->changes is emptied. */
void vx_concealment_end_step(vx_concealment *concealment);

/* What a client may know of `block`, were it at `at`. */
vx_block vx_shown_block(vx_concealment *concealment, vx_ivec3 at, vx_block block);
/* A quick test, which can be true in vain, of whether a client gets the chunk as all `block`. */
bool vx_shown_may_be_uniform(vx_concealment *concealment, const vx_chunk *chunk, vx_block block);
/* Whether the next two would take no compression. */
bool vx_shown_is_ready(vx_concealment *concealment, const vx_chunk *chunk);
/* Whether a client gets the chunk as all one block, and which. */
bool vx_shown_is_uniform(vx_concealment *concealment, vx_chunk *chunk, vx_block *block);
/* What a client gets of the chunk. Good until blocks or chunks change. */
vx_bytes vx_shown_encoded(vx_concealment *concealment, vx_chunk *chunk);
