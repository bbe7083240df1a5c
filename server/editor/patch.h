/* Changed blocks as they were and as they became, packed by chunk. */
#pragma once

#include "world/blocks/world.h"

/* What a changed block held on either side of the change, without its items. */
typedef struct vx_patched_contents {
    vx_writer before, after; /* the second is known once the change has been undone */
    /* For a block that was replaced by its like, where nothing else shows which side is there. */
    vx_block block;
    bool renewed, undone;
} vx_patched_contents;

/* All zeroes is an empty one. */
typedef struct vx_patch {
    vx_map chunks;
    vx_map contents;    /* by block, for those that have any */
    vx_ivec3 low, high; /* the corners of a box around all changes */
} vx_patch;

/* A block that changes again keeps its first `before`. `removed` is what the block held. */
void vx_patch_note(vx_patch *patch, const vx_block_change *change, vx_bytes removed);
/* With `add` it is never NULL. */
vx_patched_contents *vx_patch_contents(vx_patch *patch, vx_ivec3 at, bool add);
/* False for a block that did not change. */
bool vx_patch_find(const vx_patch *patch, vx_ivec3 at, vx_block *before, vx_block *after);
size_t vx_patch_bytes(const vx_patch *patch);
void vx_patch_free(vx_patch *patch);
