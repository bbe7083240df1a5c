/* Changed blocks as they were and as they became, packed by chunk. */
#pragma once

#include "world/blocks/world.h"

/* All zeroes is an empty one. */
typedef struct vx_patch {
    vx_map chunks;
    vx_ivec3 low, high; /* the corners of a box around all changes */
} vx_patch;

/* A block that changes again keeps its first `before`. */
void vx_patch_note(vx_patch *patch, const vx_block_change *change);
/* False for a block that did not change. */
bool vx_patch_find(const vx_patch *patch, vx_ivec3 at, vx_block *before, vx_block *after);
size_t vx_patch_bytes(const vx_patch *patch);
void vx_patch_free(vx_patch *patch);
