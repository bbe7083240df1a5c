/* The virtual filesystem. The user directory and then game data are at the root; mods are mounted
 * after them, at game/NAMESPACE. The first match wins, and only the user directory is writable.
 * Paths are relative, with / between their parts and no . or .. part. A symbolic link is followed
 * if it stays inside its mount; any other is VX_ERR_REFUSED when it is used. Any thread may read,
 * and a process may have several. */
#pragma once

#include "core/array.h"
#include "core/dirs.h"
#include "core/file.h"

typedef struct vx_vfs vx_vfs;

typedef struct vx_vfs_entry {
    char *name;
    bool is_dir;
} vx_vfs_entry;

/* Sorted by name, bytewise. */
typedef VX_ARRAY(vx_vfs_entry) vx_vfs_listing;

/* Makes the user directory if it is missing. Without dirs->user nothing is writable, and without
 * dirs->data there is no game data. The caller holds the first reference. */
vx_err vx_vfs_create(const vx_dirs *dirs, vx_vfs **vfs);
/* A task that reads holds a reference of its own. The last release unmounts all, in reverse. */
vx_vfs *vx_vfs_retain(vx_vfs *vfs);
void vx_vfs_release(vx_vfs *vfs);

/* Another filesystem with the same mounts, of which none is writable. From then on each has its
 * own. */
vx_vfs *vx_vfs_fork(const vx_vfs *vfs);
/* Gives `vfs` the mounts of `model` in place of its own. Readers see all the old or all the new. */
void vx_vfs_follow(vx_vfs *vfs, const vx_vfs *model);

/* Adds a host folder, to be searched last, at such as "game/mymod". */
vx_err vx_vfs_mount(vx_vfs *vfs, const char *host_path, const char *mount_point);
/* Likewise a zip, which it checks and keeps in memory, so that replacing the file disturbs no
 * reader. If the file `landmark` is not at the top but in exactly one folder there, that folder is
 * mounted. */
vx_err vx_vfs_mount_zip(vx_vfs *vfs, const char *host_path, const char *mount_point,
                        const char *landmark);
/* Undoes the mounts at `mount_point`. */
void vx_vfs_unmount(vx_vfs *vfs, const char *mount_point);

/* Also if it cannot be read, so that the failure is met and named. */
bool vx_vfs_exists(const vx_vfs *vfs, const char *path);
/* The path of the same file without symbolic links. The caller frees it. */
vx_err vx_vfs_resolve(const vx_vfs *vfs, const char *path, char **real);
/* Whether the user directory has anything of that name, readable or not. */
bool vx_vfs_in_user_dir(const vx_vfs *vfs, const char *path);
/* VX_ERR_NOT_FOUND if it is missing, VX_ERR_LIMIT if it is over `max_size`. */
vx_err vx_vfs_read(const vx_vfs *vfs, const char *path, size_t max_size, vx_file *file);
/* Exactly `size` bytes from `offset` on. */
vx_err vx_vfs_read_part(const vx_vfs *vfs, const char *path, uint64_t offset, void *out,
                        size_t size);
/* Atomically, into the user directory, making the folders on the way. */
vx_err vx_vfs_write(vx_vfs *vfs, const char *path, vx_bytes content);
/* What all mounts have in the folder. A missing folder is empty. */
vx_err vx_vfs_list(const vx_vfs *vfs, const char *path, vx_vfs_listing *listing);
void vx_vfs_listing_free(vx_vfs_listing *listing);
/* Whether it is a file whose name ends in .zip, in any letter case. */
bool vx_vfs_entry_is_zip(const vx_vfs_entry *entry);

enum { VX_VFS_MAX_WALK_DEPTH = 8 };
/* `name` is the path below the folder, without its extension. A failure ends the walk. */
typedef vx_err vx_vfs_visitor(void *user, const char *path, const char *name);
/* Visits the files in and below the folder that have the extension, such as ".json", in any letter
 * case. It leaves out names that start with a dot. */
vx_err vx_vfs_walk(const vx_vfs *vfs, const char *folder, const char *extension,
                   vx_vfs_visitor *visit, void *user);

/* For what the operator names outside the mounts: a config file, the mods directory. These follow
 * symbolic links. */
vx_err vx_vfs_read_host(const char *host_path, size_t max_size, vx_file *file);
vx_err vx_vfs_list_host(const char *host_path, vx_vfs_listing *listing);
