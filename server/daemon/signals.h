/* Signals only set a flag, which the loop reads once a step. So they are safe from the first line
 * of main() to the last, with or without a loop, and a second one cannot cut a save short. */
#pragma once

#include <stdbool.h>

void vx_signals_install(void);
/* The name of the signal that asked for a stop, or NULL. */
const char *vx_signals_stop_cause(void);
/* Whether SIGHUP has come since the last call. */
bool vx_signals_take_reload(void);
