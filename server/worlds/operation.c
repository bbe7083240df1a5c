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
