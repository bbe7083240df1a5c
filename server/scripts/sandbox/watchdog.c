#include "server/scripts/sandbox/watchdog.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#include "core/error.h"
#include "core/memory.h"

enum {
    TICK_NS = 2000000, /* or the kernel's tick, if that is longer */
    /* Reading the CPU clock is a system call, so the wall clock stands in for it this long. */
    ESTIMATE_NS = 200000,
    BACKSTOP_NS = 20000000,
    SIGNAL_STACK_BYTES = 64 * 1024,
};

/* ThreadSanitizer puts a tick off until the thread next calls the C library, which a loop in the
 * engine may never do. It delivers SIGSYS at once, but deadlocks if that meets its own allocator.
 * So a second timer raises that, only when a script has had no tick for long. */
#ifdef __has_feature
#if __has_feature(thread_sanitizer)
#define TICKS_CAN_WAIT true
#endif
#endif
#ifndef TICKS_CAN_WAIT
#define TICKS_CAN_WAIT false
#endif

typedef struct thread_clock {
    timer_t timer, backstop;
    bool has_timer;
    volatile sig_atomic_t ticking;
    volatile uint64_t started_ns; /* of the running meter */
    uint64_t wall_ns, cpu_ns;     /* when both were last read */
    uint64_t latest_ns;
    void *signal_stack; /* NULL if the thread had one already */
} thread_clock;

_Thread_local vx_watchdog vx_thread_watchdog;
static _Thread_local thread_clock this_thread;

static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
static struct sigaction earlier[VX_COUNT(faults)];
static pthread_key_t thread_key;

static uint64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static uint64_t cpu_time(void) {
    thread_clock *own = &this_thread;
    const uint64_t wall_ns = read_clock(CLOCK_MONOTONIC);
    if (wall_ns - own->wall_ns > ESTIMATE_NS) {
        own->cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
        own->wall_ns = wall_ns;
    }
    own->latest_ns = VX_MAX(own->latest_ns, own->cpu_ns + (wall_ns - own->wall_ns));
    return own->latest_ns;
}

static void set_ticking(bool on) {
    const struct timespec period = {.tv_nsec = on ? TICK_NS : 0};
    this_thread.ticking = on;
    timer_settime(this_thread.timer, 0, &(struct itimerspec){period, period}, NULL);
}

static void reset_backstop(void) {
    if (!TICKS_CAN_WAIT || !this_thread.has_timer)
        return;
    const bool on = vx_thread_watchdog.meter && !vx_thread_watchdog.holds;
    const struct itimerspec once = {.it_value.tv_nsec = on ? BACKSTOP_NS : 0};
    timer_settime(this_thread.backstop, 0, &once, NULL);
}

/* ---- Signals ---- */

void vx_watchdog_jump(vx_halt cause) {
    sigjmp_buf *landing = vx_thread_watchdog.landing;
    vx_thread_watchdog.landing = NULL;
    vx_thread_watchdog.cause = (sig_atomic_t)cause;
    siglongjmp(*landing, 1);
}

static bool may_jump(void) {
    return vx_thread_watchdog.landing && !vx_thread_watchdog.holds;
}

/* The jump restores no signal mask, since saving one is a system call. */
static _Noreturn void jump_from_handler(vx_halt cause, const ucontext_t *interrupted) {
    sigjmp_buf *landing = vx_thread_watchdog.landing;
    vx_thread_watchdog.landing = NULL;
    pthread_sigmask(SIG_SETMASK, &interrupted->uc_sigmask, NULL);
    vx_thread_watchdog.landing = landing;
    vx_watchdog_jump(cause);
}

static void on_tick(int number, siginfo_t *info, void *context) {
    (void)number;
    if (info->si_code != SI_TIMER)
        return;
    reset_backstop();
    vx_meter *meter = vx_thread_watchdog.meter;
    if (!meter) {
        set_ticking(false);
        return;
    }
    const uint64_t now_ns = read_clock(CLOCK_THREAD_CPUTIME_ID), since_ns = this_thread.started_ns;
    const uint64_t used_ns = meter->used_ns + (now_ns > since_ns ? now_ns - since_ns : 0);
    meter->late = used_ns > meter->soft_ns;
    meter->expired = used_ns > meter->hard_ns;
    if (meter->expired && may_jump())
        jump_from_handler(VX_HALT_TIME, context);
}

