#include "core/vfs.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <physfs.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/map.h"
#include "core/vfs_internal.h"

enum { FILE_MODE = 0640 };

vx_err vx_vfs_check_path(const char *path) {
    char *parts = vx_format("/%s/", path);
    bool valid = path[0] != '/' && !strpbrk(path, ":\\") && !strstr(parts, "/./") &&
                 !strstr(parts, "/../") && !strstr(path, "//");
    free(parts);
    if (!valid)
        return vx_fail(VX_ERR_INVALID, "\"%s\" is not a plain relative path", path);
    return VX_OK;
}

static bool mount_has(const vx_mount *mount, const char *path) {
    char *full = vx_mount_tree_path(mount, path);
    bool exists = PHYSFS_exists(full);
    free(full);
    return exists;
}

bool vx_vfs_exists(const vx_vfs *vfs, const char *path) {
    bool exists = false;
    pthread_rwlock_rdlock(&vx_vfs_lock);
    VX_EACH (mount, &vfs->mounts)
        exists = exists || mount_has(*mount, path);
    pthread_rwlock_unlock(&vx_vfs_lock);
    return exists;
}

bool vx_vfs_in_user_dir(const vx_vfs *vfs, const char *path) {
    if (!vfs->user_dir)
        return false;
    char *host = vx_format("%s/%s", vfs->user_dir, path);
    struct stat info;
    bool found = lstat(host, &info) == 0;
    free(host);
    return found;
}

/* Where `path` would be on the host, or NULL if the mount does not cover it. */
static char *host_name(const vx_mount *in, const char *path) {
    const char *rest = vx_mount_rest(in, path);
    if (!rest)
        return NULL;
    return vx_format("%s%s%s%s", in->source + strspn(in->source, "/") - 1, in->inner,
                     in->point[0] ? "" : "/", rest);
}

/* Finds the mount to read from. PhysicsFS passes silently over a file that it may not read or
 * follow; here that is an error, or the operator's file would lose to a later one unnoticed. */
static vx_err locate(const vx_vfs *vfs, const char *path, char **full, char **name) {
    VX_EACH (each, &vfs->mounts) {
        free(*name);
        *name = host_name(*each, path);
        if (!*name)
            continue;
        bool on_host = !(*each)->in_memory, readable = on_host && access(*name, R_OK) == 0;
        if (on_host && !readable && errno != ENOENT && errno != ENOTDIR)
            return vx_file_fail("read", *name);
        if (mount_has(*each, path)) {
            *full = vx_mount_tree_path(*each, path);
            return VX_OK;
        }
        if (readable)
            return vx_fail(VX_ERR_IO, "cannot read %s: symbolic links are not followed here",
                           *name);
    }
    return vx_fail(VX_ERR_NOT_FOUND, "%s is not in the user directory, the game data or a mod",
                   path);
}

static vx_err read_located(const char *full, size_t max_size, vx_file *file) {
    PHYSFS_Stat info;
    if (!PHYSFS_stat(full, &info) || info.filetype != PHYSFS_FILETYPE_REGULAR)
        return vx_fail(VX_ERR_IO, "cannot read %s: it is not a plain file", file->name);
    PHYSFS_File *handle = PHYSFS_openRead(full);
    if (!handle)
        return vx_fail(VX_ERR_IO, "cannot read %s: %s", file->name, vx_vfs_last_cause());
    vx_err err = VX_OK;
    PHYSFS_sint64 size = PHYSFS_fileLength(handle);
    if (size < 0 || (uint64_t)size > max_size) {
        err =
            vx_fail(VX_ERR_LIMIT, "%s is larger than the limit of %zu bytes", file->name, max_size);
    } else {
        file->size = (size_t)size;
        file->data = vx_alloc(file->size + 1, 1);
        if (PHYSFS_readBytes(handle, file->data, file->size) != size)
            err = vx_fail(VX_ERR_IO, "cannot read %s: it is damaged or ends early", file->name);
    }
    PHYSFS_close(handle);
    return err;
}

vx_err vx_vfs_read(const vx_vfs *vfs, const char *path, size_t max_size, vx_file *file) {
    *file = (vx_file){0};
    VX_TRY(vx_vfs_check_path(path));
    char *full = NULL;
    pthread_rwlock_rdlock(&vx_vfs_lock);
    vx_err err = locate(vfs, path, &full, &file->name);
    if (!err)
        err = read_located(full, max_size, file);
    pthread_rwlock_unlock(&vx_vfs_lock);
    free(full);
    if (err)
        vx_file_free(file);
    return err;
}

