/* When the last backup without damage was made, by the server or by a tool. The date is in a small
 * file of the user directory, which is overwritten in place so that a full disk takes it too. */
#pragma once

#include "core/memory.h"

#define VX_LAST_BACKUP_FILE "last-backup"

/* Makes the file if it is missing. */
vx_err vx_last_backup_prepare(const char *user_dir);
vx_err vx_last_backup_write(const char *user_dir, int64_t unix_ms);
/* In seconds; false if there has been none. */
bool vx_last_backup_age(const char *user_dir, int64_t now_ms, int64_t *age_s);
