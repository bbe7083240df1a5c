#include "server/editor/patch.h"

/* Blocks that did not change are alike in both. */
typedef struct chunk_pair {
    vx_voxels before, after;
} chunk_pair;

vx_patched_contents *vx_patch_contents(vx_patch *patch, vx_ivec3 at, bool add) {
    vx_patched_contents *contents = vx_map_get(&patch->contents, vx_key_ivec3(at));
    if (!contents && add)
        vx_map_put(&patch->contents, vx_key_ivec3(at), contents = VX_NEW(vx_patched_contents));
    return contents;
}

void vx_patch_note(vx_patch *patch, const vx_block_change *change, vx_bytes removed) {
    const bool renewed = change->before == change->after;
    if ((removed.size || renewed) && !vx_patch_contents(patch, change->at, false)) {
        vx_patched_contents *contents = vx_patch_contents(patch, change->at, true);
        *contents = (vx_patched_contents){.block = change->after, .renewed = renewed};
        vx_write_raw(&contents->before, removed.data, removed.size);
    }
    if (!patch->chunks.count)
        patch->low = patch->high = change->at;
    for (int axis = 0; axis < 3; axis++) {
        patch->low.v[axis] = VX_MIN(patch->low.v[axis], change->at.v[axis]);
        patch->high.v[axis] = VX_MAX(patch->high.v[axis], change->at.v[axis]);
    }
    const vx_ivec3 chunk = vx_chunk_of_block(change->at);
    chunk_pair *pair = vx_map_get(&patch->chunks, vx_key_ivec3(chunk));
    if (!pair) {
        pair = VX_NEW(chunk_pair);
        vx_map_put(&patch->chunks, vx_key_ivec3(chunk), pair);
    }
    const unsigned index = vx_block_index(change->at);
    if (vx_voxels_get(&pair->before, index) == vx_voxels_get(&pair->after, index))
        vx_voxels_set(&pair->before, index, change->before);
    vx_voxels_set(&pair->after, index, change->after);
}

bool vx_patch_find(const vx_patch *patch, vx_ivec3 at, vx_block *before, vx_block *after) {
    const chunk_pair *pair = vx_map_get(&patch->chunks, vx_key_ivec3(vx_chunk_of_block(at)));
    if (!pair)
        return false;
    *before = vx_voxels_get(&pair->before, vx_block_index(at));
    *after = vx_voxels_get(&pair->after, vx_block_index(at));
    return *before != *after;
}

size_t vx_patch_bytes(const vx_patch *patch) {
    size_t bytes = 0;
    VX_MAP_EACH (entry, &patch->chunks) {
        const chunk_pair *pair = entry->value;
        bytes +=
            sizeof *pair + (size_t)(pair->before.bits + pair->after.bits) * VX_CHUNK_VOLUME / 8;
    }
    VX_MAP_EACH (entry, &patch->contents) {
        const vx_patched_contents *contents = entry->value;
        bytes += sizeof *contents + contents->before.capacity + contents->after.capacity;
    }
    return bytes;
}

void vx_patch_free(vx_patch *patch) {
    VX_MAP_EACH (entry, &patch->chunks) {
        chunk_pair *pair = entry->value;
        vx_voxels_free(&pair->before);
        vx_voxels_free(&pair->after);
        free(pair);
    }
    VX_MAP_EACH (entry, &patch->contents) {
        vx_patched_contents *contents = entry->value;
        vx_writer_free(&contents->before);
        vx_writer_free(&contents->after);
        free(contents);
    }
    vx_map_free(&patch->contents);
    vx_map_free(&patch->chunks);
}
