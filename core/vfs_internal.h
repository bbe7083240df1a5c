/* What vfs_mounts.c and vfs.c share. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "core/vfs.h"

/* PhysicsFS has one tree for the whole process. Each mount lives under a root of its own there, so
 * that several filesystems can share it. */
typedef struct vx_mount {
    unsigned users, root;
    char *source; /* the host's path as PhysicsFS knows it */
    char *point;
    char *inner; /* the folder of a zip that shows at `point`, after a slash; or empty */
    bool in_memory;
} vx_mount;

struct vx_vfs {
    atomic_uint references;
    char *user_dir;
    VX_ARRAY(vx_mount *) mounts;
};

/* Guards all mounts. Held for reading while a file is open, because PhysicsFS cannot unmount then.
 */
extern pthread_rwlock_t vx_vfs_lock;

const char *vx_vfs_last_cause(void);
vx_err vx_vfs_check_path(const char *path);
/* What follows the mount point, from its slash on. NULL if the mount does not cover `path`. */
const char *vx_mount_rest(const vx_mount *mount, const char *path);
/* What PhysicsFS calls `path` in this mount. The caller frees it. */
char *vx_mount_tree_path(const vx_mount *mount, const char *path);
/* Mounts an archive in PhysicsFS, and takes over `file` even if that fails. */
bool vx_mount_memory(vx_file *file, const char *name, const char *tree_point);
