#include "server/remote/attachment.h"

#include <fcntl.h>
#include <signal.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/file.h"
#include "proto/control.h"
#include "world/storage/backup.h"
#include "world/transfer/world_file.h"

/* One that has as an argument a file that the caller opens. */
typedef struct file_command {
    const char *words[3];                          /* of its name; NULL ends them */
    vx_err (*check_replaceable)(const char *path); /* NULL if the file is only read */
    bool secret;
    size_t place; /* among the arguments */
} file_command;

static vx_err check_level_replaceable(const char *path) {
    return vx_file_check_replaceable(path, (vx_output_kind){"a level", "{", ".json"});
}

static vx_err check_world_replaceable(const char *path) {
    return vx_file_check_replaceable(path, VX_WORLD_FILE);
}

static const file_command file_commands[] = {
    {{"backup"}, vx_backup_check_replaceable, true, 0},
    {{"level", "save"}, check_level_replaceable, false, 0},
    {{"level", "load"}, NULL, false, 0},
    {{"world", "export"}, check_world_replaceable, true, 1}, /* it has the seed */
    {{"world", "import"}, NULL, false, 0},
};

static const char *_Atomic unfinished; /* for the signal handler */

static void remove_unfinished(int number) {
    const char *path = unfinished;
    if (path)
        unlink(path);
    signal(number, SIG_DFL);
    raise(number);
}

void vx_attachment_remove_on_signals(void) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < VX_COUNT(signals); i++)
        if (signal(signals[i], remove_unfinished) == SIG_IGN)
            signal(signals[i], SIG_IGN);
}

/* The file's word, or NULL if `words` are another command. */
static const char *file_argument(const file_command *command, const char *const *words,
                                 size_t count) {
    const size_t prefix = vx_built_in_prefix_words(words, count);
    words += prefix;
    count -= prefix;
    size_t used = 0;
    for (; command->words[used]; used++)
        if (used == count || strcasecmp(command->words[used], words[used]) != 0)
            return NULL;
    used += command->place;
    return used < count ? words[used] : NULL;
}

/* `existing` is NULL for a new file. */
static vx_err open_for_writing(const char *path, const struct stat *existing, bool secret,
                               vx_attachment *file) {
    /* A link keeps pointing at the file. */
    file->path = existing ? realpath(path, NULL) : vx_copy_string(path);
    if (!file->path || (existing && access(path, W_OK) != 0))
        return vx_file_fail("write", path);
    file->descriptor = vx_file_open_temporary(file->path, secret ? 0600 : 0666, &file->temporary);
    if (file->descriptor < 0)
        return vx_file_fail("write", path);
    unfinished = file->temporary;
    if (existing && !secret && fchmod(file->descriptor, existing->st_mode & 0777) != 0)
        return vx_file_fail("write", path);
    return VX_OK;
}

vx_err vx_attachment_open(const char *const *words, size_t count, vx_attachment *file) {
    *file = (vx_attachment){.descriptor = -1};
    for (size_t i = 0; i < VX_COUNT(file_commands); i++) {
        const char *path = file_argument(&file_commands[i], words, count);
        if (!path)
            continue;
        struct stat info;
        bool exists = stat(path, &info) == 0;
        if (exists && !S_ISREG(info.st_mode))
            return vx_fail(VX_ERR_INVALID, "%s is not a regular file", path);
        if (file_commands[i].check_replaceable) {
            VX_TRY(file_commands[i].check_replaceable(path));
            return open_for_writing(path, exists ? &info : NULL, file_commands[i].secret, file);
        }
        file->descriptor = open(path, O_RDONLY | O_CLOEXEC);
        return file->descriptor < 0 ? vx_file_fail("read", path) : VX_OK;
    }
    return VX_OK;
}

vx_err vx_attachment_publish(vx_attachment *file) {
    return file->temporary ? vx_file_publish(file->descriptor, file->temporary, file->path) : VX_OK;
}

void vx_attachment_close(vx_attachment *file) {
    if (file->descriptor >= 0) {
        close(file->descriptor);
        if (file->temporary)
            unlink(file->temporary);
    }
    unfinished = NULL;
    free(file->temporary);
    free(file->path);
}
