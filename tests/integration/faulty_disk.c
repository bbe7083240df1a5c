/* Preloaded into a program, this counts, delays and fails its writes and syncs under the folder
 * $FAULTY_FOLDER. A test steers it through the file $FAULTY_PLAN: see faulty_disk.py. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { REFUSE, CUT_SHORT, FAIL_LATE, KILL, PRETEND };

static struct {
    _Atomic int64_t calls, main_thread_calls, first_bad, last_bad, how, delay_ms;
} * plan;
static const char *folder;

__attribute__((constructor)) static void map_plan(void) {
    int file = open(getenv("FAULTY_PLAN"), O_RDWR);
    plan = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (plan == MAP_FAILED)
        abort();
    close(file);
    folder = getenv("FAULTY_FOLDER");
}

static bool is_watched(const char *path) {
    return folder && strncmp(path, folder, strlen(folder)) == 0;
}

static bool is_watched_file(int file) {
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, path, sizeof path - 1) > 0 && is_watched(path);
}

typedef struct call {
    long number, arguments[5];
    size_t half; /* of a write's bytes; 0 for any other call */
    const void *data;
} call;

static long perform(call made) {
    const long *with = made.arguments;
    return syscall(made.number, with[0], with[1], with[2], with[3], with[4]);
}

static long write_half(call made) {
    return syscall(made.number == SYS_pwrite64 ? SYS_pwrite64 : SYS_write, made.arguments[0],
                   made.data, made.half, made.arguments[3]);
}

static long pass(bool watched, call made) {
    if (!watched)
        return perform(made);
    int64_t number = ++plan->calls, how = plan->how;
    plan->main_thread_calls += gettid() == getpid();
    for (int64_t waited_ms = 0; waited_ms < plan->delay_ms; waited_ms += 10)
        usleep(10000);
    bool is_sync = made.number == SYS_fsync || made.number == SYS_fdatasync;
    if (number < plan->first_bad || number > plan->last_bad)
        return perform(made);
    if (how == PRETEND)
        return is_sync ? 0 : perform(made);
    if (how == CUT_SHORT && made.half && number == plan->first_bad)
        return write_half(made);
    if (how == KILL && made.half)
        write_half(made);
    if (how == KILL)
        kill(getpid(), SIGKILL);
    if (how == FAIL_LATE && (made.half || is_sync))
        perform(made);
    errno = is_sync || how == FAIL_LATE ? EIO : ENOSPC;
    return -1;
}

ssize_t write(int file, const void *data, size_t size) {
    return pass(is_watched_file(file),
                (call){SYS_write, {file, (long)data, (long)size}, size / 2, data});
}

ssize_t pwrite(int file, const void *data, size_t size, off_t at) {
    return pass(is_watched_file(file),
                (call){SYS_pwrite64, {file, (long)data, (long)size, at}, size / 2, data});
}

ssize_t pwrite64(int file, const void *data, size_t size, off64_t at) {
    return pwrite(file, data, size, at);
}

ssize_t writev(int file, const struct iovec *parts, int count) {
    return pass(
        is_watched_file(file),
        (call){SYS_writev, {file, (long)parts, count}, parts->iov_len / 2, parts->iov_base});
}

int fsync(int file) {
    return (int)pass(is_watched_file(file), (call){SYS_fsync, {file}});
}

int fdatasync(int file) {
    return (int)pass(is_watched_file(file), (call){SYS_fdatasync, {file}});
}

int ftruncate(int file, off_t size) {
    return (int)pass(is_watched_file(file), (call){SYS_ftruncate, {file, size}});
}

int mkdir(const char *path, mode_t mode) {
    return (int)pass(is_watched(path), (call){SYS_mkdirat, {AT_FDCWD, (long)path, mode}});
}

int renameat2(int from_folder, const char *from, int to_folder, const char *to, unsigned flags) {
    return (int)pass(is_watched(to),
                     (call){SYS_renameat2, {from_folder, (long)from, to_folder, (long)to, flags}});
}

int rename(const char *from, const char *to) {
    return renameat2(AT_FDCWD, from, AT_FDCWD, to, 0);
}