static vx_err read_located_part(const char *full, const char *name, uint64_t offset, void *out,
                                size_t size) {
    PHYSFS_File *handle = PHYSFS_openRead(full);
    bool whole = handle && PHYSFS_seek(handle, offset) &&
                 PHYSFS_readBytes(handle, out, size) == (PHYSFS_sint64)size;
    if (handle)
        PHYSFS_close(handle);
    return whole ? VX_OK
                 : vx_fail(VX_ERR_IO, "cannot read %zu bytes at %llu of %s", size,
                           (unsigned long long)offset, name);
}

vx_err vx_vfs_read_part(const vx_vfs *vfs, const char *path, uint64_t offset, void *out,
                        size_t size) {
    VX_TRY(vx_vfs_check_path(path));
    char *full = NULL, *name = NULL;
    pthread_rwlock_rdlock(&vx_vfs_lock);
    vx_err err = locate(vfs, path, &full, &name);
    if (!err)
        err = read_located_part(full, name, offset, out, size);
    pthread_rwlock_unlock(&vx_vfs_lock);
    free(name);
    free(full);
    return err;
}

vx_err vx_vfs_write(vx_vfs *vfs, const char *path, vx_bytes content) {
    VX_TRY(vx_vfs_check_path(path));
    if (!vfs->user_dir)
        return vx_fail(VX_ERR_REFUSED, "cannot write %s: there is no user directory", path);
    char *host = vx_format("%s/%s", vfs->user_dir, path);
    char *parent = vx_copy_string(host);
    vx_err err = vx_file_make_dirs(dirname(parent));
    if (!err)
        err = vx_file_write(host, content, FILE_MODE);
    free(parent);
    free(host);
    return err;
}

static int compare_entries(const void *a, const void *b) {
    return strcmp(((const vx_vfs_entry *)a)->name, ((const vx_vfs_entry *)b)->name);
}

static void sort_listing(vx_vfs_listing *listing) {
    if (listing->count > 1)
        qsort(listing->items, listing->count, sizeof(vx_vfs_entry), compare_entries);
}

/* Adds the names that are not in `seen` yet. */
static vx_err list_mount(const vx_mount *mount, const char *path, vx_map *seen,
                         vx_vfs_listing *listing) {
    char *full = vx_mount_tree_path(mount, path);
    char **names = PHYSFS_enumerateFiles(full);
    vx_err err =
        names ? VX_OK : vx_fail(VX_ERR_IO, "cannot list %s: %s", path, vx_vfs_last_cause());
    for (char **name = names; name && *name; name++) {
        char *child = vx_format("%s/%s", full, *name);
        PHYSFS_Stat info;
        if (!vx_vfs_check_path(*name) && PHYSFS_stat(child, &info) &&
            !vx_map_put(seen, vx_key_string(*name), listing))
            vx_array_push(listing, (vx_vfs_entry){vx_copy_string(*name),
                                                  info.filetype == PHYSFS_FILETYPE_DIRECTORY});
        free(child);
    }
    PHYSFS_freeList(names);
    free(full);
    return err;
}

vx_err vx_vfs_list(const vx_vfs *vfs, const char *path, vx_vfs_listing *listing) {
    *listing = (vx_vfs_listing){0};
    VX_TRY(vx_vfs_check_path(path));
    vx_map seen = {0};
    vx_err err = VX_OK;
    pthread_rwlock_rdlock(&vx_vfs_lock);
    for (size_t i = 0; !err && i < vfs->mounts.count; i++)
        err = list_mount(vfs->mounts.items[i], path, &seen, listing);
    pthread_rwlock_unlock(&vx_vfs_lock);
    vx_map_free(&seen);
    sort_listing(listing);
    return err;
}

void vx_vfs_listing_free(vx_vfs_listing *listing) {
    VX_EACH (entry, listing)
        free(entry->name);
    vx_array_free(listing);
}

vx_err vx_vfs_read_host(const char *host_path, size_t max_size, vx_file *file) {
    return vx_file_read(host_path, max_size, file);
}

vx_err vx_vfs_list_host(const char *host_path, vx_vfs_listing *listing) {
    *listing = (vx_vfs_listing){0};
    DIR *dir = opendir(host_path);
    if (!dir)
        return errno == ENOENT ? VX_OK : vx_file_fail("list", host_path);
    for (const struct dirent *entry; (entry = readdir(dir));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        char *child = vx_format("%s/%s", host_path, entry->d_name);
        vx_array_push(listing,
                      (vx_vfs_entry){vx_copy_string(entry->d_name), vx_file_is_dir(child)});
        free(child);
    }
    closedir(dir);
    sort_listing(listing);
    return VX_OK;
}
