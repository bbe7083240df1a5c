/* Making filesystems, and what is mounted in them. */
#include <physfs.h>
#include <pwd.h>
#include <unistd.h>

#include "core/vfs_internal.h"

pthread_rwlock_t vx_vfs_lock = PTHREAD_RWLOCK_INITIALIZER;
static unsigned roots_made, filesystems;

const char *vx_vfs_last_cause(void) {
    PHYSFS_ErrorCode code = PHYSFS_getLastErrorCode();
    if (code == PHYSFS_ERR_UNSUPPORTED)
        return "it is neither a folder nor a zip file";
    if (code == PHYSFS_ERR_SYMLINK_FORBIDDEN)
        return "symbolic links are not followed here";
    return PHYSFS_getErrorByCode(code);
}

const char *vx_mount_rest(const vx_mount *mount, const char *path) {
    size_t size = strlen(mount->point);
    bool covered = strncmp(path, mount->point, size) == 0 && (!path[size] || path[size] == '/');
    return covered || !size ? path + size : NULL;
}

char *vx_mount_tree_path(const vx_mount *mount, const char *path) {
    const char *rest = vx_mount_rest(mount, path);
    return rest ? vx_format("%u/%s%s%s", mount->root, mount->point, mount->inner, rest)
                : vx_format("%u/%s", mount->root, path);
}

static vx_err start_physfs(void) {
    pthread_rwlock_wrlock(&vx_vfs_lock);
    /* PhysicsFS insists on a home, which a container's user may lack. Nothing is put there. */
    const char *home = getenv("HOME");
    if (filesystems == 0 && !(home && vx_file_is_dir(home)) && !getpwuid(getuid()))
        setenv("HOME", "/", 1);
    bool started = filesystems > 0 || PHYSFS_init(NULL);
    filesystems += started;
    pthread_rwlock_unlock(&vx_vfs_lock);
    return started ? VX_OK : vx_fail(VX_ERR_IO, "cannot start PhysicsFS: %s", vx_vfs_last_cause());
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
    VX_TRY(start_physfs());
    vx_vfs *made = VX_NEW(vx_vfs);
    made->references = 1;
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

static void free_mount(vx_mount *mount) {
    free(mount->source);
    free(mount->point);
    free(mount->inner);
    free(mount);
}

/* All of them if `point` is NULL. */
static void remove_mounts(vx_vfs *vfs, const char *point) {
    for (size_t i = vfs->mounts.count; i-- > 0;) {
        vx_mount **each = &vfs->mounts.items[i];
        if (point && strcmp((*each)->point, point) != 0)
            continue;
        if (--(*each)->users == 0) {
            PHYSFS_unmount((*each)->source);
            free_mount(*each);
        }
        memmove((void *)each, (void *)(each + 1), (--vfs->mounts.count - i) * sizeof(vx_mount *));
    }
}

void vx_vfs_release(vx_vfs *vfs) {
    if (!vfs || --vfs->references > 0)
        return;
    pthread_rwlock_wrlock(&vx_vfs_lock);
    remove_mounts(vfs, NULL);
    if (--filesystems == 0)
        PHYSFS_deinit();
    pthread_rwlock_unlock(&vx_vfs_lock);
    vx_array_free(&vfs->mounts);
    free(vfs->user_dir);
    free(vfs);
}

void vx_vfs_follow(vx_vfs *vfs, const vx_vfs *model) {
    pthread_rwlock_wrlock(&vx_vfs_lock);
    remove_mounts(vfs, NULL);
    VX_EACH (mount, &model->mounts) {
        (*mount)->users++;
        vx_array_push(&vfs->mounts, *mount);
    }
    pthread_rwlock_unlock(&vx_vfs_lock);
}

vx_vfs *vx_vfs_fork(const vx_vfs *vfs) {
    VX_ASSERT(start_physfs() == VX_OK); /* it runs already */
    vx_vfs *fork = VX_NEW(vx_vfs);
    fork->references = 1;
    vx_vfs_follow(fork, vfs);
    return fork;
}

static bool has_file(const vx_mount *mount, const char *folder, const char *name) {
    char *path =
        vx_format("%u/%s/%s%s%s", mount->root, mount->point, folder, *folder ? "/" : "", name);
    bool found = PHYSFS_exists(path);
    free(path);
    return found;
}

static void enter_folder_with(vx_mount *mount, const char *landmark) {
    if (has_file(mount, "", landmark))
        return;
    char *top = vx_mount_tree_path(mount, mount->point), **names = PHYSFS_enumerateFiles(top);
    const char *found = NULL;
    size_t count = 0;
    for (char **name = names; name && *name; name++)
        if (!vx_vfs_check_path(*name) && has_file(mount, *name, landmark)) {
            found = *name;
            count++;
        }
    if (count == 1) {
        free(mount->inner);
        mount->inner = vx_format("/%s", found);
    }
    PHYSFS_freeList((void *)names);
    free(top);
}

/* With `zip`, which it may empty, nothing is read from `host_path`. */
static vx_err add_mount(vx_vfs *vfs, const char *host_path, const char *mount_point, vx_file *zip,
                        const char *landmark) {
    VX_TRY(vx_vfs_check_path(mount_point));
    char *source = realpath(host_path, NULL);
    if (!source)
        return vx_file_fail("mount", host_path);
    pthread_rwlock_wrlock(&vx_vfs_lock);
    /* PhysicsFS ignores a path that it has already, so a further mount spells it differently. */
    while (PHYSFS_getMountPoint(source)) {
        char *longer = vx_format("/%s", source);
        free(source);
        source = longer;
    }
    vx_mount *mount = VX_NEW(vx_mount);
    *mount =
        (vx_mount){1, roots_made++, source, vx_copy_string(mount_point), vx_copy_string(""), zip};
    char *point = vx_mount_tree_path(mount, mount_point);
    bool mounted = zip ? vx_mount_memory(zip, source, point) : PHYSFS_mount(source, point, true);
    if (mounted && zip)
        enter_folder_with(mount, landmark);
    if (mounted)
        vx_array_push(&vfs->mounts, mount);
    else
        free_mount(mount);
    pthread_rwlock_unlock(&vx_vfs_lock);
    free(point);
    return mounted ? VX_OK
                   : vx_fail(VX_ERR_IO, "cannot mount %s: %s", host_path, vx_vfs_last_cause());
}

vx_err vx_vfs_mount(vx_vfs *vfs, const char *host_path, const char *mount_point) {
    return add_mount(vfs, host_path, mount_point, NULL, NULL);
}

vx_err vx_vfs_mount_zip(vx_vfs *vfs, const char *host_path, const char *mount_point,
                        const char *landmark) {
    vx_file zip;
    VX_TRY(vx_file_read(host_path, VX_VFS_MAX_ZIP_SIZE, &zip));
    vx_err err = add_mount(vfs, host_path, mount_point, &zip, landmark);
    vx_file_free(&zip);
    return err;
}

void vx_vfs_unmount(vx_vfs *vfs, const char *mount_point) {
    pthread_rwlock_wrlock(&vx_vfs_lock);
    remove_mounts(vfs, mount_point);
    pthread_rwlock_unlock(&vx_vfs_lock);
}
