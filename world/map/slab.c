#include "world/map/slab.h"

#include "world/storage/unsaved.h"

typedef struct region {
    vx_region_plan plan;
    bool scanned;
    vx_chunk_set empty; /* once it is */
} region;

static vx_err add_region(vx_slab *slab, vx_ivec3 at, bool only_explored) {
    region found = {0};
    if (!vx_chunk_in_world(vx_chunk_at_index(at, 0)))
        return VX_OK;
    VX_TRY(vx_source_plan(slab->source, at, &found.plan));
    slab->explored_regions += found.plan.recorded;
    if (!only_explored || found.plan.recorded)
        vx_map_put(&slab->plans, vx_key_ivec3(at), vx_copy(&found, sizeof found));
    return VX_OK;
}

static region *region_of(const vx_slab *slab, vx_ivec3 chunk) {
    return vx_map_get(&slab->plans, vx_key_ivec3(vx_region_of_chunk(chunk)));
}

/* `low` and `high` are chunks. */
static vx_err read_region(vx_slab *slab, vx_ivec3 at, vx_ivec3 low, vx_ivec3 high,
                          bool only_explored) {
    VX_TRY(add_region(slab, at, only_explored));
    const region *found = vx_map_get(&slab->plans, vx_key_ivec3(at));
    for (unsigned i = 0; found && i < VX_REGION_CHUNKS; i++) {
        vx_ivec3 chunk = vx_chunk_at_index(at, i);
        if (!vx_chunk_set_has(&found->plan.stored, i) || !vx_chunk_between(chunk, low, high))
            continue;
        vx_voxels voxels;
        vx_err err = vx_source_read(slab->source, &found->plan, chunk, slab->type_count, &voxels);
        if (!err)
            vx_map_put(&slab->stored, vx_key_ivec3(chunk), vx_copy(&voxels, sizeof voxels));
        else if (!vx_is_damage(err))
            return err;
    }
    return VX_OK;
}

vx_err vx_slab_read(vx_slab *slab, vx_ivec3 low, vx_ivec3 high, bool only_explored) {
    slab->complete = true;
    low = vx_chunk_of_block(low);
    high = vx_chunk_of_block(high);
    vx_ivec3 first = vx_region_of_chunk(low), last = vx_region_of_chunk(high);
    for (int32_t x = first.x; x <= last.x; x++)
        for (int32_t y = first.y; y <= last.y; y++)
            for (int32_t z = first.z; z <= last.z; z++)
                VX_TRY(read_region(slab, vx_i3(x, y, z), low, high, only_explored));
    return VX_OK;
}

void vx_slab_free(vx_slab *slab) {
    VX_MAP_EACH (entry, &slab->plans)
        free(entry->value);
    VX_MAP_EACH (entry, &slab->stored) {
        vx_voxels_free(entry->value);
        free(entry->value);
    }
    vx_map_free(&slab->plans);
    vx_map_free(&slab->stored);
    vx_array_free(&slab->successors);
}

static bool read_late(vx_slab *slab, const region *found, vx_ivec3 chunk, vx_voxels *voxels) {
    const vx_err err = vx_source_read(slab->source, &found->plan, chunk, slab->type_count, voxels);
    if (err && !vx_is_damage(err))
        slab->failure = err;
    return !err;
}

bool vx_slab_chunk(vx_slab *slab, vx_ivec3 chunk, vx_voxels *voxels) {
    *voxels = (vx_voxels){0};
    const vx_ivec3 at = vx_region_of_chunk(chunk);
    if (!slab->complete && !slab->failure && !region_of(slab, chunk))
        slab->failure = add_region(slab, at, false);
    region *found = region_of(slab, chunk);
    const vx_voxels *stored = vx_map_get(&slab->stored, vx_key_ivec3(chunk));
    if (stored)
        *voxels = vx_voxels_copy(stored);
    if (stored || !found)
        return true;
    if (vx_chunk_set_has(&found->plan.stored, vx_chunk_index(chunk)))
        return !slab->complete && read_late(slab, found, chunk, voxels);
    if (!found->plan.generator)
        return false;
    if (!found->scanned)
        found->empty = vx_generator_empty_chunks(found->plan.generator, found->plan.seam, at);
    found->scanned = true;
    if (!vx_chunk_set_has(&found->empty, vx_chunk_index(chunk)))
        *voxels = vx_generate_chunk_at_seam(found->plan.generator, found->plan.seam, chunk);
    vx_voxels_follow_renames(voxels, &slab->successors);
    return true;
}

const vx_generator *vx_slab_generator(const vx_slab *slab, vx_ivec3 chunk) {
    const region *found = region_of(slab, chunk);
    return found ? found->plan.generator : NULL;
}
