/* The regions in use. A scan, on the pool, finds all that loading needs to know about one. */
#include "core/text.h"
#include "world/storage/loader.h"
#include "world/storage/loader_state.h"

enum { NEIGHBOURHOOD = 27 };

typedef struct vx_region_scan {
    vx_task task;
    vx_source *source;
    vx_ivec3 pos;
    size_t type_count;
    uint64_t recipe;
    vx_emitting_types emitting;
    bool repeated; /* it is given `plan`, and looks only for emitters */
    /* The worker's results. */
    vx_err err;
    char cause[VX_READ_CAUSE_SIZE];
    vx_region_plan plan;
    vx_chunk_set empty, with_actors, with_block_data;
    vx_emitter_list emitters;
    vx_undecorated undecorated;
    /* Main thread. */
    vx_loader *loader;
} vx_region_scan;

/* False for one outside the world. */
static bool neighbour(vx_ivec3 region, int number, vx_ivec3 *pos) {
    *pos = vx_i3_add(region, vx_i3(number % 3 - 1, number / 3 % 3 - 1, number / 9 - 1));
    return vx_chunk_in_world(vx_chunk_at_index(*pos, 0));
}

static vx_region *find_or_add(vx_loader *loader, vx_ivec3 pos) {
    vx_region *region = vx_region_at(loader, pos);
    if (!region) {
        region = VX_NEW(vx_region);
        region->pos = pos;
        vx_linked_list_init(&region->parked);
        vx_linked_list_init(&region->scan_queue);
        vx_map_put(&loader->regions, vx_key_ivec3(pos), region);
    }
    return region;
}

static void queue_scan(vx_loader *loader, vx_region *region) {
    if (region->scan || !vx_linked_list_empty(&region->scan_queue))
        return;
    vx_linked_list_append(&loader->scan_queue, &region->scan_queue);
    loader->scans_queued++;
}

static void stop_scan(vx_loader *loader, vx_region *region) {
    if (!vx_linked_list_empty(&region->scan_queue)) {
        vx_linked_list_remove(&region->scan_queue);
        loader->scans_queued--;
    }
    if (region->scan) {
        vx_pool_cancel(loader->def.pool, &region->scan->task);
        loader->stats.tasks--;
        region->scan = NULL;
    }
}

void vx_loader_follow_fields(vx_loader *loader) {
    const vx_emitting_types before = loader->emitting;
    vx_emitting_types_of(loader->def.world->types, &loader->emitting);
    vx_fields_follow_types(loader->def.world->fields);
    if (memcmp(&before, &loader->emitting, sizeof before) == 0)
        return;
    VX_MAP_EACH (entry, &loader->regions) {
        vx_region *region = entry->value;
        if (!region->scanned && !region->scan)
            continue;
        stop_scan(loader, region);
        queue_scan(loader, region);
    }
}

static bool has_begun_loading(const vx_region *region) {
    for (unsigned i = 0; region->slots && i < VX_REGION_CHUNKS; i++)
        if (region->slots->at[i].state >= VX_SLOT_LOADING)
            return true;
    return false;
}

void vx_regions_follow_recipe(vx_loader *loader) {
    VX_MAP_EACH (entry, &loader->regions) {
        vx_region *region = entry->value;
        if (region->scanned ? region->plan.recorded || has_begun_loading(region) : !region->scan)
            continue;
        for (int i = 0; region->scanned && i < NEIGHBOURHOOD; i++) {
            vx_ivec3 pos;
            vx_region *near = neighbour(region->pos, i, &pos) ? vx_region_at(loader, pos) : NULL;
            if (near && near->pinning)
                near->unscanned++;
        }
        region->scanned = false;
        stop_scan(loader, region);
        queue_scan(loader, region);
    }
}

static void drop_if_unused(vx_loader *loader, vx_region *region) {
    if (region->pins > 0 || region->slots)
        return;
    stop_scan(loader, region);
    if (region->has_emitters && loader->def.world->fields)
        vx_fields_drop_region(loader->def.world->fields, region->pos);
    vx_map_remove(&loader->regions, vx_key_ivec3(region->pos));
    vx_array_free(&region->undecorated.mods);
    free(region);
}

vx_slot *vx_slot_find(const vx_loader *loader, vx_ivec3 chunk) {
    const vx_region *region = vx_region_at(loader, vx_region_of_chunk(chunk));
    if (!region || !region->slots)
        return NULL;
    vx_slot *slot = &region->slots->at[vx_chunk_index(chunk)];
    return slot->state == VX_SLOT_EMPTY ? NULL : slot;
}

