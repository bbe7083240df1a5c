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

enum {
    /* Only the calling thread is copied, so a lock that another held at that moment stays held. A
     * copy that uses no CPU time for so long is taken to be waiting for one, and is made again. */
    FIRST_PATIENCE_MS = 50,
    ATTEMPTS = 6, /* each with twice the patience, in case the machine is only busy */
};

typedef struct verdict {
    vx_err err;
    char message[VX_ERROR_MESSAGE_SIZE];
} verdict;

_Static_assert(sizeof(verdict) <= PIPE_BUF, "a verdict must arrive whole");

static void discard(void *user, vx_log_level level, const char *line) {
    (void)user, (void)level, (void)line;
}

/* Writes to the disk and the network only gather in memory, for threads and steps that it lacks. */
static _Noreturn void be_copy(int answer, vx_trial_work *work, void *user) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    vx_log_set_sink(discard, NULL);
    verdict outcome = {.err = work(user)};
    vx_text_copy(outcome.message, sizeof outcome.message, vx_error_message());
    _exit(write(answer, &outcome, sizeof outcome) < 0);
}

static uint64_t cpu_ns_of(pid_t process) {
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(process, &clock) || clock_gettime(clock, &used))
        return 0;
    return (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}

static vx_err await_verdict(pid_t copy, int answer, int patience_ms, uint64_t limit_ms,
                            verdict *outcome) {
    for (uint64_t used_ns = 0;;) {
        const int ready = poll(&(struct pollfd){answer, POLLIN, 0}, 1, patience_ms);
        if (ready > 0)
            break;
        const uint64_t before_ns = used_ns;
        used_ns = cpu_ns_of(copy);
        if (ready == 0 && used_ns == before_ns)
            return vx_fail(VX_ERR_BUSY, "the machine is too busy to try it out; try again");
        if (used_ns / 1000000 > limit_ms)
            return vx_fail(VX_ERR_LIMIT, "it takes over %u ms to start", (unsigned)limit_ms);
    }
    return read(answer, outcome, sizeof *outcome) == sizeof *outcome
               ? VX_OK
               : vx_fail(VX_ERR_INVALID, "it crashed the copy of the server in which it was tried");
}

static vx_err attempt(int patience_ms, uint64_t limit_ms, vx_trial_work *work, void *user,
                      verdict *outcome) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return vx_fail(VX_ERR_IO, "cannot make a pipe to try it out: %s", strerror(errno));
    const pid_t copy = fork();
    if (copy == 0)
        be_copy(ends[1], work, user);
    vx_err err =
        copy < 0 ? vx_fail(VX_ERR_IO, "cannot fork to try it out: %s", strerror(errno)) : VX_OK;
    close(ends[1]);
    if (!err) {
        err = await_verdict(copy, ends[0], patience_ms, limit_ms, outcome);
        kill(copy, SIGKILL);
        while (waitpid(copy, NULL, 0) < 0 && errno == EINTR) {
        }
    }
    close(ends[0]);
    return err;
}

static vx_err run(uint64_t limit_ms, vx_trial_work *work, void *user) {
    verdict outcome = {0};
    vx_err err = VX_ERR_BUSY;
    for (int i = 0; i < ATTEMPTS && err == VX_ERR_BUSY; i++)
        err = attempt(FIRST_PATIENCE_MS << i, limit_ms, work, user, &outcome);
    VX_TRY(err);
    return outcome.err ? vx_fail(outcome.err, "%s", outcome.message) : VX_OK;
}

static vx_err replay(vx_tape *tape) {
    vx_reader fields;
    if (!vx_tape_take(tape, VX_FACT_TRIAL, &fields))
        return VX_OK;
    const vx_bytes message = vx_read_blob(&fields, VX_ERROR_MESSAGE_SIZE);
    vx_tape_require(tape, vx_reader_check(&fields));
    return message.size ? vx_fail(VX_ERR_INVALID, "%.*s", (int)message.size, message.data) : VX_OK;
}

vx_err vx_trial_run(vx_tape *tape, uint64_t limit_ms, vx_trial_work *work, void *user) {
    if (vx_tape_replays(tape))
        return replay(tape);
    const vx_err err = run(limit_ms, work, user);
    if (vx_tape_records(tape)) {
        vx_write_string(vx_tape_draft(tape), err ? vx_error_message() : "");
        vx_tape_note(tape, VX_FACT_TRIAL);
    }
    return err ? VX_ERR_INVALID : VX_OK;
}
