/* Makes a whole backup, for the running server and for voxel-world. Any thread. */
#pragma once

#include <jansson.h>

#include "core/config.h"
#include "world/storage/backup.h"

typedef struct vx_backup_source {
    vx_dirs dirs;
    vx_config *config; /* the settings in force */
    char *config_path; /* may be NULL */
} vx_backup_source;

vx_backup_source vx_backup_source_copy(const vx_dirs *dirs, const vx_config *config,
                                       const char *config_path);
void vx_backup_source_free(vx_backup_source *source);

/* Writes it, and closes the snapshot. VX_ERR_CORRUPT means a damaged database. */
vx_err vx_backup_make(const vx_backup_source *source, vx_snapshot *snapshot,
                      const vx_backup_file *file, int64_t unix_ms, vx_backup_summary *summary);
/* Syncs what was just written, and verifies it from the disk. */
vx_err vx_backup_read_back(const vx_backup_file *file, vx_backup_summary *summary);

/* The reply: a sentence, which the caller frees, and the same as JSON. */
char *vx_backup_sentence(const char *name, const vx_backup_summary *summary) VX_ALLOCATES;
json_t *vx_backup_json(const char *name, const vx_backup_summary *summary);
