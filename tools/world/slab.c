#include "slab.h"

#include "world/storage/recovery.h"

typedef struct region {
    vx_region_plan plan;
    bool scanned;
    vx_chunk_set empty; /* once it is */
} region;

static bool is_within(vx_ivec3 at, vx_ivec3 low, vx_ivec3 high) {
    for (int axis = 0; axis < 3; axis++)
        if (at.v[axis] < low.v[axis] || at.v[axis] > high.v[axis])
            return false;
    return true;
}

/* `low` and `high` are chunks. */
static vx_err read_region(const vx_opened *world, vx_source *source, vx_ivec3 at, vx_ivec3 low,
                          vx_ivec3 high, bool only_explored, vx_slab *slab) {
    region found = {0};
    VX_TRY(vx_source_plan(source, at, &found.plan));
    slab->explored_regions += found.plan.recorded;
    if (only_explored && !found.plan.recorded)
        return VX_OK;
    vx_map_put(&slab->plans, vx_key_ivec3(at), vx_copy(&found, sizeof found));
    for (unsigned i = 0; i < VX_REGION_CHUNKS; i++) {
        vx_ivec3 chunk = vx_chunk_at_index(at, i);
        if (!vx_chunk_set_has(&found.plan.stored, i) || !is_within(chunk, low, high))
            continue;
        vx_voxels voxels;
        vx_err err = vx_source_read(source, &found.plan, chunk, world->types->all.count, &voxels);
        if (!err)
            vx_map_put(&slab->stored, vx_key_ivec3(chunk), vx_copy(&voxels, sizeof voxels));
        else if (!vx_is_damage(err))
            return err;
    }
    return VX_OK;
}

vx_err vx_slab_read(const vx_opened *world, const vx_tool_game *game, vx_ivec3 low, vx_ivec3 high,
                    bool only_explored, vx_slab *slab) {
    *slab = (vx_slab){.successors = vx_successors_copy(&world->types->successors)};
    /* The latest edits are only in the journal. */
    VX_TRY(vx_recover(vx_save_journal(world->chosen), game->source, world->types));
    low = vx_chunk_of_block(low);
    high = vx_chunk_of_block(high);
    vx_ivec3 first = vx_region_of_chunk(low), last = vx_region_of_chunk(high);
    for (int32_t x = first.x; x <= last.x; x++)
        for (int32_t y = first.y; y <= last.y; y++)
            for (int32_t z = first.z; z <= last.z; z++)
                if (vx_chunk_in_world(vx_chunk_at_index(vx_i3(x, y, z), 0)))
                    VX_TRY(read_region(world, game->source, vx_i3(x, y, z), low, high,
                                       only_explored, slab));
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

bool vx_slab_chunk(const vx_slab *slab, vx_ivec3 chunk, vx_voxels *voxels) {
    *voxels = (vx_voxels){0};
    vx_ivec3 at = vx_region_of_chunk(chunk);
    region *found = vx_map_get(&slab->plans, vx_key_ivec3(at));
    const vx_voxels *stored = vx_map_get(&slab->stored, vx_key_ivec3(chunk));
    if (stored)
        *voxels = vx_voxels_copy(stored);
    if (stored || !found)
        return true;
    if (!found->plan.generator || vx_chunk_set_has(&found->plan.stored, vx_chunk_index(chunk)))
        return false;
    if (!found->scanned)
        found->empty = vx_generator_empty_chunks(found->plan.generator, found->plan.seam, at);
    found->scanned = true;
    if (!vx_chunk_set_has(&found->empty, vx_chunk_index(chunk)))
        *voxels = vx_generate_chunk_at_seam(found->plan.generator, found->plan.seam, chunk);
    vx_voxels_follow_renames(voxels, &slab->successors);
    return true;
}
