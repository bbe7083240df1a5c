/* Finds the blocks of some types in a box. A chunk whose palette has none of them is not read. */
#pragma once

#include "world/blocks/world.h"

typedef struct vx_block_search {
    vx_ivec3 low, high; /* inclusive */
    const bool *wanted; /* by type number */
    size_t limit;       /* at least 1 */
    bool by_distance;   /* from the block `centre` */
    vx_ivec3 centre;
} vx_block_search;

typedef VX_ARRAY(vx_ivec3) vx_found_blocks;

/* Appends the first `limit` of them: by distance if that is asked for, and then by z, y and x.
 * False, with none, if a part of the box is not loaded. */
bool vx_world_search(const vx_world *world, const vx_block_search *search, vx_found_blocks *found);
