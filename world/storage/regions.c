/* The regions in use. A survey, on the pool, finds all that loading needs to know about one. */
#include "core/text.h"
#include "world/storage/loader_state.h"

enum { NEIGHBOURHOOD = 27 };

typedef struct vx_survey {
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
    vx_chunk_set empty, with_actors;
    vx_emitter_list emitters;
    vx_undecorated undecorated;
    /* Main thread. */
    vx_loader *loader;
} vx_survey;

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
        vx_ring_init(&region->parked);
        vx_ring_init(&region->survey_queue);
        vx_map_put(&loader->regions, vx_key_ivec3(pos), region);
    }
    return region;
}

static void queue_survey(vx_loader *loader, vx_region *region) {
    if (region->survey || !vx_ring_empty(&region->survey_queue))
        return;
    vx_ring_append(&loader->survey_queue, &region->survey_queue);
    loader->surveys_queued++;
}

static void stop_survey(vx_loader *loader, vx_region *region) {
    if (!vx_ring_empty(&region->survey_queue)) {
        vx_ring_remove(&region->survey_queue);
        loader->surveys_queued--;
    }
    if (region->survey) {
        vx_pool_cancel(loader->def.pool, &region->survey->task);
        loader->stats.tasks--;
        region->survey = NULL;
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
        if (!region->surveyed && !region->survey)
            continue;
        stop_survey(loader, region);
        queue_survey(loader, region);
    }
}

static void drop_if_unused(vx_loader *loader, vx_region *region) {
    if (region->pins > 0 || region->slots)
        return;
    stop_survey(loader, region);
    if (region->surveyed && loader->def.world->fields)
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
        return region->unsurveyed == 0;
    region->pinning = true;
    region->unsurveyed = 0;
    for (int i = 0; i < NEIGHBOURHOOD; i++) {
        vx_ivec3 pos;
        if (!neighbour(region->pos, i, &pos))
            continue;
        vx_region *near = find_or_add(loader, pos);
        near->pins++;
        near->priority = priority;
        region->unsurveyed += !near->surveyed;
        if (!near->surveyed)
            queue_survey(loader, near);
    }
    return region->unsurveyed == 0;
}

/* A damaged chunk is reported when it is loaded; here it just has no emitters. */
static vx_err collect_emitters(vx_survey *survey) {
    vx_chunk_set likely;
    VX_TRY(vx_source_chunks_with(survey->source, &survey->plan, survey->pos, survey->emitting.bits,
                                 &likely));
    for (unsigned i = 0; i < VX_REGION_CHUNKS && !vx_task_cancelled(&survey->task); i++) {
        if (!vx_chunk_set_has(&likely, i))
            continue;
        vx_ivec3 chunk = vx_chunk_at_index(survey->pos, i);
        vx_voxels voxels = {0};
        vx_err err =
            vx_source_read(survey->source, &survey->plan, chunk, survey->type_count, &voxels);
        if (vx_is_damage(err))
            continue;
        VX_TRY(err);
        vx_emitters_collect(&voxels, chunk, &survey->emitting, &survey->emitters);
        vx_voxels_free(&voxels);
    }
    return VX_OK;
}

static vx_err explore(vx_survey *survey) {
    if (!survey->repeated)
        VX_TRY(vx_source_plan_by(survey->source, survey->recipe, survey->pos, &survey->plan));
    if (!survey->repeated && survey->plan.decorates)
        VX_TRY(vx_undecorated_read(vx_source_store(survey->source), survey->pos,
                                   &survey->undecorated));
    vx_err err = vx_source_list(survey->source, VX_TABLE_ACTORS, survey->pos, &survey->with_actors);
    if (vx_is_damage(err)) /* each chunk then finds out for itself */
        memset(&survey->with_actors, 0xff, sizeof survey->with_actors);
    else
        VX_TRY(err);
    if (survey->plan.generator)
        survey->empty = vx_generator_empty_chunks(survey->plan.generator, survey->pos);
    return collect_emitters(survey);
}

static void run_survey(vx_task *task) {
    vx_survey *survey = VX_CONTAINER_OF(task, vx_survey, task);
    survey->err = explore(survey);
    if (survey->err)
        vx_text_copy(survey->cause, sizeof survey->cause, vx_error_message());
}

