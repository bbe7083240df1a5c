/* A world's folder: the lock that keeps a second server out, and the marker that tells a lost
 * database from a world that never was. */
#pragma once

#include "world/storage/database.h"

#define VX_LOCK_FILE "server.lock"
#define VX_MARKER_FILE "format"
#define VX_SCRATCH_FOLDER "scratch" /* where a new database is made, under the lock */
/* What a repair did to bans, roles and areas. The advice takes its path. */
#define VX_REVIEW_FILE "review.txt"
#define VX_REVIEW_ADVICE                                                                         \
    "a repair may have lost or changed bans, roles or areas: set right those in %s, and delete " \
    "that file"

/* The world stays locked until `lock`, a file descriptor, is closed or the process ends. */
vx_err vx_folder_open(const vx_store_def *def, int *lock, vx_database **database);

/* The same in parts, for tools. The first makes the folder if it is missing. */
vx_err vx_folder_lock(const char *directory, int *lock);
/* VX_ERR_NOT_FOUND without a marker, and VX_ERR_VERSION for that of a newer release. */
vx_err vx_folder_check_marker(const char *directory);
vx_err vx_folder_write_marker(const char *directory);
