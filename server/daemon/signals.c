#include "server/daemon/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_int stop_signal;
static atomic_bool reload_asked;

static void on_reload_signal(int number) {
    (void)number;
    reload_asked = true;
}

static void on_stop_signal(int number) {
    stop_signal = number;
}

void vx_signals_install(void) {
    const struct sigaction stop = {.sa_handler = on_stop_signal, .sa_flags = SA_RESTART};
    sigaction(SIGTERM, &stop, NULL);
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGHUP, &(struct sigaction){.sa_handler = on_reload_signal, .sa_flags = SA_RESTART},
              NULL);
    /* A vanished reader and a limit on file size must not end the game. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

const char *vx_signals_stop_cause(void) {
    int number = stop_signal;
    return number == SIGTERM ? "SIGTERM" : number == SIGINT ? "SIGINT" : NULL;
}

bool vx_signals_take_reload(void) {
    return atomic_exchange(&reload_asked, false);
}
