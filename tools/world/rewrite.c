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
#include "world/storage/spare.h"

#define SET_ASIDE "set-aside"

enum { MAX_COPIED_SIZE = 64 << 20 };

vx_err vx_rewrite_hand_over(const vx_rewrite *rewrite, const char *folder, const char *name) {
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
    rewrite->scratch_user_dir = vx_format("%s/" VX_SCRATCH_FOLDER, tool->world_dir);
    rewrite->scratch_world_dir = vx_format("%s/world", rewrite->scratch_user_dir);
    vx_file_remove_tree(rewrite->scratch_user_dir); /* what a killed run left */
    if (mkdir(rewrite->scratch_user_dir, 0700) != 0)
        return vx_file_fail("create the folder", rewrite->scratch_user_dir);
    VX_TRY(vx_rewrite_hand_over(rewrite, rewrite->scratch_user_dir, ""));
    VX_TRY(vx_rewrite_hand_over(rewrite, tool->world_dir, ""));
    return vx_rewrite_hand_over(rewrite, tool->world_dir, VX_LOCK_FILE);
}

void vx_rewrite_end(vx_rewrite *rewrite) {
    const char *directory = rewrite->tool->world_dir;
    if (rewrite->lock >= 0) {
        vx_file_remove_tree(rewrite->scratch_user_dir);
        char *file = vx_format("%s/" VX_DATA_FILE, directory);
        if (rewrite->made_folder && !rewrite->kept && !vx_file_exists(file))
            vx_file_remove_tree(directory);
        free(file);
        close(rewrite->lock);
    }
    free(rewrite->scratch_user_dir);
    free(rewrite->scratch_world_dir);
    free(rewrite->kept);
}

vx_err vx_rewrite_make_kept_folder(vx_rewrite *rewrite) {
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
    VX_TRY(vx_rewrite_hand_over(rewrite, directory, SET_ASIDE));
    return vx_rewrite_hand_over(rewrite, rewrite->kept, "");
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

static vx_err keep_spare(vx_rewrite *rewrite) {
    char *path = vx_format("%s/" VX_SPARE_FILE, rewrite->tool->world_dir);
    vx_file spare;
    vx_err err = vx_file_read(path, VX_SPARE_MAX_SIZE, &spare)
                     ? VX_OK
                     : vx_rewrite_keep(rewrite, VX_SPARE_FILE, vx_file_bytes(&spare));
    vx_file_free(&spare);
    free(path);
    return err;
}

/* A second name, so that the folder is never without a database. */
vx_err vx_rewrite_keep_database(vx_rewrite *rewrite) {
    char *file = vx_format("%s/" VX_DATA_FILE, rewrite->tool->world_dir);
    vx_err err = VX_OK;
    if (vx_file_exists(file)) {
        err = vx_rewrite_make_kept_folder(rewrite);
        if (!err)
            err = keep_spare(rewrite);
        if (!err)
            err = link_durably(file, rewrite->kept);
    }
    free(file);
    return err;
}

vx_err vx_rewrite_put(const vx_rewrite *rewrite, const char *path, vx_bytes content) {
    VX_TRY(vx_file_write(path, content, 0600));
    return vx_rewrite_hand_over(rewrite, path, "");
}

vx_err vx_rewrite_keep(vx_rewrite *rewrite, const char *name, vx_bytes content) {
    VX_TRY(vx_rewrite_make_kept_folder(rewrite));
    char *path = vx_format("%s/%s", rewrite->kept, name);
    vx_err err = vx_rewrite_put(rewrite, path, content);
    free(path);
    return err;
}

vx_err vx_rewrite_keep_copy(vx_rewrite *rewrite, const char *path, const char *name) {
    struct stat info;
    if (lstat(path, &info) != 0 || !S_ISREG(info.st_mode))
        return VX_OK;
    vx_file file;
    VX_TRY(vx_file_read(path, MAX_COPIED_SIZE, &file));
    const vx_err err = vx_rewrite_keep(rewrite, name, vx_file_bytes(&file));
    vx_file_free(&file);
    return err;
}

void vx_rewrite_report_kept(const vx_rewrite *rewrite, vx_tool *tool) {
    vx_tool_answer(tool, "set_aside", rewrite->kept ? vx_tool_text(rewrite->kept) : json_null());
    if (rewrite->kept)
        vx_tool_say(tool, "what was there is kept in %s", rewrite->kept);
}

/* A ban or an area that is gone shows only when the harm is done, so the server goes on saying so.
 */
vx_err vx_rewrite_ask_for_review(const vx_rewrite *rewrite, const vx_findings *notes,
                                 char **review) {
    char *path = vx_format("%s/" VX_REVIEW_FILE, rewrite->tool->world_dir);
    vx_file earlier;
    (void)vx_file_read(path, SIZE_MAX, &earlier);
    vx_writer list = {0};
    vx_write_raw(&list, earlier.data, earlier.size);
    VX_EACH (note, notes)
        if (note->table == VX_TABLE_ACCESS || note->table == VX_TABLE_ROLES ||
            note->table == VX_TABLE_AREAS)
            vx_finding_write_line(note, &list);
    vx_err err = VX_OK;
    if (list.size > earlier.size) {
        *review = vx_copy_string(path);
        err = vx_rewrite_put(rewrite, path, vx_writer_bytes(&list));
    }
    vx_writer_free(&list);
    vx_file_free(&earlier);
    free(path);
    return err;
}

static vx_err discard(const char *directory, const char *name) {
    char *path = vx_format("%s/%s", directory, name);
    vx_err err = unlink(path) == 0 || errno == ENOENT ? VX_OK : vx_file_fail("remove", path);
    free(path);
    return err;
}

static vx_err move_in(const vx_rewrite *rewrite, const char *name) {
    char *from = vx_format("%s/%s", rewrite->scratch_world_dir, name);
    char *to = vx_format("%s/%s", rewrite->tool->world_dir, name);
    int descriptor = open(from, O_RDONLY | O_CLOEXEC);
    vx_err err =
        descriptor < 0 ? vx_file_fail("read", from) : vx_rewrite_hand_over(rewrite, from, "");
    if (!err)
        err = vx_file_publish(descriptor, from, to);
    if (descriptor >= 0)
        close(descriptor);
    free(from);
    free(to);
    return err;
}

static vx_err make_spare(const char *directory) {
    vx_snapshot *snapshot;
    VX_TRY(vx_snapshot_open(directory, (vx_pin){0}, &snapshot));
    vx_err err = vx_spare_write(directory, &snapshot->pages);
    vx_snapshot_close(snapshot);
    return err;
}

vx_err vx_rewrite_install(const vx_rewrite *rewrite) {
    const char *directory = rewrite->tool->world_dir;
    VX_TRY(make_spare(rewrite->scratch_world_dir));
    VX_TRY(discard(directory, VX_SPARE_FILE)); /* it may be of another world */
    /* A reader that still has the old database open keeps its commit number alive in this file. */
    VX_TRY(discard(directory, VX_READERS_FILE));
    VX_TRY(move_in(rewrite, VX_DATA_FILE));
    VX_TRY(discard(directory, VX_READERS_FILE));
    vx_err err = move_in(rewrite, VX_SPARE_FILE);
    if (err != VX_ERR_NOT_FOUND)
        VX_TRY(err);
    VX_TRY(vx_folder_write_marker(directory));
    return vx_rewrite_hand_over(rewrite, directory, VX_MARKER_FILE);
}
