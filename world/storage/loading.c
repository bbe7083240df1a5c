/* From the queue of wanted chunks, through jobs on the pool, into the world. */
#include <inttypes.h>

#include "core/log.h"
#include "core/text.h"
#include "world/storage/keys.h"
#include "world/storage/loader.h"
#include "world/storage/loader_state.h"

enum { CHUNKS_PER_JOB = 16, LAST_URGENT_PRIORITY = 16 /* four chunks from a player */ };

typedef struct load {
    vx_ivec3 pos;
    vx_region_plan plan;
    bool in_view, has_actors, has_block_data;
    /* The worker's results. */
    vx_err err;
    char cause[VX_READ_CAUSE_SIZE];
    vx_voxels voxels;
    vx_chunk_form *form;
    /* An id and a blob for each actor. A record of a block has the id 0, its key, whether it is
     * damaged, and its value. */
    vx_writer records;
} load;

typedef struct vx_load_job {
    vx_task task;
    vx_source *source;
    vx_conceal_rules *rules; /* NULL if nothing is concealed */
    size_t type_count, count;
    load loads[CHUNKS_PER_JOB];
    /* Main thread. A load is wanted while its slot points at this job. */
    vx_loader *loader;
    size_t wanted;
    bool in_pool;
} vx_load_job;

void vx_slot_enqueue(vx_loader *loader, vx_slot *slot) {
    slot->state = VX_SLOT_QUEUED;
    vx_linked_list_append(&loader->queue[slot->priority], &slot->node);
    loader->first_priority = VX_MIN(loader->first_priority, slot->priority);
}

void vx_slot_withdraw(vx_loader *loader, vx_slot *slot) {
    if (slot->state == VX_SLOT_FRESH) {
        vx_slot_drop_fresh(loader, slot);
    } else if (slot->state != VX_SLOT_LOADING) {
        vx_linked_list_remove(&slot->node);
    } else if (--slot->job->wanted == 0 && slot->job->in_pool) {
        vx_pool_cancel(loader->def.pool, &slot->job->task);
        loader->stats.tasks--;
    }
}

static vx_err copy_actor(void *user, const vx_record *record) {
    load *item = user;
    uint64_t id;
    if (!vx_key_actor_id(record->key, &id))
        return VX_OK;
    if (record->damage) {
        vx_log_error("actor %" PRIu64 " in chunk %d %d %d is damaged, and is left out: %s", id,
                     item->pos.x, item->pos.y, item->pos.z, vx_error_message());
    } else {
        vx_write_u64(&item->records, id);
        vx_write_blob(&item->records, record->value);
    }
    return VX_OK;
}

static vx_err copy_block_record(void *user, const vx_record *record) {
    load *item = user;
    vx_write_u64(&item->records, 0);
    vx_write_blob(&item->records, record->key);
    vx_write_bool(&item->records, record->damage);
    vx_write_blob(&item->records, record->value);
    return VX_OK;
}

static vx_err copy_records(const vx_load_job *job, load *item, vx_table table,
                           vx_record_visitor *copy) {
    const vx_store_key key = vx_chunk_key(item->pos);
    return vx_store_scan(vx_source_store(job->source), table, vx_store_key_bytes(&key), key.size,
                         copy, item);
}

static vx_err read_chunk(const vx_load_job *job, load *item) {
    VX_TRY(vx_source_read(job->source, &item->plan, item->pos, job->type_count, &item->voxels));
    if (job->rules && item->in_view)
        item->form = vx_chunk_form_create(job->rules, &item->voxels);
    if (item->voxels.bits && !vx_voxels_are_patch(&item->voxels))
        vx_voxels_encoded(&item->voxels);
    vx_voxels_shrink(&item->voxels); /* nearly all will be sent, and few will be read */
    if (item->has_block_data)
        VX_TRY(copy_records(job, item, VX_TABLE_BLOCK_DATA, copy_block_record));
    return item->has_actors ? copy_records(job, item, VX_TABLE_ACTORS, copy_actor) : VX_OK;
}

