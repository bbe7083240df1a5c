#include "lease.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <lmdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "world/storage/database.h"
#include "world/storage/record.h"

/* The lease ends when the file has grown by its own size and this much. */
enum { MAX_GROWTH = 16 << 20, WATCH_MS = 50 };

typedef struct lease {
    pid_t holder;
    int line; /* each end closes it to end the lease */
} lease;

/* Root must not leave a table of readers that the server cannot open. */
static bool enter_as_owner(const char *directory) {
    struct stat folder;
    if (chdir(directory) != 0 || stat(".", &folder) != 0)
        return false;
    if (geteuid() != 0)
        return geteuid() == folder.st_uid || access(VX_READERS_FILE, W_OK) == 0;
    return folder.st_uid == 0 ||
           (setgroups(0, NULL) == 0 && setgid(folder.st_gid) == 0 && setuid(folder.st_uid) == 0);
}

/* Out of reach of the terminal's Ctrl-Z, and keeping no pipeline open. */
static void detach(int line) {
    setsid();
    int nowhere = open("/dev/null", O_RDWR);
    for (int standard = 0; standard <= STDERR_FILENO; standard++)
        if (standard != line)
            dup2(nowhere, standard);
}

static _Noreturn void hold(const char *directory, int line) {
    detach(line);
    MDB_env *env;
    MDB_txn *txn;
    struct stat start, now;
    if (!enter_as_owner(directory) || stat(VX_DATA_FILE, &start) != 0 || mdb_env_create(&env) ||
        mdb_env_set_maxreaders(env, VX_DATABASE_MAX_READERS) ||
        mdb_env_open(env, ".", MDB_RDONLY | MDB_NOTLS, 0660) ||
        mdb_txn_begin(env, NULL, MDB_RDONLY, &txn))
        _exit(1);
    bool wanted = send(line, "", 1, MSG_NOSIGNAL) == 1;
    while (wanted)
        wanted = poll(&(struct pollfd){.fd = line, .events = POLLIN}, 1, WATCH_MS) == 0 &&
                 stat(VX_DATA_FILE, &now) == 0 && now.st_size <= 2 * start.st_size + MAX_GROWTH;
    close(line); /* first, so that the reader never believes in a lease that has ended */
    mdb_txn_abort(txn);
    mdb_env_close(env);
    _exit(0);
}

static bool held(void *user) {
    const lease *self = user;
    return poll(&(struct pollfd){.fd = self->line, .events = POLLIN}, 1, 0) == 0;
}

static void release(void *user) {
    lease *self = user;
    close(self->line);
    while (self->holder > 0 && waitpid(self->holder, NULL, 0) < 0 && errno == EINTR)
        continue;
    free(self);
}

vx_pin vx_lease_take(const char *directory) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return (vx_pin){0};
    pid_t holder = fork();
    if (holder == 0) {
        close(ends[0]);
        hold(directory, ends[1]);
    }
    close(ends[1]);
    lease *self = vx_copy(&(lease){holder, ends[0]}, sizeof *self);
    if (recv(self->line, &(char){0}, 1, 0) == 1)
        return (vx_pin){held, release, self};
    release(self);
    return (vx_pin){0};
}
