/* What vfs_mounts.c and vfs.c share. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "core/array.h"
#include "core/error.h"
#include "core/zip.h"

typedef struct vx_mount {
    unsigned users;
    char *source; /* the real path of the folder or zip */
    char *point;
    vx_zip *zip; /* NULL for a folder */
} vx_mount;

struct vx_vfs {
    atomic_uint references;
    char *user_dir;
    VX_ARRAY(vx_mount *) mounts;
};

/* Guards the mounts, which filesystems share. */
extern pthread_rwlock_t vx_vfs_lock;

vx_err vx_vfs_check_path(const char *path);
