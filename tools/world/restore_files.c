/* Each mod, level and module is replaced whole, and only if it differs. Nothing is deleted, and
 * nothing is written through a symbolic link. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "restore.h"
#include "server/backup/files.h"

static bool exists(const char *path) {
    return lstat(path, &(struct stat){0}) == 0;
}

static bool is_real_folder(const char *path) {
    struct stat info;
    return lstat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

static bool trees_equal(const char *one, const char *other) {
    vx_backup_entries left = {0}, right = {0};
    bool equal = !vx_backup_files_add(one, "", &left) && !vx_backup_files_add(other, "", &right) &&
                 left.count == right.count;
    for (size_t i = 0; equal && i < left.count; i++)
        equal = strcmp(left.items[i].name, right.items[i].name) == 0 &&
                vx_backup_files_equal(left.items[i].path, right.items[i].path);
    vx_backup_files_free(&left);
    vx_backup_files_free(&right);
    return equal;
}

static vx_err copy_leaf(const char *from, const char *to, const struct stat *info) {
    if (S_ISLNK(info->st_mode)) {
        char target[4096] = "";
        return readlink(from, target, sizeof target - 1) >= 0 && symlink(target, to) == 0
                   ? VX_OK
                   : vx_file_fail("write", to);
    }
    if (!S_ISREG(info->st_mode))
        return vx_fail(VX_ERR_INVALID, "cannot move %s to another disk", from);
    vx_file file;
    VX_TRY(vx_file_read(from, SIZE_MAX / 2, &file));
    const vx_err err = vx_file_create(to, vx_file_bytes(&file), info->st_mode & 0777);
    vx_file_free(&file);
    return err;
}

/* Without `to`, it only gives the tree to the owner of the user directory. */
// NOLINTNEXTLINE(misc-no-recursion): a path's length limits the depth
static vx_err copy_and_hand_over(const vx_rewrite *rewrite, const char *from, const char *to) {
    struct stat info;
    if (lstat(from, &info) != 0)
        return vx_file_fail("read", from);
    if (to)
        VX_TRY(S_ISDIR(info.st_mode) ? vx_file_make_dirs(to) : copy_leaf(from, to, &info));
    VX_TRY(vx_rewrite_hand_over(rewrite, to ? to : from, ""));
    vx_vfs_listing listing = {0};
    vx_err err = S_ISDIR(info.st_mode) ? vx_vfs_list_host(from, &listing) : VX_OK;
    for (size_t i = 0; i < listing.count && !err; i++) {
        char *inner_from = vx_format("%s/%s", from, listing.items[i].name);
        char *inner_to = to ? vx_format("%s/%s", to, listing.items[i].name) : NULL;
        err = copy_and_hand_over(rewrite, inner_from, inner_to);
        free(inner_from);
        free(inner_to);
    }
    vx_vfs_listing_free(&listing);
    return err;
}

/* The world may have a disk of its own. */
static vx_err move(const vx_rewrite *rewrite, const char *from, const char *to) {
    if (rename(from, to) == 0)
        return VX_OK;
    if (errno != EXDEV)
        return vx_file_fail("move", from);
    VX_TRY(copy_and_hand_over(rewrite, from, to));
    vx_file_remove_tree(from);
    return VX_OK;
}

static vx_err make_folder(const vx_rewrite *rewrite, const char *parent, const char *name) {
    char *path = vx_format("%s/%s", parent, name);
    vx_err err = VX_OK;
    if (!exists(path)) {
        err = vx_file_make_dirs(path);
        if (!err)
            err = vx_rewrite_hand_over(rewrite, path, "");
    }
    free(path);
    return err;
}

/* `name` is below the user directory, and `folder` is its first part or NULL. */
static vx_err set_aside(vx_rewrite *rewrite, const char *folder, const char *name) {
    VX_TRY(vx_rewrite_make_kept_folder(rewrite));
    if (folder)
        VX_TRY(make_folder(rewrite, rewrite->kept, folder));
    char *from = vx_format("%s/%s", rewrite->tool->user_dir, name);
    char *to = vx_format("%s/%s", rewrite->kept, name);
    const vx_err err = move(rewrite, from, to);
    free(from);
    free(to);
    if (!err)
        vx_tool_say(rewrite->tool, "%s is not as in the backup, and is set aside", name);
    return err;
}

/* Makes one entry of a folder what it is in the backup, where it may be absent. */
static vx_err restore_entry(vx_rewrite *rewrite, const char *folder, const char *entry) {
    char *name = vx_format("%s/%s", folder, entry);
    char *unpacked = vx_format("%s/%s", rewrite->scratch_user_dir, name);
    char *path = vx_format("%s/%s", rewrite->tool->user_dir, name);
    vx_err err = VX_OK;
    if (!trees_equal(unpacked, path)) {
        if (exists(path))
            err = set_aside(rewrite, folder, name);
        if (!err && exists(unpacked))
            err = move(rewrite, unpacked, path);
    }
    free(name);
    free(unpacked);
    free(path);
    return err;
}

static bool has_entry(const vx_vfs_listing *listing, const char *name) {
    VX_EACH (entry, listing)
        if (strcmp(entry->name, name) == 0)
            return true;
    return false;
}

/* A further mod would make another server. A further level or module does not. */
static vx_err restore_entries(vx_rewrite *rewrite, const char *folder, const char *unpacked,
                              const char *path) {
    const bool exact = strcmp(folder, "mods") == 0 || strcmp(folder, "game") == 0;
    vx_vfs_listing wanted, present = {0};
    vx_err err = vx_vfs_list_host(unpacked, &wanted);
    if (!err && exact)
        err = vx_vfs_list_host(path, &present);
    VX_EACH (entry, &present)
        if (!err && vx_backup_files_is_mod(entry) && !has_entry(&wanted, entry->name))
            err = restore_entry(rewrite, folder, entry->name);
    if (!err && wanted.count > 0)
        err = make_folder(rewrite, rewrite->tool->user_dir, folder);
    VX_EACH (entry, &wanted)
        if (!err)
            err = restore_entry(rewrite, folder, entry->name);
    vx_vfs_listing_free(&wanted);
    vx_vfs_listing_free(&present);
    return err;
}

static vx_err restore_folder(vx_rewrite *rewrite, const char *folder) {
    char *unpacked = vx_format("%s/%s", rewrite->scratch_user_dir, folder);
    char *path = vx_format("%s/%s", rewrite->tool->user_dir, folder);
    vx_err err = exists(unpacked) ? copy_and_hand_over(rewrite, unpacked, NULL) : VX_OK;
    const bool is_link = exists(path) && !is_real_folder(path);
    if (!err && !(is_link && trees_equal(unpacked, path))) {
        if (is_link)
            err = set_aside(rewrite, NULL, folder);
        if (!err)
            err = restore_entries(rewrite, folder, unpacked, path);
    }
    free(unpacked);
    free(path);
    return err;
}

static vx_err sync_disk(const char *folder) {
    const int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const vx_err err =
        descriptor >= 0 && syncfs(descriptor) == 0 ? VX_OK : vx_file_fail("sync", folder);
    if (descriptor >= 0)
        close(descriptor);
    return err;
}

vx_err vx_restore_files(vx_rewrite *rewrite) {
    static const char *const folders[] = {VX_BACKUP_FOLDERS};
    VX_TRY(sync_disk(rewrite->scratch_user_dir));
    for (size_t i = 0; i < VX_COUNT(folders); i++)
        VX_TRY(restore_folder(rewrite, folders[i]));
    return sync_disk(rewrite->tool->user_dir);
}
