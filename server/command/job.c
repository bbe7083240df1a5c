#include "server/command/job.h"

#include <unistd.h>

#include "core/log.h"
#include "core/text.h"
#include "server/assets/level_folder.h"

enum { JOB_PRIORITY = 4 };

typedef struct vx_job {
    vx_task task;
    atomic_int owners; /* the call, and the pool while it has the task */
    enum { NOT_STARTED, WORKING, ELSEWHERE /* in the recorded run */, FINISHED } stage;
    vx_pool *own_pool; /* NULL if it uses the server's */
    vx_job_work *work;
    void (*clean_up)(void *memory);
    void *memory;
    vx_job_file file;
    vx_err err;
    char message[VX_ERROR_MESSAGE_SIZE];

    vx_tape *tape; /* for the main thread */
    bool records, replays;
    vx_writer input_file; /* the file that the work has read */
    vx_bytes recalled;
    vx_dirs dirs; /* set if it reads the mods */
    vx_writer mod_files;
} vx_job;

static void do_work(vx_job *job) {
    job->err = job->work(job->memory, &job->file);
    if (job->err)
        vx_text_copy(job->message, sizeof job->message, vx_error_message());
}

/* In a replay the work waits for the recorded file, which comes with the step that finished it. */
static void run(vx_task *task) {
    vx_job *job = VX_CONTAINER_OF(task, vx_job, task);
    if (job->records && job->dirs.mods && vx_files_pack(&job->dirs, &job->mod_files))
        vx_log_error("the recording lacks some of the mods' files: %s", vx_error_message());
    if (!job->replays)
        do_work(job);
}

static void note_outcome(vx_job *job) {
    char message[sizeof job->message];
    vx_writer *fields = vx_tape_draft(job->tape);
    vx_write_varint(fields, job->err);
    vx_write_string(fields, vx_text_escape(message, sizeof message, job->message));
    vx_write_blob(fields, vx_writer_bytes(&job->input_file));
    vx_tape_note(job->tape, VX_FACT_JOB);
    if (job->dirs.mods)
        vx_tape_note_files(job->tape, vx_writer_bytes(&job->mod_files));
    vx_writer_free(&job->mod_files);
    vx_writer_free(&job->input_file);
}

/* False if the entry has none. */
static bool recall_outcome(vx_job *job) {
    vx_reader fields;
    if (!vx_tape_take(job->tape, VX_FACT_JOB, &fields))
        return false;
    job->err = (vx_err)vx_read_varint(&fields, VX_LAST_ERROR);
    vx_read_string(&fields, job->message, sizeof job->message);
    job->recalled = vx_read_blob(&fields, VX_TAPE_MAX_ENTRY);
    return vx_tape_require(job->tape, vx_reader_check(&fields)) &&
           (!job->dirs.mods || vx_tape_take_files(job->tape));
}

static void finish(vx_task *task) {
    vx_job *job = VX_CONTAINER_OF(task, vx_job, task);
    if (job->records)
        note_outcome(job);
    else if (job->replays && !recall_outcome(job))
        job->err = VX_ERR_CANCELLED;
    else if (job->replays && !job->err)
        do_work(job);
    job->stage = FINISHED;
}

static void release(vx_task *task) {
    vx_job *job = VX_CONTAINER_OF(task, vx_job, task);
    if (atomic_fetch_sub(&job->owners, 1) > 1)
        return;
    job->clean_up(job->memory);
    if (job->file.descriptor >= 0)
        close(job->file.descriptor);
    vx_writer_free(&job->input_file);
    vx_writer_free(&job->mod_files);
    vx_dirs_free(&job->dirs);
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
            .file.descriptor = -1,
            .tape = call->game->tape,
            .records = vx_tape_records(call->game->tape),
            .replays = vx_tape_replays(call->game->tape)};
    }
    return call->job->memory;
}

vx_err vx_arg_file(vx_call *call) {
    const char *name = vx_arg_word(call);
    vx_job *job = call->job;
    if (job->file.name)
        return VX_OK;
    if (vx_call_in_chat(call)) {
        VX_TRY(vx_level_folder_path(call->game->assets->dirs->user, name, &job->file.path));
        job->file.name = vx_copy_string(strrchr(job->file.path, '/') + 1);
        return VX_OK;
    }
    VX_TRY(vx_call_check_file(call));
    job->file = (vx_job_file){.descriptor = call->file, .name = vx_copy_string(name)};
    call->file = -1;
    return VX_OK;
}

vx_err vx_call_offload(vx_call *call, vx_job_work *work) {
    vx_job *job = call->job;
    if (job->stage == NOT_STARTED) {
        job->work = work;
        job->owners++;
        if (vx_pool_submit(job->own_pool ? job->own_pool : call->game->pool, &job->task) == VX_OK)
            job->stage = WORKING;
        else
            job->owners--;
    }
    if (job->stage != FINISHED)
        return vx_call_wait(call, "a worker thread");
    return job->err ? vx_fail(job->err, "%s", job->message) : VX_OK;
}

vx_err vx_call_offload_on_mods(vx_call *call, vx_job_work *work) {
    const vx_dirs *dirs = call->game->assets->dirs;
    if (!call->job->dirs.mods)
        call->job->dirs = vx_dirs_copy(dirs);
    return vx_call_offload(call, work);
}

static vx_err do_nothing(void *memory, const vx_job_file *file) {
    (void)memory, (void)file;
    return VX_OK;
}

static void free_nothing(void *memory) {
    (void)memory;
}

vx_err vx_call_record_mods(vx_call *call) {
    if (!vx_tape_runs(call->game->tape))
        return VX_OK;
    vx_call_job_memory(call, 1, free_nothing);
    return vx_call_offload_on_mods(call, do_nothing);
}

bool vx_call_has_offloaded(const vx_call *call) {
    return call->job->stage != NOT_STARTED;
}

vx_err vx_call_offload_alone(vx_call *call, vx_job_work *work) {
    vx_job *job = call->job;
    if (job->replays) {
        call->steps_waited = 0;
        job->stage = job->stage == FINISHED || recall_outcome(job) ? FINISHED : ELSEWHERE;
        return vx_call_offload(call, work);
    }
    if (!job->own_pool)
        VX_TRY(vx_pool_create(1, &job->own_pool));
    vx_pool_poll(job->own_pool);
    return vx_call_offload(call, work);
}

static void keep_all(vx_bytes content, vx_writer *out) {
    vx_write_raw(out, content.data, content.size);
}

vx_err vx_job_read(const vx_job_file *file, vx_job_reader *read, vx_file *content) {
    return vx_job_read_filtered(file, read, keep_all, content);
}

vx_err vx_job_read_filtered(const vx_job_file *file, vx_job_reader *read,
                            void (*filter)(vx_bytes content, vx_writer *out), vx_file *content) {
    vx_job *job = VX_CONTAINER_OF(file, vx_job, file);
    if (job->replays) {
        *content = (vx_file){vx_copy_string(file->name ? file->name : "the recorded file"),
                             vx_alloc(job->recalled.size + 1, 1), job->recalled.size};
        memcpy(content->data, job->recalled.data, content->size);
        return VX_OK;
    }
    VX_TRY(read(job->memory, file, content));
    if (job->records)
        filter(vx_file_bytes(content), &job->input_file);
    return VX_OK;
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
        vx_pool_cancel(call->game->pool, &job->task);
    release(&job->task);
}
