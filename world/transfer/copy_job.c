#include "world/transfer/actor_ids.h"
#include "world/transfer/departure.h"
#include "world/transfer/job.h"

typedef struct copy {
    vx_world_job job;
    uint32_t from;
    uint64_t first_batch; /* that has all that was written before the start */
    vx_store *frozen;
    vx_departure departure;
    vx_actor_ids ids;
    bool surveyed, has_ids;
    vx_slice unchanged;
} copy;

static vx_err prepare(vx_world_job *job, bool *ready) {
    copy *self = (copy *)job;
    if (self->surveyed && !self->has_ids) {
        self->ids.first = vx_world_job_take_actor_ids(job, self->ids.places.count);
        self->has_ids = true;
    }
    *ready = vx_store_committed(job->target) >= self->first_batch;
    if (!*ready || self->frozen)
        return VX_OK;
    vx_store *source = vx_store_of_world(job->target, self->from);
    const vx_err err = vx_store_freeze(source, &self->frozen);
    vx_store_release(source);
    return err;
}

static vx_err note_actor(void *ids, vx_table table, const vx_record *record) {
    (void)table;
    return vx_actor_ids_note(ids, record->key);
}

static vx_err survey(copy *self) {
    self->surveyed = true;
    VX_TRY(vx_departure_begin(&self->departure, self->frozen));
    vx_world_cursor actors = {.store = self->frozen, .tables = 1u << VX_TABLE_ACTORS};
    return vx_world_cursor_finish(&actors, note_actor, &self->ids);
}

static vx_err read_slice(vx_world_job *job) {
    copy *self = (copy *)job;
    if (!self->surveyed) {
        VX_TRY(survey(self));
        if (self->ids.places.count) /* the main thread has to give out their ids first */
            return VX_OK;
    }
    vx_slice_clear(&self->unchanged);
    VX_TRY(vx_departure_read(&self->departure, &self->unchanged));
    vx_reader reader = vx_reader_of(vx_writer_bytes(&self->unchanged.bytes));
    vx_table table;
    for (vx_record record; vx_slice_next(&reader, &table, &record);)
        if (table == VX_TABLE_ACTORS)
            VX_TRY(vx_actor_ids_apply(&self->ids, &record, &job->slice));
        else
            vx_slice_add(&job->slice, table, record.key, record.value);
    job->ended = vx_world_cursor_ended(&self->departure.cursor);
    if (job->ended && self->departure.has_settings)
        vx_slice_add_settings(&job->slice, &self->departure.settings);
    return VX_OK;
}

static void destroy(vx_world_job *job) {
    copy *self = (copy *)job;
    if (self->frozen)
        vx_store_release(self->frozen);
    vx_departure_free(&self->departure);
    vx_map_free(&self->ids.places);
    vx_writer_free(&self->unchanged.bytes);
    free(self);
}

vx_world_job *vx_world_copy_start(const vx_world_job_host *host, uint32_t from, uint32_t to) {
    static const vx_world_job_kind kind = {
        .prepare = prepare, .read = read_slice, .destroy = destroy};
    VX_ASSERT(to != 0 && to != from);
    copy *self = VX_NEW(copy);
    vx_world_job_init(&self->job, &kind, host, to);
    self->from = from;
    self->first_batch = vx_store_committed(self->job.target) + vx_store_changed(self->job.target);
    return &self->job;
}
