/* For reading a world in play on another thread: its source, and what that lacks. Main thread. */
#pragma once

#include "world/storage/loader_def.h"
#include "world/storage/source.h"

/* Both corners are included. */
static inline bool vx_chunk_between(vx_ivec3 chunk, vx_ivec3 low, vx_ivec3 high) {
    return chunk.x >= low.x && chunk.x <= high.x && chunk.y >= low.y && chunk.y <= high.y &&
           chunk.z >= low.z && chunk.z <= high.z;
}

vx_source *vx_loader_source(const vx_loader *loader);
/* Adds copies of the chunks from `low` to `high` whose latest edits are only in the journal, as
 * vx_voxels by position, for the caller to free. False if there are more than `most`. */
bool vx_loader_copy_unsaved(const vx_loader *loader, vx_ivec3 low, vx_ivec3 high, size_t most,
                            vx_map *copies);