const vx_id *vx_loader_biome(const vx_loader *loader, vx_ivec3 block) {
    const vx_region *region = vx_region_at(loader, vx_region_of_chunk(vx_chunk_of_block(block)));
    if (!region || !region->plan.generator)
        return NULL;
    return vx_generator_biome(region->plan.generator, block);
}

vx_slot *vx_slot_claim(vx_loader *loader, vx_ivec3 chunk) {
    vx_region *region = find_or_add(loader, vx_region_of_chunk(chunk));
    if (!region->slots) {
        region->slots = VX_NEW(vx_slots);
        region->slots->region = region;
    }
    region->slots->in_use++;
    unsigned index = vx_chunk_index(chunk);
    region->slots->at[index] = (vx_slot){.index = (uint16_t)index};
    return &region->slots->at[index];
}

static void unpin_neighbourhood(vx_loader *loader, vx_ivec3 centre) {
    for (int i = 0; i < NEIGHBOURHOOD; i++) {
        vx_ivec3 pos;
        if (!neighbour(centre, i, &pos))
            continue;
        vx_region *near = vx_region_at(loader, pos);
        near->pins--;
        drop_if_unused(loader, near);
    }
}

void vx_slot_vacate(vx_loader *loader, vx_slot *slot) {
    vx_region *region = vx_slot_region(slot);
    slot->state = VX_SLOT_EMPTY;
    if (--region->slots->in_use > 0)
        return;
    free(region->slots);
    region->slots = NULL;
    if (region->pinning) {
        region->pinning = false;
        unpin_neighbourhood(loader, region->pos);
    } else {
        drop_if_unused(loader, region);
    }
}

bool vx_region_prepare(vx_loader *loader, vx_region *region, uint16_t priority) {
    if (region->pinning)
        return region->unscanned == 0;
    region->pinning = true;
    region->unscanned = 0;
    for (int i = 0; i < NEIGHBOURHOOD; i++) {
        vx_ivec3 pos;
        if (!neighbour(region->pos, i, &pos))
            continue;
        vx_region *near = find_or_add(loader, pos);
        near->pins++;
        near->priority = priority;
        region->unscanned += !near->scanned;
        if (!near->scanned)
            queue_scan(loader, near);
    }
    return region->unscanned == 0;
}

/* A damaged chunk is reported when it is loaded; here it just has no emitters. */
static vx_err collect_emitters(vx_region_scan *scan) {
    vx_chunk_set likely;
    VX_TRY(
        vx_source_chunks_with(scan->source, &scan->plan, scan->pos, scan->emitting.bits, &likely));
    for (unsigned i = 0; i < VX_REGION_CHUNKS && !vx_task_cancelled(&scan->task); i++) {
        if (!vx_chunk_set_has(&likely, i))
            continue;
        vx_ivec3 chunk = vx_chunk_at_index(scan->pos, i);
        vx_voxels voxels = {0};
        vx_err err = vx_source_read(scan->source, &scan->plan, chunk, scan->type_count, &voxels);
        if (vx_is_damage(err))
            continue;
        VX_TRY(err);
        vx_emitters_collect(&voxels, chunk, &scan->emitting, &scan->emitters);
        vx_voxels_free(&voxels);
    }
    return VX_OK;
}

static vx_err list_chunks(const vx_region_scan *scan, vx_table table, vx_chunk_set *chunks) {
    const vx_err err = vx_source_list(scan->source, table, scan->pos, chunks);
    if (!vx_is_damage(err))
        return err;
    memset(chunks, 0xff, sizeof *chunks); /* each chunk then finds out for itself */
    return VX_OK;
}

static vx_err explore(vx_region_scan *scan) {
    if (!scan->repeated)
        VX_TRY(vx_source_plan_by(scan->source, scan->recipe, scan->pos, &scan->plan));
    if (!scan->repeated && scan->plan.decorates)
        VX_TRY(vx_undecorated_read(vx_source_store(scan->source), scan->pos, &scan->undecorated));
    VX_TRY(list_chunks(scan, VX_TABLE_ACTORS, &scan->with_actors));
    VX_TRY(list_chunks(scan, VX_TABLE_BLOCK_DATA, &scan->with_block_data));
    if (scan->plan.generator)
        scan->empty = vx_generator_empty_chunks(scan->plan.generator, scan->plan.seam, scan->pos);
    return collect_emitters(scan);
}

static void run_scan(vx_task *task) {
    vx_region_scan *scan = VX_CONTAINER_OF(task, vx_region_scan, task);
    scan->err = explore(scan);
    if (scan->err)
        vx_text_copy(scan->cause, sizeof scan->cause, vx_error_message());
}

