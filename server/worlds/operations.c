#include "server/worlds/operations.h"

#include "server/worlds/operation.h"

#include "core/log.h"
#include "core/text.h"
#include "server/game/saving.h"
#include "server/worlds/loading.h"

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
    if (err || !done)
        return;
    vx_world_cancel_loading(worlds, purging->entry);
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
