#include "server/backup/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "core/file.h"
#include "core/text.h"

#define DAMAGED "server-damaged.backup"
#define GOOD_PATTERN "server-[0-9]*T[0-9]*Z.backup"

void vx_backup_folder_name(int64_t unix_ms, bool damaged, char name[VX_BACKUP_NAME_SIZE]) {
    const time_t seconds = unix_ms / 1000;
    struct tm utc;
    if (damaged)
        vx_text_copy(name, VX_BACKUP_NAME_SIZE, DAMAGED);
    else
        strftime(name, VX_BACKUP_NAME_SIZE, "server-%Y%m%dT%H%M%SZ.backup",
                 gmtime_r(&seconds, &utc));
}

char *vx_backup_folder_path(const char *user_dir, const char *name) {
    return vx_format("%s/backups/%s", user_dir, name);
}

/* A missing folder yields NULL. */
static vx_err open_folder(const char *user_dir, DIR **folder) {
    char *path = vx_backup_folder_path(user_dir, "");
    *folder = opendir(path);
    const vx_err err = *folder || errno == ENOENT ? VX_OK : vx_file_fail("read", path);
    free(path);
    return err;
}

vx_err vx_backup_folder_prepare(const char *user_dir) {
    char *path = vx_backup_folder_path(user_dir, "");
    const vx_err err =
        mkdir(path, 0700) == 0 || errno == EEXIST ? VX_OK : vx_file_fail("create", path);
    free(path);
    VX_TRY(err);
    DIR *folder;
    VX_TRY(open_folder(user_dir, &folder));
    if (!folder)
        return VX_OK;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (fnmatch("server-" VX_TEMPORARY_PATTERN, entry->d_name, 0) == 0)
            unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
    return VX_OK;
}

static int newest_first(const void *left, const void *right) {
    const vx_kept_backup *one = left, *other = right;
    if (one->unix_ms != other->unix_ms)
        return one->unix_ms > other->unix_ms ? -1 : 1;
    return strcmp(other->name, one->name);
}

vx_err vx_backup_folder_list(const char *user_dir, vx_kept_backups *backups) {
    DIR *folder;
    VX_TRY(open_folder(user_dir, &folder));
    if (!folder)
        return VX_OK;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const char *name = entry->d_name;
        struct stat info;
        if ((fnmatch(GOOD_PATTERN, name, 0) != 0 && strcmp(name, DAMAGED) != 0) ||
            strlen(name) >= VX_BACKUP_NAME_SIZE || !vx_text_is_printable(name) ||
            fstatat(dirfd(folder), name, &info, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(info.st_mode))
            continue;
        vx_kept_backup found = {.bytes = info.st_size, .unix_ms = (int64_t)info.st_mtime * 1000};
        vx_text_copy(found.name, sizeof found.name, name);
        vx_array_push(backups, found);
    }
    closedir(folder);
    if (backups->count)
        qsort(backups->items, backups->count, sizeof *backups->items, newest_first);
    return VX_OK;
}

vx_err vx_backup_folder_prune(const char *user_dir, const char *newest, size_t keep) {
    vx_kept_backups backups = {0};
    vx_err err = vx_backup_folder_list(user_dir, &backups);
    size_t kept = 1;
    VX_EACH (backup, &backups) {
        if (strcmp(backup->name, newest) == 0 || strcmp(backup->name, DAMAGED) == 0 ||
            ++kept <= keep)
            continue;
        char *path = vx_backup_folder_path(user_dir, backup->name);
        if (unlink(path) != 0)
            err = vx_file_fail("delete", path);
        free(path);
    }
    vx_array_free(&backups);
    return err;
}
