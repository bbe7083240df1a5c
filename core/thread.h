/* Starting threads. */
#pragma once

#include <pthread.h>

#include "core/error.h"

/* It starts with signals blocked, which leaves those to the main thread. `name` has at most 15
 * characters. */
vx_err vx_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument);
