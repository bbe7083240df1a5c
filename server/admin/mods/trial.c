#include "server/admin/mods/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "core/log.h"
#include "core/text.h"
#include "world/storage/snapshot.h"

/* Only the calling thread is copied, so a lock that another held at that moment stays held. A copy
 * that uses no CPU time for so long is taken to be waiting for one. */
enum { PATIENCE_MS = 1000 };

typedef struct verdict {
    vx_err err;
    char message[VX_ERROR_MESSAGE_SIZE];
} verdict;

_Static_assert(sizeof(verdict) <= PIPE_BUF, "a verdict must arrive whole");

/* ---- The copy ---- */

static int to_server = -1;

static _Noreturn void give_verdict(vx_err err) {
    verdict outcome = {.err = err};
    vx_text_copy(outcome.message, sizeof outcome.message, vx_error_message());
    _exit(write(to_server, &outcome, sizeof outcome) < 0);
}

void vx_trial_pass(void) {
    give_verdict(VX_OK);
}

static void discard(void *user, vx_log_level level, const char *line) {
    (void)user, (void)level, (void)line;
}

/* The child has no other threads and runs no steps, so its disk and network writes stay in
 * memory. */
static _Noreturn void run_child(int answer, vx_trial_work *work, void *user) {
    to_server = answer;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    vx_log_set_sink(discard, NULL);
    vx_log_set_tap(NULL, NULL);
    give_verdict(work(user));
}

/* ---- The server ---- */

void vx_trial_begin(vx_trial *trial, vx_store *store, uint64_t limit_ms, vx_trial_work *work,
                    void *user) {
    int ends[2];
    *trial = (vx_trial){.limit_ms = limit_ms};
    if (pipe2(ends, O_CLOEXEC)) {
        trial->fork_errno = errno;
        return;
    }
    /* Without one, the worst is that the copy finds a page changed, and the trial fails. */
    if (vx_store_snapshot(store, &trial->snapshot))
        trial->snapshot = NULL;
    const pid_t copy = fork();
    if (copy == 0)
        run_child(ends[1], work, user);
    if (copy < 0) {
        trial->fork_errno = errno;
        close(ends[0]);
    } else {
        trial->copy = copy;
        trial->answer = ends[0];
    }
    close(ends[1]);
}

static uint64_t cpu_ns_of(pid_t process) {
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(process, &clock) || clock_gettime(clock, &used))
        return 0;
    return (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}

static vx_err await_verdict(const vx_trial *trial) {
    for (uint64_t used_ns = cpu_ns_of(trial->copy);;) {
        const int ready = poll(&(struct pollfd){trial->answer, POLLIN, 0}, 1, PATIENCE_MS);
        if (ready > 0)
            break;
        const uint64_t before_ns = used_ns;
        used_ns = cpu_ns_of(trial->copy);
        if (ready == 0 && used_ns == before_ns)
            return vx_fail(VX_ERR_BUSY, "the machine is too busy to try it out; try again");
        if (used_ns / 1000000 > trial->limit_ms)
            return vx_fail(VX_ERR_LIMIT, "it takes over %u ms to start", (unsigned)trial->limit_ms);
    }
    verdict outcome;
    if (read(trial->answer, &outcome, sizeof outcome) != sizeof outcome)
        return vx_fail(VX_ERR_INVALID, "it crashed the copy of the server in which it was tried");
    return outcome.err ? vx_fail(outcome.err, "%s", outcome.message) : VX_OK;
}

vx_err vx_trial_await(vx_trial *trial) {
    vx_err err = trial->copy ? await_verdict(trial) : VX_OK;
    if (trial->fork_errno)
        err = vx_fail(VX_ERR_IO, "cannot fork to try it out: %s", strerror(trial->fork_errno));
    vx_trial_end(trial);
    return err;
}

void vx_trial_end(vx_trial *trial) {
    if (trial->copy) {
        kill(trial->copy, SIGKILL);
        while (waitpid(trial->copy, NULL, 0) < 0 && errno == EINTR) {
        }
        close(trial->answer);
    }
    vx_snapshot_close(trial->snapshot);
    trial->copy = 0;
    trial->snapshot = NULL;
}
