/* Worlds as files. A recording holds an import's file, and a replay writes no export. */
#include "server/worlds/exports.h"
#include "server/worlds/operations.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/log.h"
#include "core/text.h"
#include "world/transfer/world_file.h"

#define FOLDER "exports"
#define EXTENSION ".world"

/* ---- The file ---- */

typedef struct own_file {
    int descriptor; /* -1 until it is open */
    char *name;     /* for messages */
    char *folder;   /* NULL if it came open */
    char *path;
} own_file;

static vx_err own_file_init(own_file *self, const vx_worlds *worlds, vx_world_path file) {
    if (file.is_open) {
        const int descriptor = fcntl(file.descriptor, F_DUPFD_CLOEXEC, 0);
        if (descriptor < 0)
            return vx_file_fail("use", file.name);
        *self = (own_file){descriptor, .name = vx_copy_string(file.name)};
        return VX_OK;
    }
    char given[VX_WORLD_NAME_SIZE + sizeof EXTENSION], stem[VX_WORLD_NAME_SIZE];
    vx_text_copy(given, sizeof given, file.name);
    char *dot = strrchr(given, '.');
    if (dot && strcasecmp(dot, EXTENSION) == 0)
        *dot = 0;
    if (vx_world_name_fold(given, stem) || strlen(file.name) >= sizeof given)
        return vx_fail(VX_ERR_INVALID, "the name of an export has 1 to %d of a-z, 0-9, _ and -",
                       VX_WORLD_NAME_SIZE - 1);
    const char *user = worlds->common.assets->dirs->user;
    *self = (own_file){-1, .name = vx_format(FOLDER "/%s" EXTENSION, stem),
                       .folder = vx_format("%s/" FOLDER, user)};
    self->path = vx_format("%s/%s", user, self->name);
    return VX_OK;
}

static void own_file_free(own_file *self) {
    if (self->descriptor >= 0)
        close(self->descriptor);
    free(self->name);
    free(self->folder);
    free(self->path);
}

/* Records how the work has ended and what it has read, or in a replay yields those. */
static vx_err exchange(vx_tape *tape, vx_err err, vx_bytes *content) {
    char message[VX_ERROR_MESSAGE_SIZE];
    if (vx_tape_records(tape)) {
        vx_writer *fields = vx_tape_draft(tape);
        vx_write_varint(fields, err);
        vx_write_string(fields,
                        vx_text_escape(message, sizeof message, err ? vx_error_message() : ""));
        vx_write_blob(fields, *content);
        vx_tape_note(tape, VX_FACT_WORLD_FILE);
    }
    if (!vx_tape_replays(tape))
        return err;
    vx_reader fields;
    if (!vx_tape_take(tape, VX_FACT_WORLD_FILE, &fields))
        return vx_fail(VX_ERR_CANCELLED, "the recording ends here");
    err = (vx_err)vx_read_varint(&fields, VX_LAST_ERROR);
    vx_read_string(&fields, message, sizeof message);
    *content = vx_read_blob(&fields, VX_MAX_RECORDED_IMPORT);
    if (!vx_tape_require(tape, vx_reader_check(&fields)))
        return VX_ERR_CORRUPT;
    return err ? vx_fail(err, "%s", message) : VX_OK;
}

/* ---- Importing ---- */

struct vx_import {
    vx_world_task task;
    own_file file;
    bool records, replays;
    vx_file content; /* for the recording */
    vx_world_record exported;
};

/* From then on it is read from a copy, so that a replay gets the same even if the file changes. */
static vx_err substitute(own_file *file, vx_bytes content) {
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = memfd_create("import", MFD_CLOEXEC);
    return file->descriptor < 0 ? vx_file_fail("copy", file->name)
                                : vx_file_write_open(file->descriptor, file->name, content);
}

