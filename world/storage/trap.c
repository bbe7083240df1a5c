#include "world/storage/trap.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "core/log.h"
#include "world/storage/tables.h"

/* Not SIGABRT: that is how the program gives up when it is out of memory, and it says so itself. */
static const int fatal[] = {SIGBUS, SIGSEGV, SIGFPE};
static struct sigaction earlier[VX_COUNT(fatal)];
static _Thread_local const char *volatile blamed;

void vx_trap_spring(const char *file, const char *cause) {
    vx_log_error("%s is damaged: %s; " VX_REPAIR_ADVICE, file, cause);
    _exit(1);
}

static void on_fault(int number, siginfo_t *info, void *context) {
    (void)context;
    bool sent = info->si_code <= 0;
    if (blamed && (!sent || info->si_pid == getpid()))
        vx_trap_spring(blamed, number == SIGBUS ? "it is cut short, or the disk cannot read it"
                                                : "a page is overwritten");
    for (size_t i = 0; i < VX_COUNT(fatal); i++)
        if (fatal[i] == number)
            sigaction(number, &earlier[i], NULL);
    if (sent) /* a real fault comes again by itself */
        raise(number);
}

static void install(void) {
    const struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < VX_COUNT(fatal); i++)
        sigaction(fatal[i], &action, &earlier[i]);
}

void vx_trap_blame(const char *file) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
    blamed = file;
}
