#include "core/vfs.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <physfs.h>
#include <pthread.h>
#include <pwd.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILE_MODE = 0640 };

typedef struct mount {
    char *source; /* the host's path as PhysicsFS knows it */
    char *point;
} mount;

/* PhysicsFS has one tree for the whole process, so each VFS lives under a root of its own. */
struct vx_vfs {
    atomic_uint references;
    unsigned root;
    char *user_dir;
    VX_ARRAY(mount) mounts;
};

/* Held for reading while a file is open, because PhysicsFS cannot unmount then. */
static pthread_rwlock_t tree_lock = PTHREAD_RWLOCK_INITIALIZER;
static unsigned roots_made, roots_in_use;

static const char *last_cause(void) {
    PHYSFS_ErrorCode code = PHYSFS_getLastErrorCode();
    if (code == PHYSFS_ERR_UNSUPPORTED)
        return "it is neither a folder nor a zip file";
    if (code == PHYSFS_ERR_SYMLINK_FORBIDDEN)
        return "symbolic links are not followed here";
    return PHYSFS_getErrorByCode(code);
}

static char *tree_path(const vx_vfs *vfs, const char *path) {
    return vx_format("%u/%s", vfs->root, path);
}

static vx_err check_path(const char *path) {
    char *parts = vx_format("/%s/", path);
    bool valid = path[0] != '/' && !strpbrk(path, ":\\") && !strstr(parts, "/./") &&
                 !strstr(parts, "/../") && !strstr(path, "//");
    free(parts);
    if (!valid)
        return vx_fail(VX_ERR_INVALID, "\"%s\" is not a plain relative path", path);
    return VX_OK;
}

static vx_err claim_root(unsigned *root) {
    pthread_rwlock_wrlock(&tree_lock);
    /* PhysicsFS insists on a home, which a container's user may lack. Nothing is put there. */
    const char *home = getenv("HOME");
    if (roots_in_use == 0 && !(home && vx_file_is_dir(home)) && !getpwuid(getuid()))
        setenv("HOME", "/", 1);
    bool started = roots_in_use > 0 || PHYSFS_init(NULL);
    roots_in_use += started;
    *root = roots_made++;
    pthread_rwlock_unlock(&tree_lock);
    return started ? VX_OK : vx_fail(VX_ERR_IO, "cannot start PhysicsFS: %s", last_cause());
}

static vx_err mount_dirs(vx_vfs *vfs, const vx_dirs *dirs) {
    if (dirs->user) {
        vfs->user_dir = vx_copy_string(dirs->user);
        VX_TRY(vx_file_make_dirs(dirs->user));
        VX_TRY(vx_vfs_mount(vfs, dirs->user, ""));
    }
    return dirs->data ? vx_vfs_mount(vfs, dirs->data, "") : VX_OK;
}

vx_err vx_vfs_create(const vx_dirs *dirs, vx_vfs **vfs) {
    unsigned root;
    VX_TRY(claim_root(&root));
    vx_vfs *made = VX_NEW(vx_vfs);
    made->references = 1;
    made->root = root;
    vx_err err = mount_dirs(made, dirs);
    if (err)
        vx_vfs_release(made);
    else
        *vfs = made;
    return err;
}

vx_vfs *vx_vfs_retain(vx_vfs *vfs) {
    vfs->references++;
    return vfs;
}

/* All of them if `point` is NULL. */
static void remove_mounts(vx_vfs *vfs, const char *point) {
    for (size_t i = vfs->mounts.count; i-- > 0;) {
        mount *each = &vfs->mounts.items[i];
        if (point && strcmp(each->point, point) != 0)
            continue;
        PHYSFS_unmount(each->source);
        free(each->source);
        free(each->point);
        memmove(each, each + 1, (--vfs->mounts.count - i) * sizeof *each);
    }
}

void vx_vfs_release(vx_vfs *vfs) {
    if (!vfs || --vfs->references > 0)
        return;
    pthread_rwlock_wrlock(&tree_lock);
    remove_mounts(vfs, NULL);
    if (--roots_in_use == 0)
        PHYSFS_deinit();
    pthread_rwlock_unlock(&tree_lock);
    vx_array_free(&vfs->mounts);
    free(vfs->user_dir);
    free(vfs);
}

