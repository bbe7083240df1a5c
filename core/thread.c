#include "core/thread.h"

#include <signal.h>

#include "core/memory.h"

vx_err vx_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    for (size_t i = 0; i < VX_COUNT(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    const int failure = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure)
        return vx_fail(VX_ERR_IO, "cannot start a thread: %s", strerror(failure));
    pthread_setname_np(*thread, name);
    return VX_OK;
}