static void wake_neighbourhood(vx_loader *loader, vx_ivec3 scanned) {
    for (int i = 0; i < NEIGHBOURHOOD; i++) {
        vx_ivec3 pos;
        vx_region *near = neighbour(scanned, i, &pos) ? vx_region_at(loader, pos) : NULL;
        if (!near || !near->pinning || --near->unscanned > 0)
            continue;
        while (!vx_linked_list_empty(&near->parked)) {
            vx_slot *slot = vx_first_slot(&near->parked);
            vx_slot_withdraw(loader, slot);
            vx_slot_enqueue(loader, slot);
        }
    }
}

/* Loaded chunks may have edits that the scan did not see, so they speak for themselves. */
static void finish_repeat(vx_loader *loader, vx_region *region, const vx_region_scan *scan) {
    if (region->scan_outdated) {
        queue_scan(loader, region);
        return;
    }
    const vx_world *world = loader->def.world;
    vx_emitter_list emitters = {0};
    VX_EACH (emitter, &scan->emitters)
        if (!vx_world_chunk(world, vx_chunk_of_block(emitter->at)))
            vx_array_push(&emitters, *emitter);
    for (unsigned i = 0; region->slots && i < VX_REGION_CHUNKS; i++) {
        const vx_chunk *chunk = vx_world_chunk(world, vx_chunk_at_index(region->pos, i));
        if (chunk)
            vx_emitters_collect(&chunk->voxels, chunk->pos, &loader->emitting, &emitters);
    }
    if (emitters.count || vx_fields_count(world->fields, region->pos))
        vx_fields_set_region(world->fields, region->pos, emitters.items, emitters.count);
    vx_array_free(&emitters);
}

/* No chunk of the region is loaded before the first, so no edit can have overtaken that. */
static void finish_scan(vx_task *task) {
    vx_region_scan *scan = VX_CONTAINER_OF(task, vx_region_scan, task);
    vx_loader *loader = scan->loader;
    vx_region *region = vx_region_at(loader, scan->pos);
    region->scan = NULL;
    loader->stats.tasks--;
    if (scan->err) {
        vx_loader_read_failed(loader, scan->err, "region", scan->pos, scan->cause);
        queue_scan(loader, region);
        return;
    }
    if (scan->repeated) {
        finish_repeat(loader, region, scan);
        return;
    }
    region->scanned = region->has_emitters = true;
    region->plan = scan->plan;
    region->empty = scan->empty;
    region->with_block_data = scan->with_block_data;
    region->undecorated = scan->undecorated;
    scan->undecorated = (vx_undecorated){0};
    for (size_t i = 0; i < VX_COUNT(region->with_actors.words); i++)
        region->with_actors.words[i] |= scan->with_actors.words[i];
    if (loader->def.world->fields)
        vx_fields_set_region(loader->def.world->fields, region->pos, scan->emitters.items,
                             scan->emitters.count);
    wake_neighbourhood(loader, region->pos);
}

static void release_scan(vx_task *task) {
    vx_region_scan *scan = VX_CONTAINER_OF(task, vx_region_scan, task);
    vx_array_free(&scan->emitters);
    vx_array_free(&scan->undecorated.mods);
    vx_source_release(scan->source);
    free(scan);
}

void vx_regions_start_scans(vx_loader *loader) {
    while (!vx_linked_list_empty(&loader->scan_queue)) {
        vx_region *region = VX_CONTAINER_OF(loader->scan_queue.next, vx_region, scan_queue);
        vx_region_scan *scan = VX_NEW(vx_region_scan);
        scan->task.run = run_scan;
        scan->task.finish = finish_scan;
        scan->task.release = release_scan;
        scan->task.priority = region->priority;
        scan->source = vx_source_retain(loader->source);
        scan->pos = region->pos;
        scan->recipe = vx_source_recipe(loader->source);
        scan->type_count = loader->def.world->types->all.count;
        scan->emitting = loader->emitting;
        scan->loader = loader;
        scan->repeated = region->scanned;
        scan->plan = region->plan;
        region->scan_outdated = false;
        if (vx_pool_submit(loader->def.pool, &scan->task)) {
            release_scan(&scan->task);
            return;
        }
        vx_linked_list_remove(&region->scan_queue);
        loader->scans_queued--;
        loader->stats.tasks++;
        region->scan = scan;
    }
}

void vx_regions_free(vx_loader *loader) {
    VX_MAP_EACH (entry, &loader->regions) {
        vx_region *region = entry->value;
        stop_scan(loader, region);
        for (unsigned i = 0; region->slots && i < VX_REGION_CHUNKS; i++)
            if (region->slots->at[i].state == VX_SLOT_LOADING)
                vx_slot_withdraw(loader, &region->slots->at[i]);
        free(region->slots);
        vx_array_free(&region->undecorated.mods);
        free(region);
    }
    vx_map_free(&loader->regions);
}
