#include "server/assets/level_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/log.h"
#include "core/text.h"

#define ENDING ".json"

/* The length of the name without its ending, or 0 if it is not a level's. */
static size_t stem_length(const char *name) {
    const size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-");
    const bool ends_well = !name[length] || strcmp(name + length, ENDING) == 0;
    return ends_well && length < VX_LEVEL_NAME_SIZE ? length : 0;
}

vx_err vx_level_folder_path(const char *user_dir, const char *name, char **path) {
    char *folded = vx_copy_string(name);
    vx_text_fold(folded);
    const size_t length = stem_length(folded);
    if (length)
        *path = vx_format("%s/levels/%.*s" ENDING, user_dir, (int)length, folded);
    free(folded);
    if (!length)
        return vx_fail(VX_ERR_USAGE,
                       "\"%.80s\" is not a level's name: 1 to %d of a-z, 0-9, _ and -", name,
                       VX_LEVEL_NAME_SIZE - 1);
    return VX_OK;
}

vx_err vx_level_folder_read(const char *path, size_t max_size, vx_file *file) {
    const char *name = strrchr(path, '/') + 1;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0 && errno == ENOENT)
        return vx_fail(VX_ERR_NOT_FOUND, "there is no %s; \"level list\" shows the levels", name);
    if (descriptor < 0)
        return vx_file_fail("read", name);
    struct stat info;
    const vx_err err = fstat(descriptor, &info) == 0 && S_ISREG(info.st_mode)
                           ? vx_file_read_open(descriptor, name, max_size, file)
                           : vx_fail(VX_ERR_INVALID, "%s is not a regular file", name);
    close(descriptor);
    return err;
}

static vx_err list(const char *folder, vx_level_names *names) {
    DIR *entries = opendir(folder);
    if (!entries)
        return errno == ENOENT ? VX_OK : vx_file_fail("list", "the levels folder");
    for (const struct dirent *entry; (entry = readdir(entries));) {
        const size_t length = stem_length(entry->d_name);
        if (!length || !entry->d_name[length])
            continue;
        vx_level_name name = {0};
        memcpy(name.text, entry->d_name, length);
        vx_array_push(names, name);
    }
    closedir(entries);
    return VX_OK;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const vx_level_name *)a)->text, ((const vx_level_name *)b)->text);
}

vx_err vx_level_folder_list(const char *user_dir, vx_level_names *names) {
    char *folder = vx_format("%s/levels", user_dir);
    const vx_err err = list(folder, names);
    free(folder);
    if (names->count)
        qsort(names->items, names->count, sizeof *names->items, compare_names);
    return err;
}

static vx_err check_room(const char *folder) {
    vx_level_names names = {0};
    vx_err err = list(folder, &names);
    if (!err && names.count >= VX_LEVEL_FOLDER_MAX_FILES)
        err = vx_fail(VX_ERR_LIMIT, "there are %zu levels, and the limit is %d; replace one",
                      names.count, VX_LEVEL_FOLDER_MAX_FILES);
    vx_array_free(&names);
    return err;
}

vx_err vx_level_folder_write(const char *path, vx_bytes content) {
    const char *name = strrchr(path, '/') + 1;
    char *folder = vx_format("%.*s", (int)(name - 1 - path), path);
    vx_err err = vx_file_exists(path) ? VX_OK : check_room(folder);
    if (!err && (vx_file_make_dirs(folder) || vx_file_write(path, content, 0666))) {
        vx_log_error("%s", vx_error_message());
        err = vx_fail(VX_ERR_IO, "cannot write %s; the server's log has the cause", name);
    }
    free(folder);
    return err;
}