vx_err vx_vfs_mount(vx_vfs *vfs, const char *host_path, const char *mount_point) {
    VX_TRY(check_path(mount_point));
    char *source = realpath(host_path, NULL);
    if (!source)
        return vx_file_fail("mount", host_path);
    char *point = tree_path(vfs, mount_point);
    pthread_rwlock_wrlock(&tree_lock);
    /* PhysicsFS ignores a path that it has already, so a further mount spells it differently. */
    while (PHYSFS_getMountPoint(source)) {
        char *longer = vx_format("/%s", source);
        free(source);
        source = longer;
    }
    bool mounted = PHYSFS_mount(source, point, true);
    if (mounted)
        vx_array_push(&vfs->mounts, (mount){source, vx_copy_string(mount_point)});
    else
        free(source);
    pthread_rwlock_unlock(&tree_lock);
    free(point);
    return mounted ? VX_OK : vx_fail(VX_ERR_IO, "cannot mount %s: %s", host_path, last_cause());
}

void vx_vfs_unmount(vx_vfs *vfs, const char *mount_point) {
    pthread_rwlock_wrlock(&tree_lock);
    remove_mounts(vfs, mount_point);
    pthread_rwlock_unlock(&tree_lock);
}

bool vx_vfs_exists(const vx_vfs *vfs, const char *path) {
    char *full = tree_path(vfs, path);
    pthread_rwlock_rdlock(&tree_lock);
    bool exists = PHYSFS_exists(full);
    pthread_rwlock_unlock(&tree_lock);
    free(full);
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
static char *host_name(const mount *in, const char *path) {
    size_t size = strlen(in->point);
    if (size && (strncmp(path, in->point, size) != 0 || path[size] != '/'))
        return NULL;
    return vx_format("%s/%s", in->source + strspn(in->source, "/") - 1,
                     size ? path + size + 1 : path);
}

/* Finds the mount to read from. PhysicsFS passes silently over a file that it may not read or
 * follow; here that is an error, or the operator's file would lose to a later one unnoticed. */
static vx_err locate(const vx_vfs *vfs, const char *path, const char *full, char **name) {
    const char *source = PHYSFS_getRealDir(full);
    VX_EACH (each, &vfs->mounts) {
        free(*name);
        *name = host_name(each, path);
        if (!*name)
            continue;
        bool chosen = source && strcmp(source, each->source) == 0;
        bool readable = access(*name, R_OK) == 0;
        if (!readable && errno != ENOENT && errno != ENOTDIR)
            return vx_file_fail("read", *name);
        if (chosen)
            return VX_OK;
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
        return vx_fail(VX_ERR_IO, "cannot read %s: %s", file->name, last_cause());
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
    VX_TRY(check_path(path));
    char *full = tree_path(vfs, path);
    pthread_rwlock_rdlock(&tree_lock);
    vx_err err = locate(vfs, path, full, &file->name);
    if (!err)
        err = read_located(full, max_size, file);
    pthread_rwlock_unlock(&tree_lock);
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
    VX_TRY(check_path(path));
    char *full = tree_path(vfs, path), *name = NULL;
    pthread_rwlock_rdlock(&tree_lock);
    vx_err err = locate(vfs, path, full, &name);
    if (!err)
        err = read_located_part(full, name, offset, out, size);
    pthread_rwlock_unlock(&tree_lock);
    free(name);
    free(full);
    return err;
}

vx_err vx_vfs_write(vx_vfs *vfs, const char *path, vx_bytes content) {
    VX_TRY(check_path(path));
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

vx_err vx_vfs_list(const vx_vfs *vfs, const char *path, vx_vfs_listing *listing) {
    *listing = (vx_vfs_listing){0};
    VX_TRY(check_path(path));
    char *full = tree_path(vfs, path);
    pthread_rwlock_rdlock(&tree_lock);
    char **names = PHYSFS_enumerateFiles(full);
    vx_err err = names ? VX_OK : vx_fail(VX_ERR_IO, "cannot list %s: %s", path, last_cause());
    for (char **name = names; name && *name; name++) {
        char *child = vx_format("%s/%s", full, *name);
        PHYSFS_Stat info;
        if (!check_path(*name) && PHYSFS_stat(child, &info))
            vx_array_push(listing, (vx_vfs_entry){vx_copy_string(*name),
                                                  info.filetype == PHYSFS_FILETYPE_DIRECTORY});
        free(child);
    }
    PHYSFS_freeList(names);
    pthread_rwlock_unlock(&tree_lock);
    free(full);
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
