/* When the last backup without damage was made, by the server or by a tool. The date is in a small
 * file of the user directory, which is overwritten in place so that a full disk takes it too. */
#pragma once

#include "core/pool.h"

#define VX_LAST_BACKUP_FILE "last-backup"

/* Makes the file if it is missing. */
vx_err vx_last_backup_prepare(const char *user_dir);
vx_err vx_last_backup_write(const char *user_dir, int64_t unix_ms);
/* 0 if there has been none. */
int64_t vx_last_backup_read(const char *user_dir);
/* In seconds; false if there has been none. */
bool vx_last_backup_age(int64_t made_ms, int64_t now_ms, int64_t *age_s);

/* Keeps a date in step with the file, which a tool may write while the server runs. */
typedef struct vx_last_backup_watch {
    const char *user_dir;
    vx_pool *pool; /* nobody may poll it once the watch or the date is gone */
    int64_t *unix_ms;
    uint64_t due_ns;
    bool reading;
} vx_last_backup_watch;

/* Has a worker read the file, every few seconds. */
void vx_last_backup_watch_step(vx_last_backup_watch *watch, uint64_t now_ns);
