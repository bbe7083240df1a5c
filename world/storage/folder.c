#include "world/storage/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/file.h"
#include "core/text.h"
#include "world/storage/record.h"

#define MARKER_START "voxeld world "

enum { MAX_MARKER_SIZE = 4096 };

vx_err vx_folder_lock(const char *directory, int *lock) {
    VX_TRY(vx_file_make_dirs(directory));
    char *path = vx_format("%s/" VX_LOCK_FILE, directory);
    *lock = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0660);
    vx_err err = *lock < 0 ? vx_file_fail("open", path) : VX_OK;
    if (!err && flock(*lock, LOCK_EX | LOCK_NB) != 0) {
        err = errno == EWOULDBLOCK
                  ? vx_fail(VX_ERR_BUSY, "the world in %s is in use by another process", directory)
                  : vx_file_fail("lock", path);
        close(*lock);
    }
    free(path);
    return err;
}

static vx_err check_marker(const char *path) {
    vx_file file = {0};
    VX_TRY(vx_file_read(path, MAX_MARKER_SIZE, &file));
    char *text = (char *)file.data;
    text[strcspn(text, "\r\n")] = '\0';
    const char *start = strstr(text, MARKER_START);
    int64_t format = 0;
    bool readable = start && !vx_parse_int(start + strlen(MARKER_START), 1, INT32_MAX, &format);
    vx_file_free(&file);
    /* The marker has done its main job by existing, and the database knows its format too. */
    return readable ? vx_context(vx_format_check((uint64_t)format), "%s", path) : VX_OK;
}

vx_err vx_folder_check_marker(const char *directory) {
    char *path = vx_format("%s/" VX_MARKER_FILE, directory);
    vx_err err = check_marker(path);
    free(path);
    return err;
}

/* The marker's own write syncs the names inside the folder; this syncs the folder's name. */
static vx_err sync_parent(const char *directory) {
    char *path = vx_format("%s/..", directory);
    int parent = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    vx_err err = parent < 0 || fsync(parent) != 0 ? vx_file_fail("sync", path) : VX_OK;
    if (parent >= 0)
        close(parent);
    free(path);
    return err;
}

vx_err vx_folder_write_marker(const char *directory) {
    VX_TRY(sync_parent(directory));
    char *path = vx_format("%s/" VX_MARKER_FILE, directory);
    char *text = vx_format(MARKER_START "%d\n", VX_STORE_FORMAT);
    vx_err err = vx_file_write(path, vx_text_bytes(text), 0660);
    free(text);
    free(path);
    return err;
}

/* The folder is locked, so these are what a killed process left. */
static void remove_temporaries(const char *directory) {
    DIR *listing = opendir(directory);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (fnmatch(VX_TEMPORARY_PATTERN, entry->d_name, 0) == 0)
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
}

static vx_err move_database(const char *from_directory, const char *file) {
    char *made = vx_format("%s/" VX_DATA_FILE, from_directory);
    int descriptor = open(made, O_RDONLY | O_CLOEXEC);
    vx_err err =
        descriptor < 0 ? vx_file_fail("read", made) : vx_file_publish(descriptor, made, file);
    if (descriptor >= 0)
        close(descriptor);
    free(made);
    return err;
}

/* It is made aside, because a half-made one would pass for a damaged world. */
static vx_err create_database(const char *directory, const char *file) {
    char *scratch = vx_format("%s/" VX_SCRATCH_FOLDER, directory);
    vx_file_remove_tree(scratch);
    vx_database *database = NULL;
    vx_err err = mkdir(scratch, 0700) == 0 ? vx_database_open(scratch, 0, true, &database)
                                           : vx_file_fail("create the folder", scratch);
    if (database) {
        vx_database_close(database);
        vx_database_destroy(database);
        err = move_database(scratch, file);
    }
    vx_file_remove_tree(scratch);
    free(scratch);
    return err;
}

/* The marker is written last, so a crash at any earlier point leaves a folder that still opens. */
static vx_err open_database(const vx_store_def *def, vx_database **database) {
    vx_err err = vx_folder_check_marker(def->directory);
    bool unmarked = err == VX_ERR_NOT_FOUND;
    if (err && !unmarked)
        return err;
    char *file = vx_format("%s/" VX_DATA_FILE, def->directory);
    err = unmarked && !vx_file_exists(file) ? create_database(def->directory, file) : VX_OK;
    free(file);
    VX_TRY(err);
    VX_TRY(vx_database_open(def->directory, def->map_bytes, false, database));
    remove_temporaries(def->directory);
    err = unmarked ? vx_folder_write_marker(def->directory) : VX_OK;
    if (err) {
        vx_database_close(*database);
        vx_database_destroy(*database);
    }
    return err;
}

vx_err vx_folder_open(const vx_store_def *def, int *lock, vx_database **database) {
    VX_TRY(vx_folder_lock(def->directory, lock));
    vx_err err = open_database(def, database);
    if (err)
        close(*lock);
    return err;
}