static vx_err open_import(vx_world_task *task) {
    vx_import *self = (vx_import *)task;
    own_file *file = &self->file;
    if (self->replays)
        return VX_OK;
    if (file->path && (file->descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0)
        return vx_file_fail("read", file->name);
    VX_TRY(vx_world_file_peek(file->descriptor, file->name, &self->exported));
    if (!self->records)
        return VX_OK;
    lseek(file->descriptor, 0, SEEK_SET);
    VX_TRY(vx_context(
        vx_file_read_open(file->descriptor, file->name, VX_MAX_RECORDED_IMPORT, &self->content),
        "the server is recording"));
    return substitute(file, vx_file_bytes(&self->content));
}

static void destroy_import(vx_world_task *task) {
    vx_import *self = (vx_import *)task;
    own_file_free(&self->file);
    vx_file_free(&self->content);
    free(self);
}

vx_err vx_import_create(const vx_worlds *worlds, vx_world_path file, vx_import **import) {
    own_file own;
    VX_TRY(own_file_init(&own, worlds, file));
    const vx_tape *tape = worlds->common.tape;
    *import = VX_NEW(vx_import);
    **import = (vx_import){.task = {.work = open_import, .destroy = destroy_import},
                           .file = own,
                           .records = vx_tape_records(tape),
                           .replays = vx_tape_replays(tape)};
    return VX_OK;
}

vx_err vx_import_open(vx_worlds *worlds, vx_import *import, vx_world_record *exported) {
    const vx_err err = vx_world_task_poll(&import->task, worlds->common.pool);
    if (err == VX_ERR_NOT_LOADED)
        return err;
    vx_bytes content = vx_file_bytes(&import->content);
    VX_TRY(exchange(worlds->common.tape, err, &content));
    if (import->replays) {
        VX_TRY(substitute(&import->file, content));
        VX_TRY(vx_world_file_peek(import->file.descriptor, import->file.name, &import->exported));
    }
    *exported = import->exported;
    return VX_OK;
}

vx_world_job *vx_import_start(const vx_import *import, const vx_world_job_host *host, uint32_t to) {
    return vx_world_import_start(host, to, import->file.descriptor, import->file.name);
}

void vx_import_drop(vx_worlds *worlds, vx_import *import) {
    vx_world_task_drop((vx_world_task *)import, worlds->common.pool);
}

/* ---- Exporting ---- */

typedef struct writing {
    vx_world_task task;
    own_file file;
    vx_store *frozen;
    vx_world_record world;
    _Atomic uint64_t records;
} writing;

static vx_err note_progress(void *user, uint64_t records) {
    writing *self = user;
    self->records = records;
    return vx_task_cancelled(&self->task.task) ? vx_fail(VX_ERR_CANCELLED, "it was given up")
                                               : VX_OK;
}

static vx_err write_open(writing *self) {
    const vx_world_file file = {self->file.descriptor, self->file.name, note_progress, self};
    vx_file_survive_size_limit();
    return vx_world_export(&file, self->frozen, &self->world, &(vx_world_file_summary){0});
}

static vx_err check_folder(const own_file *file) {
    VX_TRY(vx_file_make_dirs(file->folder));
    if (vx_file_exists(file->path))
        return vx_file_check_replaceable(file->path, VX_WORLD_FILE);
    DIR *folder = opendir(file->folder);
    if (!folder)
        return vx_file_fail("read", FOLDER);
    size_t files = 0;
    for (const struct dirent *entry; files < VX_MAX_EXPORTS && (entry = readdir(folder));)
        files += entry->d_name[0] != '.';
    closedir(folder);
    const bool full = files == VX_MAX_EXPORTS;
    return full
               ? vx_fail(VX_ERR_LIMIT, "the folder " FOLDER " has %d files already", VX_MAX_EXPORTS)
               : VX_OK;
}

static vx_err write_export(vx_world_task *task) {
    writing *self = (writing *)task;
    own_file *file = &self->file;
    if (!file->path)
        return write_open(self);
    VX_TRY(check_folder(file));
    char *temporary;
    file->descriptor = vx_file_open_temporary(file->path, 0600, &temporary);
    vx_err err = file->descriptor < 0 ? vx_file_fail("write", file->name) : write_open(self);
    if (!err)
        err = vx_file_publish(file->descriptor, temporary, file->path);
    if (err && file->descriptor >= 0)
        unlink(temporary);
    free(temporary);
    return err;
}

static void destroy_writing(vx_world_task *task) {
    writing *self = (writing *)task;
    if (self->frozen)
        vx_store_release(self->frozen);
    own_file_free(&self->file);
    free(self);
}

typedef struct exporting {
    vx_world_operation operation;
    uint64_t save_ticket;
    writing *writing;
    vx_pool *pool; /* its own, since the work is so long that it would delay terrain */
} exporting;

static vx_err write_on_own_thread(vx_worlds *worlds, exporting *self) {
    if (!self->pool) {
        vx_store *view = vx_store_of_world(vx_common_store(&worlds->common), self->operation.world);
        const vx_err err = vx_store_freeze(view, &self->writing->frozen);
        vx_store_release(view);
        VX_TRY(err);
        VX_TRY(vx_pool_create(1, &self->pool));
    }
    vx_pool_poll(self->pool);
    const vx_err err = vx_world_task_poll(&self->writing->task, self->pool);
    self->operation.records = self->writing->records;
    return err;
}

static vx_err advance(vx_worlds *worlds, vx_world_operation *operation) {
    exporting *self = (exporting *)operation;
    vx_tape *tape = worlds->common.tape;
    VX_TRY(vx_world_await_save(worlds, &self->save_ticket));
    const vx_err err = vx_tape_replays(tape) ? VX_OK : write_on_own_thread(worlds, self);
    if (vx_tape_observe(tape, VX_VALUE_WORLD_JOB, err == VX_ERR_NOT_LOADED))
        return VX_ERR_NOT_LOADED;
    return exchange(tape, err, &(vx_bytes){0});
}

static void end(vx_worlds *worlds, vx_world_operation *operation, vx_err outcome) {
    exporting *self = (exporting *)operation;
    if (!outcome && !vx_tape_replays(worlds->common.tape))
        vx_log_info("exported the world %s to %s", self->writing->world.name,
                    self->writing->file.name);
    vx_world_task_drop(&self->writing->task, self->pool);
    if (self->pool)
        vx_pool_destroy(self->pool);
}

vx_err vx_world_export_begin(vx_worlds *worlds, const vx_world_entry *from, vx_world_path file,
                             vx_world_operation **operation) {
    static const vx_world_operation_kind kind = {advance, end};
    own_file own;
    if (from->record.stage != VX_WORLD_READY)
        return vx_fail(VX_ERR_NOT_FOUND, "the world %s is gone", from->record.name);
    VX_TRY(vx_world_operations_check_room(worlds));
    VX_TRY(own_file_init(&own, worlds, file));
    exporting *self = VX_NEW(exporting);
    self->operation = (vx_world_operation){&kind, from->record.number, .source = from};
    self->writing = VX_NEW(writing);
    *self->writing = (writing){.task = {.work = write_export, .destroy = destroy_writing},
                               .file = own,
                               .world = from->record};
    vx_world_operation_begin(worlds, *operation = &self->operation);
    return VX_OK;
}
