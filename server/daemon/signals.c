#include "server/daemon/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_int stop_signal;

static void on_stop_signal(int number) {
    stop_signal = number;
}

void vx_signals_install(void) {
    const struct sigaction stop = {.sa_handler = on_stop_signal, .sa_flags = SA_RESTART};
    sigaction(SIGTERM, &stop, NULL);
    sigaction(SIGINT, &stop, NULL);
    /* A closed terminal, a vanished reader and a limit on file size must not end the game. */
    signal(SIGHUP, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

const char *vx_signals_stop_cause(void) {
    int number = stop_signal;
    return number == SIGTERM ? "SIGTERM" : number == SIGINT ? "SIGINT" : NULL;
}
