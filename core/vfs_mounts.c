/* Making filesystems, and what is mounted in them. */
#include "core/vfs.h"
#include "core/vfs_internal.h"

pthread_rwlock_t vx_vfs_lock = PTHREAD_RWLOCK_INITIALIZER;

static vx_err mount_dirs(vx_vfs *vfs, const vx_dirs *dirs) {
    if (dirs->user) {
        vfs->user_dir = vx_copy_string(dirs->user);
        VX_TRY(vx_file_make_dirs(dirs->user));
        VX_TRY(vx_vfs_mount(vfs, dirs->user, ""));
    }
    return dirs->data ? vx_vfs_mount(vfs, dirs->data, "") : VX_OK;
}

vx_err vx_vfs_create(const vx_dirs *dirs, vx_vfs **vfs) {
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
    vx_zip_free(mount->zip);
    free(mount);
}

/* All of them if `point` is NULL. */
static void remove_mounts(vx_vfs *vfs, const char *point) {
    for (size_t i = vfs->mounts.count; i-- > 0;) {
        vx_mount **each = &vfs->mounts.items[i];
        if (point && strcmp((*each)->point, point) != 0)
            continue;
        if (--(*each)->users == 0)
            free_mount(*each);
        memmove((void *)each, (void *)(each + 1), (--vfs->mounts.count - i) * sizeof(vx_mount *));
    }
}

void vx_vfs_release(vx_vfs *vfs) {
    if (!vfs || --vfs->references > 0)
        return;
    pthread_rwlock_wrlock(&vx_vfs_lock);
    remove_mounts(vfs, NULL);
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
    vx_vfs *fork = VX_NEW(vx_vfs);
    fork->references = 1;
    vx_vfs_follow(fork, vfs);
    return fork;
}

/* Takes over `zip`. */
static vx_err add_mount(vx_vfs *vfs, const char *host_path, const char *mount_point, vx_zip *zip) {
    vx_mount *mount = VX_NEW(vx_mount);
    *mount = (vx_mount){.users = 1, .point = vx_copy_string(mount_point), .zip = zip};
    mount->source = realpath(host_path, NULL);
    vx_err err = mount->source ? vx_vfs_check_path(mount_point) : vx_file_fail("mount", host_path);
    if (!err && !zip && !vx_file_is_dir(mount->source))
        err = vx_fail(VX_ERR_IO, "cannot mount %s: it is not a folder", host_path);
    if (err) {
        free_mount(mount);
        return err;
    }
    pthread_rwlock_wrlock(&vx_vfs_lock);
    vx_array_push(&vfs->mounts, mount);
    pthread_rwlock_unlock(&vx_vfs_lock);
    return VX_OK;
}

vx_err vx_vfs_mount(vx_vfs *vfs, const char *host_path, const char *mount_point) {
    return add_mount(vfs, host_path, mount_point, NULL);
}

vx_err vx_vfs_mount_zip(vx_vfs *vfs, const char *host_path, const char *mount_point,
                        const char *landmark) {
    vx_zip *zip;
    VX_TRY(vx_zip_load(host_path, landmark, &zip));
    return add_mount(vfs, host_path, mount_point, zip);
}

void vx_vfs_unmount(vx_vfs *vfs, const char *mount_point) {
    pthread_rwlock_wrlock(&vx_vfs_lock);
    remove_mounts(vfs, mount_point);
    pthread_rwlock_unlock(&vx_vfs_lock);
}
