/* Loading a script in three parts, so that main.js can run on a worker and no step waits for it.
 * vx_script_load() does them in a row. */
#pragma once

#include "server/scripts/runtime.h"

/* All that main.js can learn of the server, copied. */
typedef struct vx_script_origin {
    uint64_t seed;
    int64_t unix_ms;
    int64_t budget_ms, memory_mib;
    char *directories[3]; /* mods, data and user; NULL without a server */
    bool replays;
    bool timed_out;
} vx_script_origin;

/* Main thread. It takes the mod, the limits and the server from `def`, and runs nothing. The result
 * may be destroyed on any thread until it is adopted. */
vx_script *vx_script_create(const vx_script_def *def) VX_ALLOCATES;
/* Any thread. With no resources it has only the files in script->imports. In a replay this is left
 * to vx_script_adopt(), which knows whether the recorded load was stopped. */
void vx_script_run_main(vx_script *script, const char *version, vx_resources *resources);
/* Main thread. Fails, and destroys it, if main.js did. */
vx_err vx_script_adopt(vx_script *script, const vx_script_def *def);

/* runtime.c: the engine's interrupt handler, with the script as `user`. */
int vx_script_poll(JSRuntime *runtime, void *user);