static void on_fault(int number, siginfo_t *info, void *context) {
    const bool sent = info->si_code <= 0;
    if (!sent && may_jump())
        jump_from_handler(VX_HALT_FAULT, context);
    for (size_t i = 0; i < VX_COUNT(faults); i++) {
        if (faults[i] != number)
            continue;
        if (earlier[i].sa_flags & SA_SIGINFO) {
            earlier[i].sa_sigaction(number, info, context);
            return;
        }
        sigaction(number, &earlier[i], NULL);
        if (sent) /* a real fault comes again by itself */
            raise(number);
    }
}

/* ---- Threads ---- */

static void end_thread(void *state) {
    const thread_clock *own = state;
    timer_delete(own->timer);
    if (TICKS_CAN_WAIT)
        timer_delete(own->backstop);
    if (own->signal_stack)
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    free(own->signal_stack);
}

/* A child inherits no timer, and its CPU clock starts again. */
static void after_fork(void) {
    this_thread = (thread_clock){.signal_stack = this_thread.signal_stack};
}

static void tick_on(int number) {
    const struct sigaction action = {.sa_sigaction = on_tick, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(number, &action, NULL);
}

static void install(void) {
    tick_on(SIGVTALRM);
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaddset(&action.sa_mask, SIGVTALRM);
    for (size_t i = 0; i < VX_COUNT(faults); i++)
        sigaction(faults[i], &action, &earlier[i]);
    VX_ASSERT(pthread_key_create(&thread_key, end_thread) == 0);
    pthread_atfork(NULL, NULL, after_fork);
}

static void unblock(int number) { /* workers start with all of them blocked */
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    pthread_sigmask(SIG_UNBLOCK, &one, NULL);
}

static timer_t make_timer(int number) {
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = number};
    event._sigev_un._tid = gettid();
    const int failed = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer);
    VX_ASSERT(!failed);
    unblock(number);
    return timer;
}

static void begin_thread(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
    thread_clock *own = &this_thread;
    own->timer = make_timer(SIGVTALRM);
    if (TICKS_CAN_WAIT)
        own->backstop = make_timer(SIGSYS);
    own->has_timer = true;
    pthread_setspecific(thread_key, own);

    /* For a recursion that the engine does not check. */
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_DISABLE) {
        own->signal_stack = vx_alloc(1, SIGNAL_STACK_BYTES);
        sigaltstack(&(stack_t){.ss_sp = own->signal_stack, .ss_size = SIGNAL_STACK_BYTES}, NULL);
    }
    for (size_t i = 0; i < VX_COUNT(faults); i++)
        unblock(faults[i]);
}

/* ---- Meters ---- */

vx_meter *vx_watchdog_switch(vx_meter *next) {
    vx_meter *running = vx_thread_watchdog.meter;
    if (next == running)
        return running;
    if (!this_thread.has_timer)
        begin_thread();
    if (TICKS_CAN_WAIT && !running) /* cmocka takes this signal over before each test */
        tick_on(SIGSYS);
    vx_thread_watchdog.meter = NULL; /* so that a tick sees nothing half changed */
    atomic_signal_fence(memory_order_seq_cst);
    const uint64_t now_ns = cpu_time();
    if (running)
        running->used_ns += now_ns - this_thread.started_ns;
    this_thread.started_ns = now_ns;
    atomic_signal_fence(memory_order_seq_cst);
    vx_thread_watchdog.meter = next;
    /* It is stopped by the first tick that finds no meter. */
    if (next && !this_thread.ticking)
        set_ticking(true);
    reset_backstop();
    return running;
}

uint64_t vx_watchdog_read(const vx_meter *meter) {
    const bool running = meter == vx_thread_watchdog.meter;
    return meter->used_ns + (running ? cpu_time() - this_thread.started_ns : 0);
}

void vx_watchdog_hold(void) {
    vx_thread_watchdog.holds++;
    reset_backstop();
    atomic_signal_fence(memory_order_seq_cst);
}

void vx_watchdog_release(void) {
    atomic_signal_fence(memory_order_seq_cst);
    vx_thread_watchdog.holds--;
    reset_backstop();
    const vx_meter *meter = vx_thread_watchdog.meter;
    if (meter && meter->expired && may_jump())
        vx_watchdog_jump(VX_HALT_TIME);
}
