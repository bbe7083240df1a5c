#include "core/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/buffer.h"

enum { READ_SIZE = 16384, DIR_MODE = 0750 };

vx_err vx_file_fail(const char *verb, const char *path) {
    int cause = errno;
    vx_error_set("cannot %s %s: %s", verb, path, strerror(cause));
    if (cause == ENOENT)
        return VX_ERR_NOT_FOUND;
    return cause == EEXIST ? VX_ERR_EXISTS : VX_ERR_IO;
}

void vx_file_free(vx_file *file) {
    free(file->name);
    free(file->data);
    *file = (vx_file){0};
}

bool vx_file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool vx_file_is_dir(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

/* Reads to the end rather than to the stated size, so that pipes work too. */
static vx_err read_all(int descriptor, const char *path, size_t max_size, vx_writer *out) {
    struct stat info;
    const bool too_large =
        fstat(descriptor, &info) == 0 && S_ISREG(info.st_mode) && (size_t)info.st_size > max_size;
    while (!too_large && out->size <= max_size) {
        ssize_t size = read(descriptor, vx_write_space(out, READ_SIZE), READ_SIZE);
        out->size -= READ_SIZE - (size_t)VX_MAX(size, 0);
        if (size == 0)
            return VX_OK;
        if (size < 0 && errno != EINTR)
            return vx_file_fail("read", path);
    }
    return vx_fail(VX_ERR_LIMIT, "%s is larger than the limit of %zu bytes", path, max_size);
}

vx_err vx_file_read_open(int descriptor, const char *name, size_t max_size, vx_file *file) {
    *file = (vx_file){0};
    vx_writer content = {0};
    vx_err err = read_all(descriptor, name, max_size, &content);
    if (err) {
        vx_writer_free(&content);
        return err;
    }
    vx_write_u8(&content, 0);
    *file = (vx_file){vx_copy_string(name), content.data, content.size - 1};
    return VX_OK;
}

vx_err vx_file_read(const char *path, size_t max_size, vx_file *file) {
    *file = (vx_file){0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return vx_file_fail("read", path);
    vx_err err = vx_file_read_open(descriptor, path, max_size, file);
    close(descriptor);
    return err;
}

static bool write_all(int descriptor, vx_bytes content) {
    for (size_t at = 0; at < content.size;) {
        ssize_t size = write(descriptor, content.data + at, content.size - at);
        if (size < 0 && errno != EINTR)
            return false;
        at += (size_t)VX_MAX(size, 0);
    }
    return true;
}

static vx_err sync_parent(const char *path) {
    char *copy = vx_copy_string(path);
    const char *parent = dirname(copy);
    int descriptor = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* EINVAL is from a filesystem that has no way to sync a folder. */
    bool synced = descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL);
    vx_err err = synced ? VX_OK : vx_file_fail("sync", parent);
    if (descriptor >= 0)
        close(descriptor);
    free(copy);
    return err;
}

static int rename_unless_taken(const char *from, const char *to) {
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return 0;
    return errno == EINVAL || errno == ENOSYS ? link(from, to) : -1;
}

vx_err vx_file_write_open(int descriptor, const char *name, vx_bytes content) {
    return write_all(descriptor, content) ? VX_OK : vx_file_fail("write", name);
}

int vx_file_open_temporary(const char *path, unsigned mode, char **temporary) {
    static atomic_uint serial;
    int descriptor;
    *temporary = NULL;
    do {
        free(*temporary);
        *temporary = vx_format("%s.%d-%u.tmp", path, getpid(), serial++);
        descriptor = open(*temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    } while (descriptor < 0 && errno == EEXIST);
    return descriptor;
}

vx_err vx_file_publish(int descriptor, const char *temporary, const char *path) {
    if (fsync(descriptor) != 0 || rename(temporary, path) != 0)
        return vx_file_fail("write", path);
    return sync_parent(path);
}

/* Fills a temporary file beside `path`, which `publish` then gives the real name. */
static vx_err write_atomically(const char *path, vx_bytes content, unsigned mode,
                               int (*publish)(const char *from, const char *to)) {
    char *temporary;
    int descriptor = vx_file_open_temporary(path, mode, &temporary);
    bool written = descriptor >= 0 && write_all(descriptor, content) && fsync(descriptor) == 0 &&
                   publish(temporary, path) == 0;
    vx_err err = written ? VX_OK : vx_file_fail("write", path);
    if (descriptor >= 0) {
        close(descriptor);
        unlink(temporary);
    }
    free(temporary);
    return err ? err : sync_parent(path);
}

vx_err vx_file_write(const char *path, vx_bytes content, unsigned mode) {
    return write_atomically(path, content, mode, rename);
}

vx_err vx_file_create(const char *path, vx_bytes content, unsigned mode) {
    return write_atomically(path, content, mode, rename_unless_taken);
}

static bool begins_with(const char *path, const char *signature) {
    char start[32];
    const size_t size = strlen(signature);
    VX_ASSERT(size <= sizeof start);
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const bool whole = read(descriptor, start, size) == (ssize_t)size;
    close(descriptor);
    return whole && memcmp(start, signature, size) == 0;
}

vx_err vx_file_check_replaceable(const char *path, vx_output_kind kind) {
    struct stat info;
    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode) || info.st_size == 0)
        return VX_OK;
    const char *extension = strrchr(path, '.');
    if ((extension && kind.extension && strcasecmp(extension, kind.extension) == 0) ||
        begins_with(path, kind.signature))
        return VX_OK;
    return vx_fail(VX_ERR_EXISTS, "%s exists and is not %s; name another file, or remove it", path,
                   kind.what);
}

static vx_err make_dir(const char *path) {
    if (vx_file_is_dir(path))
        return VX_OK;
    if (mkdir(path, DIR_MODE) == 0)
        return sync_parent(path);
    if (errno != EEXIST)
        return vx_file_fail("create the folder", path);
    if (vx_file_is_dir(path))
        return VX_OK;
    return vx_fail(VX_ERR_IO, "cannot create the folder %s: a file has that name", path);
}

void vx_file_survive_size_limit(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

vx_err vx_file_make_dirs(const char *path) {
    char *partial = vx_copy_string(path);
    vx_err err = VX_OK;
    for (char *slash = partial; !err && *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        err = make_dir(partial);
        *slash = '/';
    }
    free(partial);
    return err ? err : make_dir(path);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place) {
    (void)info, (void)kind, (void)place;
    remove(path);
    return 0;
}

void vx_file_remove_tree(const char *path) {
    const int open_folders = 8;
    nftw(path, remove_entry, open_folders, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
