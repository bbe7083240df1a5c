/* backup: a full save, and then a copy of that commit on another thread. */
#include <fcntl.h>
#include <inttypes.h>
#include <sodium.h>
#include <unistd.h>

#include "core/log.h"
#include "core/text.h"
#include "server/commands/job.h"
#include "world/storage/backup.h"

typedef struct backup {
    uint64_t ticket;
    /* Set once the save is durable, and from then on the worker's. */
    vx_store *store;
    char *key_path;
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
    free(self->key_path);
}

static vx_err note_record(void *user, uint64_t records_done, uint64_t records) {
    (void)records_done;
    backup *self = user;
    self->total = 2 * records;
    self->done++;
    return vx_job_cancelled(self->file) ? vx_fail(VX_ERR_CANCELLED, "it was given up") : VX_OK;
}

static vx_err copy_world(backup *self, const vx_backup_file *file) {
    vx_file key;
    VX_TRY(vx_file_read(self->key_path, VX_BACKUP_MAX_KEY_FILE, &key));
    vx_snapshot *snapshot = NULL;
    vx_err err = vx_store_snapshot(self->store, &snapshot);
    if (!err)
        err = vx_backup_write(file, snapshot, vx_file_bytes(&key), self->unix_ms, &self->summary);
    vx_snapshot_close(snapshot);
    sodium_memzero(key.data, key.size);
    vx_file_free(&key);
    return err;
}

static vx_err write_and_verify(void *memory, const vx_job_file *target) {
    backup *self = memory;
    self->file = target;
    const vx_backup_file file = {target->descriptor, target->name, note_record, self};
    VX_TRY(copy_world(self, &file));
    if (fdatasync(file.descriptor) != 0 ||
        lseek(file.descriptor, -(off_t)self->summary.bytes, SEEK_CUR) < 0)
        return vx_file_fail("write", file.name);
    /* So that the disk is read, and not the cache. */
    posix_fadvise(file.descriptor, 0, 0, POSIX_FADV_DONTNEED);
    return vx_context(vx_backup_verify(&file, &self->summary), "reading it back");
}

static vx_err answer(vx_call *call, const char *name, const vx_backup_summary *summary) {
    if (!vx_tape_replays(call->server->def.tape)) /* which makes none */
        vx_log_info("backed up %" PRIu64 " records to %s", summary->records, name);
    vx_call_say(call, "wrote and verified %s: %" PRIu64 " records in %" PRIu64 " bytes", name,
                summary->records, summary->bytes);
    if (summary->damaged)
        vx_call_say(call,
                    "%" PRIu64 " of them are damaged in the world too; see `voxel-world check`",
                    summary->damaged);
    char shown[VX_ERROR_MESSAGE_SIZE];
    return vx_call_answer(
        call, json_pack("{ss sI sI sI}", "file", vx_text_escape(shown, sizeof shown, name), "bytes",
                        (json_int_t)summary->bytes, "records", (json_int_t)summary->records,
                        "damaged", (json_int_t)summary->damaged));
}

vx_err vx_command_backup(vx_call *call) {
    vx_server *server = call->server;
    backup *self = vx_call_job_memory(call, sizeof *self, clean_up);
    const char *name = vx_arg_peek(call);
    VX_TRY(vx_arg_file(call));
    if (!self->ticket)
        self->ticket = vx_saving_ask(server);
    if (!self->store) {
        if (vx_saving_check(server, self->ticket))
            return vx_call_wait_for_disk(call);
        self->store = vx_store_retain(vx_save_store(server->save));
        self->key_path = vx_format("%s/" VX_SERVER_KEY_FILE, server->def.dirs->user);
        self->unix_ms = server->now.unix_ms;
    }
    vx_call_progress(call, self->done, self->total);
    VX_TRY(vx_call_offload_alone(call, write_and_verify));
    return answer(call, name, &self->summary);
}
