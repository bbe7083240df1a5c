#include "core/vfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <strings.h>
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

/* ---- Finding a path. The caller holds the lock. ---- */

typedef struct place {
    const vx_mount *mount;
    char *name;                /* for messages */
    char *host;                /* in a folder: the real path */
    const vx_zip_entry *entry; /* in a zip */
} place;

static void free_place(place *found) {
    free(found->name);
    free(found->host);
    *found = (place){0};
}

/* What follows `folder` and its slash. NULL if `path` is neither the folder nor below it. */
static const char *below(const char *folder, const char *path) {
    size_t size = strlen(folder);
    size -= size && folder[size - 1] == '/';
    if (strncmp(path, folder, size) != 0 || (size && path[size] && path[size] != '/'))
        return NULL;
    return path + size + (path[size] == '/');
}

/* Checks one part after another, so that a bad link is told from a missing file. */
static vx_err find_on_host(place *found, const char *rest) {
    found->host = vx_copy_string(found->mount->source);
    for (size_t size; *rest; rest += size + (rest[size] == '/')) {
        size = strcspn(rest, "/");
        char *next = vx_format("%s/%.*s", found->host, (int)size, rest);
        free(found->host);
        found->host = next;
        struct stat info;
        if (lstat(next, &info) != 0)
            return errno == ENOENT || errno == ENOTDIR ? VX_ERR_NOT_FOUND
                                                       : vx_file_fail("read", found->name);
        if (!S_ISLNK(info.st_mode))
            continue;
        found->host = realpath(next, NULL);
        free(next);
        if (!found->host || !below(found->mount->source, found->host))
            return VX_ERR_REFUSED;
    }
    return VX_OK;
}

/* VX_ERR_NOT_FOUND comes without a message. Free the place after a failure too. */
static vx_err find_in(const vx_mount *mount, const char *path, place *found) {
    *found = (place){.mount = mount};
    const char *rest = below(mount->point, path);
    if (!rest)
        return VX_ERR_NOT_FOUND;
    found->name = vx_format("%s/%s", mount->source, rest);
    vx_err err =
        mount->zip ? vx_zip_find(mount->zip, rest, &found->entry) : find_on_host(found, rest);
    if (err == VX_ERR_REFUSED)
        return vx_fail(err, "cannot read %s: a symbolic link must lead to something inside %s",
                       found->name, mount->source);
    return err;
}

/* What cannot be read is an error, or the operator's file would lose to a later one unnoticed. */
static vx_err find(const vx_vfs *vfs, const char *path, place *found) {
    *found = (place){0};
    VX_TRY(vx_vfs_check_path(path));
    VX_EACH (mount, &vfs->mounts) {
        vx_err err = find_in(*mount, path, found);
        if (err != VX_ERR_NOT_FOUND)
            return err;
        free_place(found);
    }
    return vx_fail(VX_ERR_NOT_FOUND, "%s is not in the user directory, the game data or a mod",
                   path);
}

static bool is_folder(const place *found) {
    return found->entry ? !found->entry->data : vx_file_is_dir(found->host);
}

/* ---- Reading ---- */

vx_err vx_vfs_resolve(const vx_vfs *vfs, const char *path, char **real) {
    place found;
    *real = NULL;
    pthread_rwlock_rdlock(&vx_vfs_lock);
    vx_err err = find(vfs, path, &found);
    if (!err) {
        const char *point = found.mount->point;
        char *rest = found.entry ? vx_zip_path(found.entry)
                                 : vx_copy_string(below(found.mount->source, found.host));
        *real = vx_format("%s%s%s", point, *point && *rest ? "/" : "", rest);
        free(rest);
    }
    pthread_rwlock_unlock(&vx_vfs_lock);
    free_place(&found);
    return err;
}

