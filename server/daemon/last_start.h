/* Where the server of a user directory takes its settings and mods from. The daemon notes its
 * command line, so that a backup or a check while it is stopped finds the same server. */
#pragma once

#include "core/config.h"

#define VX_LAST_START_FILE "last-start"

/* Each path is absolute, or NULL for the default. */
typedef struct vx_last_start {
    bool known; /* false if no start has been noted */
    char *config_path, *mods_dir, *data_dir;
    vx_config *overrides;
    char *restored_path; /* the settings that a restore has written, until the next start */
} vx_last_start;

/* A missing file is no failure. Free it after a failure too. */
vx_err vx_last_start_read(const char *user_dir, vx_last_start *start);
vx_err vx_last_start_write(const char *user_dir, const vx_last_start *start);
void vx_last_start_free(vx_last_start *start);

/* The settings file of the last start; or else the service's, if the directory is one of its own;
 * or else server.conf in the directory. The caller frees it. */
char *vx_last_start_config(const char *user_dir, const vx_last_start *start) VX_ALLOCATES;
/* The file that the installed units name for this user directory, or NULL. The caller frees it. */
char *vx_service_config(const char *user_dir);
