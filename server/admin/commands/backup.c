/* backup: a full save, and then a copy of that commit on another thread. */
#include <inttypes.h>
#include <unistd.h>

#include "core/dates.h"
#include "core/file.h"
#include "core/log.h"
#include "server/admin/commands/table.h"
#include "server/backup/folder.h"
#include "server/backup/last_backup.h"
#include "server/backup/make.h"
#include "server/command/job.h"
#include "server/game/saving.h"
#include "world/storage/problems.h"

typedef struct backup {
    uint64_t ticket;
    bool unsaved; /* the disk refuses the save, so an earlier commit is copied */
    /* Set once the save has ended, and from then on the worker's. */
    vx_store *store;
    vx_backup_source source;
    int64_t unix_ms;
    const vx_job_file *file;
    vx_backup_summary summary;
    size_t keep; /* for one in the server's own folder, like the name */
    char name[VX_BACKUP_NAME_SIZE];
    /* Each record counts when it is written, and again when it is read back. */
    _Atomic uint64_t done, total;
} backup;

static void clean_up(void *memory) {
    backup *self = memory;
    if (self->store)
        vx_store_release(self->store);
    vx_backup_source_free(&self->source);
}

static vx_err note_progress(void *user, uint64_t records_done, uint64_t records) {
    (void)records_done;
    backup *self = user;
    const uint64_t done = ++self->done;
    self->total = VX_MAX(2 * records, done); /* the pieces of files count too */
    return vx_job_cancelled(self->file) ? vx_fail(VX_ERR_CANCELLED, "it was given up") : VX_OK;
}

static vx_err copy_world(backup *self, const vx_backup_file *file) {
    vx_snapshot *snapshot = NULL;
    vx_err err = vx_store_snapshot(self->store, &snapshot);
    if (!err)
        err = vx_backup_make(&self->source, snapshot, file, self->unix_ms, &self->summary);
    if (self->summary.damaged)
        vx_store_report_damage(self->store, "a backup met damage: %s; " VX_REPAIR_ADVICE,
                               self->summary.first_damage);
    if (err == VX_ERR_CORRUPT)
        vx_store_report_damage(self->store, "a backup met damage: %s", vx_error_message());
    return err;
}

static vx_err write_and_verify(backup *self, int descriptor, const char *name) {
    const vx_backup_file file = {descriptor, name, note_progress, self};
    VX_TRY(copy_world(self, &file));
    return vx_backup_read_back(&file, &self->summary);
}

static vx_err publish(backup *self, int descriptor, const char *temporary) {
    const char *user_dir = self->source.dirs.user;
    vx_backup_folder_name(self->unix_ms, self->summary.damaged, self->name);
    char *path = vx_backup_folder_path(user_dir, self->name);
    const vx_err err = vx_file_publish(descriptor, temporary, path);
    free(path);
    if (!err && !self->summary.damaged && vx_backup_folder_prune(user_dir, self->name, self->keep))
        vx_log_warning("an old backup stays: %s", vx_error_message());
    return err;
}

static vx_err write_to_folder(backup *self) {
    VX_TRY(vx_backup_folder_prepare(self->source.dirs.user));
    vx_backup_folder_name(self->unix_ms, false, self->name);
    char *path = vx_backup_folder_path(self->source.dirs.user, self->name), *temporary;
    const int descriptor = vx_file_open_temporary(path, 0600, &temporary);
    vx_err err = descriptor < 0 ? vx_file_fail("create", path)
                                : write_and_verify(self, descriptor, self->name);
    if (!err)
        err = publish(self, descriptor, temporary);
    if (descriptor >= 0 && err)
        unlink(temporary);
    if (descriptor >= 0)
        close(descriptor);
    free(temporary);
    free(path);
    return err;
}

static vx_err work(void *memory, const vx_job_file *target) {
    backup *self = memory;
    self->file = target;
    VX_TRY(self->keep ? write_to_folder(self)
                      : write_and_verify(self, target->descriptor, target->name));
    if (!self->summary.damaged && vx_last_backup_write(self->source.dirs.user, self->unix_ms))
        vx_log_warning("the date of this backup is not noted: %s", vx_error_message());
    return VX_OK;
}

