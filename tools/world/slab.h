/* The blocks of a box, held in memory so that the world can be let go before the long work. */
#pragma once

#include "game.h"

typedef struct vx_slab {
    vx_map plans;  /* by region */
    vx_map stored; /* the voxels of the chunks that have a record */
    size_t explored_regions;
    vx_successors successors;
} vx_slab;

/* Both corners are blocks, and included. Free it before the game, after a failure too. */
vx_err vx_slab_read(const vx_opened *world, const vx_tool_game *game, vx_ivec3 low, vx_ivec3 high,
                    bool only_explored, vx_slab *slab);
void vx_slab_free(vx_slab *slab);

/* False for a damaged chunk. Otherwise the caller frees `voxels`. */
bool vx_slab_chunk(const vx_slab *slab, vx_ivec3 chunk, vx_voxels *voxels);
