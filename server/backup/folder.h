/* The folder USER/backups, for callers who may name no file. Any thread. */
#pragma once

#include "core/array.h"
#include "core/error.h"

enum { VX_BACKUP_NAME_SIZE = 48 };

typedef struct vx_kept_backup {
    char name[VX_BACKUP_NAME_SIZE];
    int64_t bytes, unix_ms;
} vx_kept_backup;

typedef VX_ARRAY(vx_kept_backup) vx_kept_backups;

/* One with damage always has the same name, so that it takes the place of no good one. */
void vx_backup_folder_name(int64_t unix_ms, bool damaged, char name[VX_BACKUP_NAME_SIZE]);
char *vx_backup_folder_path(const char *user_dir, const char *name) VX_ALLOCATES;
/* Makes the folder, and removes what a crash left unfinished in it. */
vx_err vx_backup_folder_prepare(const char *user_dir);
/* Newest first. Files of other names are left out. */
vx_err vx_backup_folder_list(const char *user_dir, vx_kept_backups *backups);
/* Deletes the oldest good ones, until `keep` are left with `newest` among them. */
vx_err vx_backup_folder_prune(const char *user_dir, const char *newest, size_t keep);