static void run_job(vx_task *task) {
    vx_load_job *job = VX_CONTAINER_OF(task, vx_load_job, task);
    for (size_t i = 0; i < job->count && !vx_task_cancelled(task); i++) {
        load *item = &job->loads[i];
        item->err = read_chunk(job, item);
        if (item->err)
            vx_text_copy(item->cause, sizeof item->cause, vx_error_message());
        vx_ivec3 corner = vx_block_at_index(item->pos, 0);
        if (vx_is_damage(item->err))
            vx_log_error("chunk %d %d %d (from block %d %d %d) is damaged, and its record is kept "
                         "as it is: %s",
                         item->pos.x, item->pos.y, item->pos.z, corner.x, corner.y, corner.z,
                         vx_error_message());
    }
}

static void announce(const vx_loader *loader, vx_chunk *chunk, vx_bytes records) {
    VX_ARRAY(vx_actor_record) actors = {0};
    VX_ARRAY(vx_record) blocks = {0};
    for (vx_reader reader = vx_reader_of(records); vx_reader_left(&reader) > 0;) {
        const uint64_t id = vx_read_u64(&reader);
        const vx_bytes first = vx_read_blob(&reader, records.size);
        if (id) {
            vx_array_push(&actors, (vx_actor_record){id, first});
        } else {
            const vx_err damage = vx_read_bool(&reader) ? VX_ERR_CORRUPT : VX_OK;
            vx_array_push(&blocks, (vx_record){first, vx_read_blob(&reader, records.size), damage});
        }
    }
    if (loader->block_watcher.loaded)
        loader->block_watcher.loaded(loader->block_watcher.user, chunk, blocks.items, blocks.count);
    if (loader->watcher.loaded)
        loader->watcher.loaded(loader->watcher.user, chunk, actors.items, actors.count);
    vx_array_free(&actors);
    vx_array_free(&blocks);
}

void vx_slot_install(vx_loader *loader, vx_slot *slot, vx_voxels voxels, vx_chunk_form *form,
                     vx_bytes actors) {
    slot->state = VX_SLOT_HELD;
    loader->stats.waiting--;
    loader->stats.damaged += slot->damaged;
    vx_chunk *chunk = vx_world_put_chunk(loader->def.world, vx_slot_pos(slot), voxels);
    chunk->damaged = slot->damaged;
    chunk->read_only = vx_chunk_set_has(&vx_slot_region(slot)->plan.unwritable, slot->index);
    if (loader->def.concealment)
        vx_concealment_add_chunk(loader->def.concealment, chunk, form, slot->in_view);
    announce(loader, chunk, actors);
}

static vx_slot *slot_of(const vx_load_job *job, const load *item) {
    vx_slot *slot = vx_slot_find(job->loader, item->pos);
    return slot && slot->state == VX_SLOT_LOADING && slot->job == job ? slot : NULL;
}

/* NULL if the rules have changed meanwhile. */
static vx_chunk_form *take_form(const vx_load_job *job, load *item) {
    vx_chunk_form *form = item->form;
    if (!form || job->rules != vx_concealment_rules(job->loader->def.concealment))
        return NULL;
    item->form = NULL;
    return form;
}

static void deliver(vx_load_job *job, load *item) {
    vx_loader *loader = job->loader;
    vx_slot *slot = slot_of(job, item);
    if (!slot)
        return;
    if (!item->err) {
        vx_slot_arrive(loader, slot, item->voxels, take_form(job, item),
                       vx_writer_bytes(&item->records));
        item->voxels = (vx_voxels){0};
    } else if (vx_is_damage(item->err)) {
        slot->damaged = true;
        vx_slot_arrive(loader, slot, (vx_voxels){.uniform = loader->damaged_block}, NULL,
                       (vx_bytes){0});
    } else {
        vx_loader_read_failed(loader, item->err, "chunk", item->pos, item->cause);
        vx_slot_enqueue(loader, slot);
    }
}

static void finish_job(vx_task *task) {
    vx_load_job *job = VX_CONTAINER_OF(task, vx_load_job, task);
    job->in_pool = false;
    job->loader->stats.tasks--;
    for (size_t i = 0; i < job->count; i++)
        deliver(job, &job->loads[i]);
}

static void release_job(vx_task *task) {
    vx_load_job *job = VX_CONTAINER_OF(task, vx_load_job, task);
    for (size_t i = 0; i < job->count; i++) {
        vx_voxels_free(&job->loads[i].voxels);
        vx_chunk_form_destroy(job->loads[i].form);
        vx_writer_free(&job->loads[i].records);
    }
    vx_conceal_rules_release(job->rules);
    vx_source_release(job->source);
    free(job);
}

