#include "world/storage/unsaved.h"

#include "world/storage/loader_state.h"

vx_source *vx_loader_source(const vx_loader *loader) {
    return loader->source;
}

bool vx_loader_copy_unsaved(const vx_loader *loader, vx_ivec3 low, vx_ivec3 high, size_t most,
                            vx_map *copies) {
    for (size_t i = loader->first_unsaved; i < loader->unsaved.count; i++) {
        const vx_ivec3 at = loader->unsaved.items[i].pos;
        const vx_chunk *chunk =
            vx_chunk_between(at, low, high) ? vx_world_chunk(loader->def.world, at) : NULL;
        if (!chunk || vx_map_get(copies, vx_key_ivec3(at)))
            continue;
        if (copies->count == most)
            return false;
        const vx_voxels copy = vx_voxels_copy(&chunk->voxels);
        vx_map_put(copies, vx_key_ivec3(at), vx_copy(&copy, sizeof copy));
    }
    return true;
}
