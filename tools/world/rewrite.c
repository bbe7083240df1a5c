#include "rewrite.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "core/file.h"
#include "reading.h"
#include "world/storage/folder.h"
#include "world/storage/record.h"

#define SET_ASIDE "set-aside"

static vx_err hand_over(const vx_rewrite *rewrite, const char *folder, const char *name) {
    if (geteuid() != 0)
        return VX_OK;
    char *path = vx_format("%s%s%s", folder, name[0] ? "/" : "", name);
    vx_err err = lchown(path, rewrite->owner, rewrite->group) == 0
                     ? VX_OK
                     : vx_file_fail("change the owner of", path);
    free(path);
    return err;
}

static vx_err find_owner(vx_rewrite *rewrite) {
    const char *user_dir = rewrite->tool->user_dir;
    struct stat info;
    VX_TRY(vx_file_make_dirs(user_dir));
    if (stat(user_dir, &info) != 0)
        return vx_file_fail("read", user_dir);
    rewrite->owner = info.st_uid;
    rewrite->group = info.st_gid;
    if (geteuid() != 0 && info.st_uid != 0 && info.st_uid != geteuid())
        return vx_fail(VX_ERR_REFUSED,
                       "%s belongs to another user, who could not use the new files; "
                       "run this as that user or as root",
                       user_dir);
    return VX_OK;
}

vx_err vx_rewrite_begin(const vx_tool *tool, vx_rewrite *rewrite) {
    *rewrite = (vx_rewrite){.tool = tool, .lock = -1};
    VX_TRY(find_owner(rewrite));
    vx_tool_defer_signals();
    rewrite->made_folder = !vx_file_exists(tool->world_dir);
    int lock;
    vx_err err = vx_folder_lock(tool->world_dir, &lock);
    if (err == VX_ERR_BUSY)
        return vx_fail(err, "%s; stop the server first", vx_error_message());
    VX_TRY(err);
    rewrite->lock = lock;
    rewrite->scratch_user_dir = vx_format("%s/scratch", tool->world_dir);
    rewrite->scratch_world_dir = vx_format("%s/world", rewrite->scratch_user_dir);
    vx_remove_tree(rewrite->scratch_user_dir); /* what a killed run left */
    if (mkdir(rewrite->scratch_user_dir, 0700) != 0)
        return vx_file_fail("create the folder", rewrite->scratch_user_dir);
    VX_TRY(hand_over(rewrite, rewrite->scratch_user_dir, ""));
    VX_TRY(hand_over(rewrite, tool->world_dir, ""));
    return hand_over(rewrite, tool->world_dir, VX_LOCK_FILE);
}

void vx_rewrite_end(vx_rewrite *rewrite) {
    const char *directory = rewrite->tool->world_dir;
    if (rewrite->lock >= 0) {
        vx_remove_tree(rewrite->scratch_user_dir);
        char *file = vx_format("%s/" VX_DATA_FILE, directory);
        if (rewrite->made_folder && !rewrite->kept && !vx_file_exists(file))
            vx_remove_tree(directory);
        free(file);
        close(rewrite->lock);
    }
    free(rewrite->scratch_user_dir);
    free(rewrite->scratch_world_dir);
    free(rewrite->kept);
}

static vx_err make_kept_folder(vx_rewrite *rewrite) {
    if (rewrite->kept)
        return VX_OK;
    char stamp[sizeof "YYYYMMDD-HHMMSS"] = "";
    struct tm date;
    if (gmtime_r(&(time_t){time(NULL)}, &date))
        strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", &date);
    const char *directory = rewrite->tool->world_dir;
    rewrite->kept = vx_format("%s/" SET_ASIDE "/%s", directory, stamp);
    for (int number = 2; vx_file_exists(rewrite->kept); number++) {
        free(rewrite->kept);
        rewrite->kept = vx_format("%s/" SET_ASIDE "/%s-%d", directory, stamp, number);
    }
    VX_TRY(vx_file_make_dirs(rewrite->kept));
    VX_TRY(hand_over(rewrite, directory, SET_ASIDE));
    return hand_over(rewrite, rewrite->kept, "");
}

static vx_err link_durably(const char *from, const char *folder) {
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool linked = descriptor >= 0 && linkat(AT_FDCWD, from, descriptor, VX_DATA_FILE, 0) == 0 &&
                  fsync(descriptor) == 0;
    vx_err err = linked ? VX_OK : vx_file_fail("keep the old database in", folder);
    if (descriptor >= 0)
        close(descriptor);
    return err;
}

/* A second name, so that the folder is never without a database. */
vx_err vx_rewrite_keep_database(vx_rewrite *rewrite) {
    char *file = vx_format("%s/" VX_DATA_FILE, rewrite->tool->world_dir);
    vx_err err = VX_OK;
    if (vx_file_exists(file)) {
        err = make_kept_folder(rewrite);
        if (!err)
            err = link_durably(file, rewrite->kept);
    }
    free(file);
    return err;
}

vx_err vx_rewrite_put(const vx_rewrite *rewrite, const char *path, vx_bytes content) {
    VX_TRY(vx_file_write(path, content, 0600));
    return hand_over(rewrite, path, "");
}

vx_err vx_rewrite_keep(vx_rewrite *rewrite, const char *name, vx_bytes content) {
    VX_TRY(make_kept_folder(rewrite));
    char *path = vx_format("%s/%s", rewrite->kept, name);
    vx_err err = vx_rewrite_put(rewrite, path, content);
    free(path);
    return err;
}

static vx_err swap_database(const char *from, const char *to, const char *readers) {
    int descriptor = open(from, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return vx_file_fail("read", from);
    /* A reader that still has the old file open keeps its commit number alive in this one. */
    vx_err err = unlink(readers) == 0 || errno == ENOENT ? vx_file_publish(descriptor, from, to)
                                                         : vx_file_fail("remove", readers);
    unlink(readers);
    close(descriptor);
    return err;
}

vx_err vx_rewrite_install(const vx_rewrite *rewrite) {
    const char *directory = rewrite->tool->world_dir;
    VX_TRY(hand_over(rewrite, rewrite->scratch_world_dir, VX_DATA_FILE));
    char *from = vx_format("%s/" VX_DATA_FILE, rewrite->scratch_world_dir);
    char *to = vx_format("%s/" VX_DATA_FILE, directory);
    char *readers = vx_format("%s/" VX_READERS_FILE, directory);
    vx_err err = swap_database(from, to, readers);
    free(from);
    free(to);
    free(readers);
    VX_TRY(err);
    VX_TRY(vx_folder_write_marker(directory));
    return hand_over(rewrite, directory, VX_MARKER_FILE);
}
