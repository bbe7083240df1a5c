#include "server/commands/job.h"

#include <sys/stat.h>
#include <unistd.h>

#include "core/text.h"
#include "server/editor/level_folder.h"

enum { JOB_PRIORITY = 4 };

struct vx_job {
    vx_task task;
    atomic_int owners; /* the call, and the pool while it has the task */
    enum { NOT_STARTED, WORKING, FINISHED } stage;
    vx_pool *own_pool; /* NULL if it uses the server's */
    vx_job_work *work;
    void (*clean_up)(void *memory);
    void *memory;
    vx_job_file file;
    vx_err err;
    char message[VX_ERROR_MESSAGE_SIZE];
};

static void run(vx_task *task) {
    vx_job *job = VX_CONTAINER_OF(task, vx_job, task);
    job->err = job->work(job->memory, &job->file);
    if (job->err)
        vx_text_copy(job->message, sizeof job->message, vx_error_message());
}

static void finish(vx_task *task) {
    VX_CONTAINER_OF(task, vx_job, task)->stage = FINISHED;
}

static void release(vx_task *task) {
    vx_job *job = VX_CONTAINER_OF(task, vx_job, task);
    if (atomic_fetch_sub(&job->owners, 1) > 1)
        return;
    job->clean_up(job->memory);
    if (job->file.descriptor >= 0)
        close(job->file.descriptor);
    free(job->file.name);
    free(job->file.path);
    free(job->memory);
    free(job);
}

void *vx_call_job_memory(vx_call *call, size_t size, void (*clean_up)(void *memory)) {
    if (!call->job) {
        call->job = VX_NEW(vx_job);
        *call->job = (vx_job){
            .task = {.run = run, .finish = finish, .release = release, .priority = JOB_PRIORITY},
            .owners = 1,
            .clean_up = clean_up,
            .memory = vx_alloc(1, size),
            .file.descriptor = -1};
    }
    return call->job->memory;
}

vx_err vx_arg_file(vx_call *call) {
    const char *name = vx_arg_word(call);
    vx_job *job = call->job;
    if (job->file.name)
        return VX_OK;
    if (call->caller) {
        VX_TRY(vx_level_folder_path(call->server->def.dirs->user, name, &job->file.path));
        job->file.name = vx_copy_string(strrchr(job->file.path, '/') + 1);
        return VX_OK;
    }
    struct stat info;
    if (call->file < 0 || fstat(call->file, &info) != 0 || !S_ISREG(info.st_mode))
        return vx_fail(VX_ERR_USAGE, "no open regular file came with the request; use voxelctl");
    job->file = (vx_job_file){.descriptor = call->file, .name = vx_copy_string(name)};
    call->file = -1;
    return VX_OK;
}

vx_err vx_call_offload(vx_call *call, vx_job_work *work) {
    vx_job *job = call->job;
    if (job->stage == NOT_STARTED) {
        job->work = work;
        job->owners++;
        if (vx_pool_submit(job->own_pool ? job->own_pool : call->server->def.pool, &job->task) ==
            VX_OK)
            job->stage = WORKING;
        else
            job->owners--;
    }
    if (job->stage != FINISHED)
        return vx_call_wait(call, "a worker thread");
    return job->err ? vx_fail(job->err, "%s", job->message) : VX_OK;
}

vx_err vx_call_offload_alone(vx_call *call, vx_job_work *work) {
    vx_job *job = call->job;
    if (!job->own_pool)
        VX_TRY(vx_pool_create(1, &job->own_pool));
    vx_pool_poll(job->own_pool);
    return vx_call_offload(call, work);
}

bool vx_job_cancelled(const vx_job_file *file) {
    return vx_task_cancelled(&VX_CONTAINER_OF(file, vx_job, file)->task);
}

void vx_call_renew_job(vx_call *call) {
    VX_ASSERT(call->job->stage == FINISHED);
    call->job->stage = NOT_STARTED;
}

void vx_call_end_job(vx_call *call) {
    vx_job *job = call->job;
    if (!job)
        return;
    call->job = NULL;
    if (job->own_pool)
        vx_pool_destroy(job->own_pool);
    else if (job->stage == WORKING)
        vx_pool_cancel(call->server->def.pool, &job->task);
    release(&job->task);
}