bool vx_vfs_exists(const vx_vfs *vfs, const char *path) {
    char *real;
    vx_err err = vx_vfs_resolve(vfs, path, &real);
    free(real);
    return err != VX_ERR_NOT_FOUND && err != VX_ERR_INVALID;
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

/* Leaves `*descriptor` alone for a file in a zip. Opening does not wait, as it would for a pipe. */
static vx_err open_file(const place *found, int *descriptor) {
    struct stat info;
    if (!found->entry && (*descriptor = open(found->host, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0)
        return vx_file_fail("read", found->name);
    const bool plain =
        found->entry ? !is_folder(found) : fstat(*descriptor, &info) == 0 && S_ISREG(info.st_mode);
    return plain ? VX_OK
                 : vx_fail(VX_ERR_IO, "cannot read %s: it is not a plain file", found->name);
}

static vx_err copy_entry(const place *found, size_t max_size, vx_file *file) {
    const size_t size = found->entry->size;
    max_size = VX_MIN(max_size, VX_ZIP_MAX_FILE_SIZE);
    if (size > max_size)
        return vx_fail(VX_ERR_LIMIT, "%s is larger than the limit of %zu bytes", found->name,
                       max_size);
    *file = (vx_file){vx_copy_string(found->name), vx_copy(found->entry->data, size + 1), size};
    return VX_OK;
}

vx_err vx_vfs_read(const vx_vfs *vfs, const char *path, size_t max_size, vx_file *file) {
    *file = (vx_file){0};
    place found;
    int descriptor = -1;
    pthread_rwlock_rdlock(&vx_vfs_lock);
    vx_err err = find(vfs, path, &found);
    if (!err)
        err = open_file(&found, &descriptor);
    if (!err && found.entry)
        err = copy_entry(&found, max_size, file);
    pthread_rwlock_unlock(&vx_vfs_lock);
    if (!err && descriptor >= 0)
        err = vx_file_read_open(descriptor, found.name, max_size, file);
    if (descriptor >= 0)
        close(descriptor);
    free_place(&found);
    return err;
}

static bool read_part(const place *found, int descriptor, uint64_t offset, void *out, size_t size) {
    if (!found->entry)
        return pread(descriptor, out, size, (off_t)offset) == (ssize_t)size;
    const size_t whole = found->entry->size;
    if (whole > VX_ZIP_MAX_FILE_SIZE || offset > whole || size > whole - offset)
        return false;
    memcpy(out, found->entry->data + offset, size);
    return true;
}

vx_err vx_vfs_read_part(const vx_vfs *vfs, const char *path, uint64_t offset, void *out,
                        size_t size) {
    place found;
    int descriptor = -1;
    pthread_rwlock_rdlock(&vx_vfs_lock);
    vx_err err = find(vfs, path, &found);
    if (!err)
        err = open_file(&found, &descriptor);
    if (!err && !read_part(&found, descriptor, offset, out, size))
        err = vx_fail(VX_ERR_IO, "cannot read %zu bytes at %llu of %s", size,
                      (unsigned long long)offset, found.name);
    pthread_rwlock_unlock(&vx_vfs_lock);
    if (descriptor >= 0)
        close(descriptor);
    free_place(&found);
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

static vx_err list_folder(const place *folder, vx_vfs_listing *listing) {
    if (!folder->entry)
        return vx_vfs_list_host(folder->host, listing);
    VX_EACH (each, &folder->entry->children) {
        char *path = (*each)->is_link ? vx_zip_path(*each) : NULL;
        const vx_zip_entry *target = *each;
        const bool found = !path || vx_zip_find(folder->mount->zip, path, &target) == VX_OK;
        vx_array_push(listing,
                      (vx_vfs_entry){vx_copy_string((*each)->name), found && !target->data});
        free(path);
    }
    return VX_OK;
}

/* Adds the names that are not in `seen` yet. */
static vx_err list_mount(const vx_mount *mount, const char *path, vx_map *seen,
                         vx_vfs_listing *listing) {
    place folder;
    vx_vfs_listing own = {0};
    vx_err err = find_in(mount, path, &folder);
    if (!err && is_folder(&folder))
        err = list_folder(&folder, &own);
    VX_EACH (entry, &own)
        if (!vx_vfs_check_path(entry->name) &&
            !vx_map_put(seen, vx_key_string(entry->name), listing))
            vx_array_push(listing, (vx_vfs_entry){vx_copy_string(entry->name), entry->is_dir});
    vx_vfs_listing_free(&own);
    free_place(&folder);
    return err == VX_ERR_NOT_FOUND ? VX_OK : err;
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

bool vx_vfs_entry_is_zip(const vx_vfs_entry *entry) {
    const char *extension = strrchr(entry->name, '.');
    return !entry->is_dir && extension && strcasecmp(extension, ".zip") == 0;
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
