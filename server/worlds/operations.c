#include "server/worlds/operation.h"

#include "core/log.h"
#include "core/text.h"
#include "server/game/saving.h"

enum { TASK_PRIORITY = 4 }; /* after the ground under players' feet */

/* ---- Work on another thread ---- */

static void run_task(vx_task *task) {
    vx_world_task *self = VX_CONTAINER_OF(task, vx_world_task, task);
    self->err = self->work(self);
    if (self->err)
        vx_text_copy(self->message, sizeof self->message, vx_error_message());
}

static void finish_task(vx_task *task) {
    VX_CONTAINER_OF(task, vx_world_task, task)->stage = VX_TASK_FINISHED;
}

static void release_task(vx_task *task) {
    vx_world_task *self = VX_CONTAINER_OF(task, vx_world_task, task);
    if (atomic_fetch_sub(&self->other_owners, 1) == 0)
        self->destroy(self);
}

vx_err vx_world_task_poll(vx_world_task *self, vx_pool *pool) {
    if (self->stage == VX_TASK_WAITING) {
        self->task = (vx_task){.run = run_task,
                               .finish = finish_task,
                               .release = release_task,
                               .priority = TASK_PRIORITY};
        self->other_owners++;
        if (vx_pool_submit(pool, &self->task) == VX_OK)
            self->stage = VX_TASK_WORKING;
        else
            self->other_owners--;
    }
    if (self->stage != VX_TASK_FINISHED)
        return VX_ERR_NOT_LOADED;
    return self->err ? vx_fail(self->err, "%s", self->message) : VX_OK;
}

void vx_world_task_drop(vx_world_task *self, vx_pool *pool) {
    if (!self)
        return;
    if (self->stage == VX_TASK_WORKING)
        vx_pool_cancel(pool, &self->task);
    release_task(&self->task);
}

/* ---- What the kinds share ---- */

static bool observe(void *worlds, bool value) {
    return vx_tape_observe(((vx_worlds *)worlds)->common.tape, VX_VALUE_WORLD_JOB, value);
}

static uint64_t take_actor_ids(void *worlds, uint64_t count) {
    vx_factory *factory = &((vx_worlds *)worlds)->common.definitions.factory;
    factory->next_id += count;
    return factory->next_id - count;
}

vx_world_job_host vx_world_job_host_of(vx_worlds *worlds) {
    const vx_common *common = &worlds->common;
    return (vx_world_job_host){common->save, common->pool,   common->types,
                               observe,      take_actor_ids, worlds};
}

vx_err vx_world_await_save(vx_worlds *worlds, uint64_t *ticket) {
    if (!*ticket)
        *ticket = vx_saving_ask(&worlds->common);
    return worlds->common.saving.saves_committed < *ticket ? VX_ERR_NOT_LOADED : VX_OK;
}

vx_err vx_world_operations_check_room(const vx_worlds *worlds) {
    if (worlds->stopping)
        return vx_fail(VX_ERR_CANCELLED, "the server is stopping");
    if (worlds->operations.count >= VX_MAX_WORLD_OPERATIONS)
        return vx_fail(VX_ERR_BUSY, "%d worlds are being made or exported already",
                       VX_MAX_WORLD_OPERATIONS);
    return VX_OK;
}

void vx_world_operation_begin(vx_worlds *worlds, vx_world_operation *operation) {
    operation->references = 2;
    operation->outcome = VX_ERR_NOT_LOADED;
    vx_array_push(&worlds->operations, operation);
}

/* ---- For whoever has asked ---- */

vx_err vx_world_operation_outcome(const vx_world_operation *operation) {
    if (!operation->outcome)
        return VX_OK;
    return vx_fail(operation->outcome, "%s",
                   operation->message ? operation->message : "it is under way");
}

uint32_t vx_world_operation_world(const vx_world_operation *operation) {
    return operation->world;
}

uint64_t vx_world_operation_records(const vx_world_operation *operation) {
    return operation->records;
}

void vx_world_operation_cancel(vx_world_operation *operation) {
    operation->cancelled = true;
}

void vx_world_operation_release(vx_world_operation *operation) {
    if (!operation || --operation->references)
        return;
    free(operation->message);
    free(operation);
}

/* ---- Purging ---- */

static bool is_in_use(const vx_worlds *worlds, const vx_world_entry *entry) {
    VX_EACH (operation, &worlds->operations)
        if ((*operation)->source == entry)
            return true;
    return entry->game != NULL;
}

static void begin_purge(vx_worlds *worlds) {
    vx_purging *purging = &worlds->purging;
    for (size_t i = purging->waiting.count; i-- > 0 && !purging->job;) {
        vx_world_entry *entry = purging->waiting.items[i];
        if (is_in_use(worlds, entry))
            continue;
        const vx_world_job_host host = vx_world_job_host_of(worlds);
        purging->job = vx_world_purge_start(&host, entry->record.number);
        purging->entry = entry;
        vx_array_swap_remove(&purging->waiting, i);
    }
}

static void end_purge(vx_purging *purging) {
    vx_world_job_destroy(purging->job);
    purging->job = NULL;
}

/* One world at a time. One that fails is tried again after the next start. */
static void purge(vx_worlds *worlds) {
    vx_purging *purging = &worlds->purging;
    begin_purge(worlds);
    if (!purging->job)
        return;
    bool done;
    const vx_err err = vx_world_job_step(purging->job, &done);
    if (err)
        vx_log_error("cannot purge the world %s: %s", purging->entry->record.name,
                     vx_error_message());
    if (err || done)
        end_purge(purging);
    if (!err && done)
        vx_worlds_forget(worlds, purging->entry);
}

/* ---- The step ---- */

static void end(vx_worlds *worlds, vx_world_operation *operation, vx_err outcome) {
    operation->outcome = outcome;
    operation->message = outcome ? vx_copy_string(vx_error_message()) : NULL;
    vx_array_remove_value(&worlds->operations, operation);
    operation->kind->end(worlds, operation, outcome);
    vx_world_operation_release(operation);
}

void vx_world_operations_step(vx_worlds *worlds) {
    /* Mods that hear of a new actor may add others, which wait for the next step. */
    size_t started = 0;
    for (size_t i = 0, left = worlds->operations.count; left > 0; left--) {
        vx_world_operation *operation = worlds->operations.items[i];
        vx_err err = VX_ERR_NOT_LOADED;
        if (operation->cancelled)
            err = vx_fail(VX_ERR_CANCELLED, "it was given up");
        else if (started++ < VX_RUNNING_WORLD_OPERATIONS)
            err = operation->kind->advance(worlds, operation);
        if (err == VX_ERR_NOT_LOADED)
            i++;
        else
            end(worlds, operation, err);
    }
    purge(worlds);
}

void vx_world_operations_stop(vx_worlds *worlds) {
    worlds->stopping = true;
    while (worlds->operations.count)
        end(worlds, worlds->operations.items[0],
            vx_fail(VX_ERR_CANCELLED, "the server is stopping"));
    end_purge(&worlds->purging);
}
