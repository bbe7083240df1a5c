/* Runs work in a forked copy of the server, to learn whether it would succeed. Nothing that it
 * does there reaches the world, the players, the disk or the log. */
#pragma once

#include "server/tape/tape.h"

typedef vx_err vx_trial_work(void *user);

/* Between steps. Waits for the copy, and yields the work's error with its message. A replay yields
 * what was recorded. `limit_ms` is the CPU time after which the copy is given up. */
vx_err vx_trial_run(vx_tape *tape, uint64_t limit_ms, vx_trial_work *work, void *user);