static vx_load_job *create_job(vx_loader *loader, uint32_t priority) {
    vx_load_job *job = VX_NEW(vx_load_job);
    job->task.run = run_job;
    job->task.finish = finish_job;
    job->task.release = release_job;
    job->task.priority = priority;
    job->source = vx_source_retain(loader->source);
    if (loader->def.concealment)
        job->rules = vx_conceal_rules_retain(vx_concealment_rules(loader->def.concealment));
    job->type_count = loader->def.world->types->all.count;
    job->loader = loader;
    return job;
}

static void add_to_job(vx_load_job *job, vx_slot *slot) {
    const vx_region *region = vx_slot_region(slot);
    load item = {.pos = vx_slot_pos(slot),
                 .plan = region->plan,
                 .in_view = slot->in_view,
                 .has_actors = vx_chunk_set_has(&region->with_actors, slot->index),
                 .has_block_data = vx_chunk_set_has(&region->with_block_data, slot->index)};
    job->loads[job->count++] = item;
    job->wanted++;
    slot->state = VX_SLOT_LOADING;
    slot->job = job;
}

/* False if the pool has no room, and the chunks are then queued again. */
static bool submit(vx_loader *loader, vx_load_job *job) {
    if (job->wanted > 0 && vx_pool_submit(loader->def.pool, &job->task) == VX_OK) {
        job->in_pool = true;
        loader->stats.tasks++;
        return true;
    }
    bool unwanted = job->wanted == 0;
    for (size_t i = 0; i < job->count; i++) {
        vx_slot *slot = slot_of(job, &job->loads[i]);
        if (slot)
            vx_slot_enqueue(loader, slot);
    }
    release_job(&job->task);
    return unwanted;
}

static vx_slot *take_nearest(vx_loader *loader) {
    for (; loader->first_priority < VX_LOADER_PRIORITIES; loader->first_priority++) {
        const vx_linked_list *list = &loader->queue[loader->first_priority];
        if (vx_linked_list_empty(list))
            continue;
        if (loader->ration && loader->first_priority > LAST_URGENT_PRIORITY) {
            if (!loader->ration_left)
                return NULL;
            loader->ration_left--;
        }
        vx_slot *slot = vx_first_slot(list);
        vx_linked_list_remove(&slot->node);
        return slot;
    }
    return NULL;
}

static bool is_plain_air(const vx_region *region, unsigned index) {
    return vx_chunk_set_has(&region->empty, index) &&
           !vx_chunk_set_has(&region->plan.stored, index) &&
           !vx_chunk_set_has(&region->with_actors, index);
}

static bool decorator_is_behind(const vx_loader *loader) {
    return loader->decorators.count &&
           loader->fresh.count + loader->stats.tasks * CHUNKS_PER_JOB >= VX_LOADER_MAX_FRESH;
}

/* Deals with the chunks that need no job, up to the next one that does. */
static vx_slot *next_to_read(vx_loader *loader, int *budget) {
    while (*budget > 0 && !vx_loader_paused(loader) && !decorator_is_behind(loader) &&
           loader->stats.tasks + loader->scans_queued < VX_LOADER_MAX_TASKS) {
        vx_slot *slot = take_nearest(loader);
        if (!slot)
            break;
        --*budget;
        vx_region *region = vx_slot_region(slot);
        if (!vx_region_prepare(loader, region, slot->priority)) {
            slot->state = VX_SLOT_PARKED;
            vx_linked_list_append(&region->parked, &slot->node);
        } else if (is_plain_air(region, slot->index)) {
            vx_slot_arrive(loader, slot, (vx_voxels){0}, NULL, (vx_bytes){0});
        } else {
            return slot;
        }
    }
    return NULL;
}

void vx_loader_throttle(vx_loader *loader, unsigned chunks_per_step) {
    loader->ration = chunks_per_step;
}

void vx_loader_dispatch(vx_loader *loader) {
    loader->ration_left = loader->ration;
    int budget = VX_LOADER_STEP_BUDGET;
    for (vx_slot *slot; (slot = next_to_read(loader, &budget));) {
        vx_load_job *job = create_job(loader, slot->priority);
        do
            add_to_job(job, slot);
        while (job->count < CHUNKS_PER_JOB && (slot = next_to_read(loader, &budget)));
        if (!submit(loader, job))
            break;
    }
    vx_regions_start_scans(loader);
}
