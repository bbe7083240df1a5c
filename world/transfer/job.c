#include "world/transfer/job.h"

#include "core/text.h"

enum {
    MAX_QUEUED_BYTES = 8 << 20, /* the rest of the queue is left for players' edits */
    PRIORITY = 4,               /* after the chunks that players stand in */
};

typedef struct job_task {
    vx_task task;
    vx_world_job *job;
} job_task;

void vx_world_job_init(vx_world_job *job, const vx_world_job_kind *kind,
                       const vx_world_job_host *host, uint32_t target) {
    job->kind = kind;
    job->host = *host;
    job->target = vx_store_of_world(vx_save_store(host->root), target);
    atomic_init(&job->references, 1);
}

uint64_t vx_world_job_take_actor_ids(vx_world_job *job, uint64_t count) {
    if (job->host.take_actor_ids)
        return job->host.take_actor_ids(job->host.user, count);
    uint64_t *next = &vx_save_settings_of(job->host.root)->next_actor_id;
    *next += count;
    return *next - count;
}

static void release_job(vx_world_job *job) {
    if (atomic_fetch_sub(&job->references, 1) > 1)
        return;
    vx_store_release(job->target);
    vx_writer_free(&job->slice.bytes);
    job->kind->destroy(job);
}

static void run(vx_task *task) {
    vx_world_job *job = VX_CONTAINER_OF(task, job_task, task)->job;
    vx_slice_clear(&job->slice);
    job->err = job->kind->read(job);
    if (job->err)
        vx_text_copy(job->message, sizeof job->message, vx_error_message());
}

static void finish(vx_task *task) {
    vx_world_job *job = VX_CONTAINER_OF(task, job_task, task)->job;
    job->task = NULL;
    job->has_slice = true;
}

static void release(vx_task *task) {
    job_task *self = VX_CONTAINER_OF(task, job_task, task);
    release_job(self->job);
    free(self);
}

static void submit(vx_world_job *job) {
    job_task *self = VX_NEW(job_task);
    *self =
        (job_task){{.run = run, .finish = finish, .release = release, .priority = PRIORITY}, job};
    atomic_fetch_add(&job->references, 1);
    if (vx_pool_submit(job->host.pool, &self->task))
        release(&self->task);
    else
        job->task = &self->task;
}

static bool observe(const vx_world_job *job, bool value) {
    return job->host.observe ? job->host.observe(job->host.user, value) : value;
}

static void write_slice(vx_world_job *job) {
    vx_reader reader = vx_reader_of(vx_writer_bytes(&job->slice.bytes));
    vx_table table;
    for (vx_record record; vx_slice_next(&reader, &table, &record);)
        if (job->kind->deletes)
            vx_store_discard(job->target, table, record.key);
        else
            vx_store_put(job->target, table, record.key, record.value);
    job->records += job->slice.count;
    job->has_slice = false;
}

vx_err vx_world_job_step(vx_world_job *job, bool *done) {
    *done = false;
    if (job->task)
        return VX_OK;
    if (job->err)
        return vx_fail(job->err, "%s", job->message);
    if (job->has_slice) {
        if (observe(job, vx_store_full(job->target) ||
                             vx_store_queued_bytes(job->target) > MAX_QUEUED_BYTES))
            return VX_OK;
        write_slice(job);
        /* How much history has expired, and so how long a purge is, depends on the disk's pace. */
        *done = observe(job, job->ended);
    }
    bool ready = !*done;
    if (ready && job->kind->prepare)
        VX_TRY(job->kind->prepare(job, &ready));
    if (ready)
        submit(job);
    return VX_OK;
}

uint64_t vx_world_job_records(const vx_world_job *job) {
    return job->records;
}

void vx_world_job_destroy(vx_world_job *job) {
    if (!job)
        return;
    if (job->task)
        vx_pool_cancel(job->host.pool, job->task);
    release_job(job);
}
