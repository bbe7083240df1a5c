#include "server/backup/last_backup.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/file.h"
#include "core/text.h"

enum { DIGITS = 18, TEXT_SIZE = 32, WATCH_SECONDS = 5 };

static vx_bytes spell(int64_t unix_ms, char text[TEXT_SIZE]) {
    snprintf(text, TEXT_SIZE, "%0*" PRId64 "\n", DIGITS, unix_ms);
    return vx_text_bytes(text);
}

static vx_err create(const char *user_dir, const char *path) {
    VX_TRY(vx_file_create(path, spell(0, (char[TEXT_SIZE]){0}), 0660));
    struct stat owner;
    if (geteuid() == 0 &&
        (stat(user_dir, &owner) != 0 || lchown(path, owner.st_uid, owner.st_gid) != 0))
        return vx_file_fail("change the owner of", path);
    return VX_OK;
}

vx_err vx_last_backup_prepare(const char *user_dir) {
    char *path = vx_format("%s/" VX_LAST_BACKUP_FILE, user_dir);
    const vx_err err = vx_file_exists(path) ? VX_OK : create(user_dir, path);
    free(path);
    return err == VX_ERR_EXISTS ? VX_OK : err;
}

vx_err vx_last_backup_write(const char *user_dir, int64_t unix_ms) {
    VX_TRY(vx_last_backup_prepare(user_dir));
    char *path = vx_format("%s/" VX_LAST_BACKUP_FILE, user_dir);
    const int descriptor = open(path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    const vx_err err =
        descriptor < 0 ? vx_file_fail("write", path)
                       : vx_file_write_open(descriptor, path, spell(unix_ms, (char[TEXT_SIZE]){0}));
    if (descriptor >= 0)
        close(descriptor);
    free(path);
    return err;
}

int64_t vx_last_backup_read(const char *user_dir) {
    char *path = vx_format("%s/" VX_LAST_BACKUP_FILE, user_dir);
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    free(path);
    if (descriptor < 0)
        return 0;
    char text[DIGITS + 1] = "";
    int64_t made_ms = 0;
    const bool known =
        read(descriptor, text, DIGITS) == DIGITS && !vx_parse_int(text, 1, INT64_MAX, &made_ms);
    close(descriptor);
    return known ? made_ms : 0;
}

bool vx_last_backup_age(int64_t made_ms, int64_t now_ms, int64_t *age_s) {
    /* A date from a clock that ran ahead must not pass for a fresh backup until it is reached. */
    const int64_t tolerance_ms = 3600 * 1000;
    *age_s = VX_MAX(now_ms - made_ms, 0) / 1000;
    return made_ms && made_ms - now_ms < tolerance_ms;
}

typedef struct reading {
    vx_task task;
    vx_last_backup_watch *watch;
    char *user_dir;
    int64_t before_ms, found_ms;
} reading;

static void run_reading(vx_task *task) {
    reading *self = (reading *)task;
    self->found_ms = vx_last_backup_read(self->user_dir);
}

static void finish_reading(vx_task *task) {
    const reading *self = (reading *)task;
    self->watch->reading = false;
    if (*self->watch->unix_ms == self->before_ms) /* or the server has made one meanwhile */
        *self->watch->unix_ms = self->found_ms;
}

static void release_reading(vx_task *task) {
    free(((reading *)task)->user_dir);
    free(task);
}

void vx_last_backup_watch_step(vx_last_backup_watch *watch, uint64_t now_ns) {
    if (watch->reading || now_ns < watch->due_ns)
        return;
    watch->due_ns = now_ns + WATCH_SECONDS * UINT64_C(1000000000);
    reading *job = VX_NEW(reading);
    *job = (reading){.task = {.run = run_reading,
                              .finish = finish_reading,
                              .release = release_reading,
                              .incidental = true},
                     .watch = watch,
                     .user_dir = vx_copy_string(watch->user_dir),
                     .before_ms = *watch->unix_ms};
    watch->reading = vx_pool_submit(watch->pool, &job->task) == VX_OK;
    if (!watch->reading)
        release_reading(&job->task);
}
