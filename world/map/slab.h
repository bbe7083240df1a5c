/* The blocks of a box, stored or generated, for a map. One thread at a time. */
#pragma once

#include "world/storage/source.h"

/* All zeroes but for the first three at the start. */
typedef struct vx_slab {
    vx_source *source;        /* not owned */
    size_t type_count;        /* the length of the world's block table */
    vx_successors successors; /* owned */

    vx_map plans;  /* by region */
    vx_map stored; /* of vx_voxels, by chunk; they go before the source's */
    bool complete; /* nothing more is read from the store */
    size_t explored_regions;
    vx_err failure; /* a passing fault in a later read; what was drawn is then wrong */
} vx_slab;

/* Reads all of the box that is stored, so that the store can be let go before the long work.
 * Without it, each chunk is read when it is asked for. Both corners are blocks, and included. */
vx_err vx_slab_read(vx_slab *slab, vx_ivec3 low, vx_ivec3 high, bool only_explored);
void vx_slab_free(vx_slab *slab);

/* False for a damaged chunk. Otherwise the caller frees `voxels`. */
bool vx_slab_chunk(vx_slab *slab, vx_ivec3 chunk, vx_voxels *voxels);
/* Of a chunk that has been asked for. NULL if it has none. */
const vx_generator *vx_slab_generator(const vx_slab *slab, vx_ivec3 chunk);