static vx_err answer(vx_call *call, const char *name, const backup *self) {
    if (!vx_tape_replays(call->game->tape)) /* a replay makes no backup */
        vx_log_info("backed up %" PRIu64 " records to %s", self->summary.records, name);
    char *sentence = vx_backup_sentence(name, &self->summary);
    vx_call_say(call, "%s", sentence);
    free(sentence);
    if (self->unsaved)
        vx_call_say(call, "the world's disk is failing: the backup has all that was reported "
                          "saved, but not the changes that wait for that disk");
    json_t *json = vx_backup_json(name, &self->summary);
    json_object_set_new(json, "unsaved", json_boolean(self->unsaved));
    return vx_call_answer(call, json);
}

static vx_err back_up(vx_call *call, backup *self, const char *name) {
    if (!self->ticket)
        self->ticket = vx_saving_ask(call->game->common);
    if (!self->store) {
        self->unsaved = vx_saving_check(call->game->common, self->ticket) != VX_OK;
        if (self->unsaved && !call->game->common->saving.status.failing)
            return vx_call_wait_for_disk(call);
        self->store = vx_store_retain(vx_game_store(call->game));
        self->source = vx_backup_source_copy(call->game->assets->dirs, call->game->settings->config,
                                             call->game->settings->source.path);
        self->unix_ms = call->game->now->unix_ms;
    }
    vx_call_progress(call, self->done, self->total);
    VX_TRY(vx_call_offload_alone(call, work));
    if (!self->summary.damaged)
        call->game->stats->backup_unix_ms = self->unix_ms;
    return answer(call, name, self);
}

vx_err vx_command_backup(vx_call *call) {
    backup *self = vx_call_job_memory(call, sizeof *self, clean_up);
    const char *name = vx_arg_peek(call);
    VX_TRY(vx_arg_file(call));
    return back_up(call, self, name);
}

/* ---- The server's own folder ---- */

typedef struct turn {
    vx_call_attachment attachment;
    vx_commands *commands;
} turn;

static void end_turn(vx_call_attachment *attachment) {
    VX_CONTAINER_OF(attachment, turn, attachment)->commands->fills_backup_folder = false;
}

vx_err vx_command_backups_create(vx_call *call) {
    backup *self = vx_call_job_memory(call, sizeof *self, clean_up);
    if (!call->attachment) {
        if (call->commands->fills_backup_folder)
            return vx_fail(VX_ERR_BUSY, "another is being made");
        turn *own = vx_call_memory(call, sizeof *own);
        *own = (turn){{end_turn}, call->commands};
        call->attachment = &own->attachment;
        call->commands->fills_backup_folder = true;
        self->keep = (size_t)*vx_config_int(call->game->settings->config, "backup.keep");
    }
    return back_up(call, self, self->name);
}

typedef struct listing {
    char *user_dir;
    vx_kept_backups backups;
} listing;

static void clean_up_listing(void *memory) {
    listing *job = memory;
    free(job->user_dir);
    vx_array_free(&job->backups);
}

static vx_err list_folder(void *memory, const vx_job_file *file) {
    (void)file;
    listing *job = memory;
    return vx_backup_folder_list(job->user_dir, &job->backups);
}

vx_err vx_command_backups(vx_call *call) {
    listing *job = vx_call_job_memory(call, sizeof *job, clean_up_listing);
    call->only_reads = true;
    if (!job->user_dir)
        job->user_dir = vx_copy_string(call->game->assets->dirs->user);
    VX_TRY(vx_call_offload(call, list_folder));
    json_t *list = json_array();
    VX_EACH (kept, &job->backups) {
        char date[VX_DATE_TEXT_SIZE];
        vx_call_say(call, "%s, %" PRId64 " bytes", kept->name, kept->bytes);
        json_array_append_new(list, json_pack("{ss sI ss}", "name", kept->name, "bytes",
                                              (json_int_t)kept->bytes, "time",
                                              vx_date_text(kept->unix_ms, date)));
    }
    if (!job->backups.count)
        vx_call_say(call, "there are none; \"backups create\" makes one");
    return vx_call_answer(call, list);
}