static void wake_neighbourhood(vx_loader *loader, vx_ivec3 surveyed) {
    for (int i = 0; i < NEIGHBOURHOOD; i++) {
        vx_ivec3 pos;
        vx_region *near = neighbour(surveyed, i, &pos) ? vx_region_at(loader, pos) : NULL;
        if (!near || !near->pinning || --near->unsurveyed > 0)
            continue;
        while (!vx_ring_empty(&near->parked)) {
            vx_slot *slot = vx_first_slot(&near->parked);
            vx_slot_withdraw(loader, slot);
            vx_slot_enqueue(loader, slot);
        }
    }
}

/* Loaded chunks may have edits that the survey did not see, so they speak for themselves. */
static void finish_repeat(vx_loader *loader, vx_region *region, const vx_survey *survey) {
    if (region->survey_outdated) {
        queue_survey(loader, region);
        return;
    }
    const vx_world *world = loader->def.world;
    vx_emitter_list emitters = {0};
    VX_EACH (emitter, &survey->emitters)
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
static void finish_survey(vx_task *task) {
    vx_survey *survey = VX_CONTAINER_OF(task, vx_survey, task);
    vx_loader *loader = survey->loader;
    vx_region *region = vx_region_at(loader, survey->pos);
    region->survey = NULL;
    loader->stats.tasks--;
    if (survey->err) {
        vx_loader_read_failed(loader, survey->err, "region", survey->pos, survey->cause);
        queue_survey(loader, region);
        return;
    }
    if (survey->repeated) {
        finish_repeat(loader, region, survey);
        return;
    }
    region->surveyed = true;
    region->plan = survey->plan;
    region->empty = survey->empty;
    region->undecorated = survey->undecorated;
    survey->undecorated = (vx_undecorated){0};
    for (size_t i = 0; i < VX_COUNT(region->with_actors.words); i++)
        region->with_actors.words[i] |= survey->with_actors.words[i];
    if (loader->def.world->fields)
        vx_fields_set_region(loader->def.world->fields, region->pos, survey->emitters.items,
                             survey->emitters.count);
    wake_neighbourhood(loader, region->pos);
}

static void release_survey(vx_task *task) {
    vx_survey *survey = VX_CONTAINER_OF(task, vx_survey, task);
    vx_array_free(&survey->emitters);
    vx_array_free(&survey->undecorated.mods);
    vx_source_release(survey->source);
    free(survey);
}

void vx_regions_start_surveys(vx_loader *loader) {
    while (!vx_ring_empty(&loader->survey_queue)) {
        vx_region *region = VX_CONTAINER_OF(loader->survey_queue.next, vx_region, survey_queue);
        vx_survey *survey = VX_NEW(vx_survey);
        survey->task.run = run_survey;
        survey->task.finish = finish_survey;
        survey->task.release = release_survey;
        survey->task.priority = region->priority;
        survey->source = vx_source_retain(loader->source);
        survey->pos = region->pos;
        survey->recipe = vx_source_recipe(loader->source);
        survey->type_count = loader->def.world->types->all.count;
        survey->emitting = loader->emitting;
        survey->loader = loader;
        survey->repeated = region->surveyed;
        survey->plan = region->plan;
        region->survey_outdated = false;
        if (vx_pool_submit(loader->def.pool, &survey->task)) {
            release_survey(&survey->task);
            return;
        }
        vx_ring_remove(&region->survey_queue);
        loader->surveys_queued--;
        loader->stats.tasks++;
        region->survey = survey;
    }
}

void vx_regions_free(vx_loader *loader) {
    VX_MAP_EACH (entry, &loader->regions) {
        vx_region *region = entry->value;
        stop_survey(loader, region);
        for (unsigned i = 0; region->slots && i < VX_REGION_CHUNKS; i++)
            if (region->slots->at[i].state == VX_SLOT_LOADING)
                vx_slot_withdraw(loader, &region->slots->at[i]);
        free(region->slots);
        vx_array_free(&region->undecorated.mods);
        free(region);
    }
    vx_map_free(&loader->regions);
}
