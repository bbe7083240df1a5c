/* backup: a full save, and then a copy of that commit on another thread. */
#include <inttypes.h>

#include "core/log.h"
#include "server/admin/commands/table.h"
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

static vx_err write_and_verify(void *memory, const vx_job_file *target) {
    backup *self = memory;
    self->file = target;
    const vx_backup_file file = {target->descriptor, target->name, note_progress, self};
    VX_TRY(copy_world(self, &file));
    VX_TRY(vx_backup_read_back(&file, &self->summary));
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

vx_err vx_command_backup(vx_call *call) {
    backup *self = vx_call_job_memory(call, sizeof *self, clean_up);
    const char *name = vx_arg_peek(call);
    VX_TRY(vx_arg_file(call));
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
    VX_TRY(vx_call_offload_alone(call, write_and_verify));
    if (!self->summary.damaged)
        call->game->stats->backup_unix_ms = self->unix_ms;
    return answer(call, name, self);
}
