#include "server/tape/spool.h"

#include <poll.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <uv.h>

#include "core/file.h"
#include "core/log.h"
#include "world/storage/parts.h"

enum { WRITE_EVERY_MS = 250, RESCUE_MS = 2000, RESCUE_POLL_MS = 5, SIGNAL_STACK_SIZE = 64 << 10 };

struct vx_spool {
    char *name;
    uint64_t max_bytes;
    vx_parts parts;
    uv_thread_t thread;
    bool started;
    int alarm; /* an eventfd that wakes the thread */
    atomic_uint rounds;

    uv_mutex_t mutex; /* guards the rest */
    vx_writer waiting;
    size_t largest_waiting;
    bool ended, stopping;
};

static const int fatal[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV};
static struct sigaction earlier[VX_COUNT(fatal)];
static vx_spool *_Atomic running;

static void restore_handlers(void) {
    for (size_t i = 0; i < VX_COUNT(fatal); i++)
        sigaction(fatal[i], &earlier[i], NULL);
}

/* The step that crashed is the one most worth replaying. A write under way may have missed its last
 * facts, so this waits for two. */
static void on_crash(int number, siginfo_t *info, void *context) {
    (void)context;
    vx_spool *spool = running;
    const unsigned before = spool ? spool->rounds : 0;
    for (int ms = 0; spool && ms < RESCUE_MS && spool->rounds - before < 2; ms += RESCUE_POLL_MS) {
        eventfd_write(spool->alarm, 1);
        poll(NULL, 0, RESCUE_POLL_MS);
    }
    restore_handlers();
    if (info->si_code <= 0) /* a real fault comes again by itself */
        raise(number);
}

static vx_err write_out(vx_spool *spool, vx_bytes bytes) {
    for (size_t at = 0; at < bytes.size; at += VX_RECORDING_PART_SIZE) {
        if (spool->parts.bytes >= spool->max_bytes)
            return vx_fail(VX_ERR_LIMIT, "it has reached storage.max_recording_mib");
        const vx_bytes part = {bytes.data + at, VX_MIN(bytes.size - at, VX_RECORDING_PART_SIZE)};
        VX_TRY(vx_parts_write(&spool->parts, VX_RECORDING_FACTS, part));
    }
    return VX_OK;
}

/* With the lock. */
static void end(vx_spool *spool, const char *cause) {
    if (!spool->ended)
        vx_log_error("the recording %s ends here, and the server goes on: %s", spool->name, cause);
    spool->ended = true;
}

static void write_until_stopped(void *user) {
    vx_spool *spool = user;
    vx_file_survive_size_limit();

    vx_writer taken = {0};
    vx_err err = VX_OK;
    for (bool last = false; !last && !err; spool->rounds++) {
        if (poll(&(struct pollfd){.fd = spool->alarm, .events = POLLIN}, 1, WRITE_EVERY_MS) > 0)
            eventfd_read(spool->alarm, &(eventfd_t){0});
        uv_mutex_lock(&spool->mutex);
        const vx_writer full = spool->waiting;
        spool->waiting = taken;
        last = spool->stopping || spool->ended;
        uv_mutex_unlock(&spool->mutex);
        taken = full;
        err = write_out(spool, vx_writer_bytes(&taken));
        taken.size = 0;
        if (taken.capacity > VX_RECORDING_PART_SIZE)
            vx_writer_free(&taken);
    }
    vx_writer_free(&taken);
    if (!err && fdatasync(spool->parts.descriptor) != 0)
        err = vx_file_fail("write", spool->name);
    uv_mutex_lock(&spool->mutex);
    if (err)
        end(spool, vx_error_message());
    uv_mutex_unlock(&spool->mutex);
}

vx_spool *vx_spool_create(const char *name, uint64_t max_bytes) {
    vx_spool *spool = VX_NEW(vx_spool);
    spool->name = vx_copy_string(name);
    spool->max_bytes = max_bytes;
    spool->parts = (vx_parts){.descriptor = -1, .name = spool->name, .what = VX_RECORDING_WORD};
    spool->alarm = -1;
    VX_ASSERT(uv_mutex_init(&spool->mutex) == 0);
    return spool;
}

/* So that the handler also runs when the loop has overflowed its stack. */
static void provide_signal_stack(void) {
    static char space[SIGNAL_STACK_SIZE];
    stack_t present;
    if (sigaltstack(NULL, &present) == 0 && present.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = space, .ss_size = sizeof space}, NULL);
}

vx_err vx_spool_start(vx_spool *spool, int descriptor) {
    spool->parts.descriptor = descriptor;
    VX_TRY(vx_parts_write_preamble(&spool->parts, VX_RECORDING_FORMAT));
    spool->alarm = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (spool->alarm < 0 || uv_thread_create(&spool->thread, write_until_stopped, spool))
        return vx_fail(VX_ERR_IO, "cannot start the thread that writes %s", spool->name);
    spool->started = true;
    running = spool;
    provide_signal_stack();
    const struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < VX_COUNT(fatal); i++)
        sigaction(fatal[i], &action, &earlier[i]);
    return VX_OK;
}

void vx_spool_destroy(vx_spool *spool) {
    if (!spool)
        return;
    if (spool->started) {
        running = NULL;
        restore_handlers();
        uv_mutex_lock(&spool->mutex);
        spool->stopping = true;
        uv_mutex_unlock(&spool->mutex);
        eventfd_write(spool->alarm, 1);
        uv_thread_join(&spool->thread);
    }
    if (spool->alarm >= 0)
        close(spool->alarm);
    if (spool->parts.descriptor >= 0)
        close(spool->parts.descriptor);
    vx_parts_free(&spool->parts);
    vx_writer_free(&spool->waiting);
    uv_mutex_destroy(&spool->mutex);
    free(spool->name);
    free(spool);
}

void vx_spool_append(vx_spool *spool, vx_bytes head, vx_bytes body) {
    uv_mutex_lock(&spool->mutex);
    /* A mod's files come as one large piece, which does not count against what follows it. */
    if (spool->waiting.size > VX_SPOOL_MAX_WAITING + spool->largest_waiting)
        end(spool, "its disk cannot keep up");
    if (!spool->ended) {
        spool->largest_waiting =
            VX_MAX(spool->waiting.size ? spool->largest_waiting : 0, body.size);
        vx_write_raw(&spool->waiting, head.data, head.size);
        vx_write_raw(&spool->waiting, body.data, body.size);
    }
    uv_mutex_unlock(&spool->mutex);
}
