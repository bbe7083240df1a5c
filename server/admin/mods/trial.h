/* Runs work in a forked copy of the server, to learn whether it would succeed. Nothing that it
 * does there reaches the world, the players, the disk or the log. The server goes on meanwhile. */
#pragma once

#include <sys/types.h>

#include "world/storage/store.h"

typedef vx_err vx_trial_work(void *user);

/* All zeroes at the start. */
typedef struct vx_trial {
    pid_t copy; /* 0 if there is none */
    int answer;
    int fork_errno;
    uint64_t limit_ms;
    vx_snapshot *snapshot; /* keeps the pages that the copy reads from being reused */
} vx_trial;

/* Between steps. `limit_ms` is the CPU time after which the copy is given up. */
void vx_trial_begin(vx_trial *trial, vx_store *store, uint64_t limit_ms, vx_trial_work *work,
                    void *user);
/* For a worker. Yields the work's error with its message, or VX_ERR_BUSY if the copy got stuck and
 * another may do better. It passes if none was begun. */
vx_err vx_trial_await(vx_trial *trial);
/* Any thread. Ends the copy, if there is one. */
void vx_trial_end(vx_trial *trial);

/* For the work, when it can go no further without effects outside the copy: it passes. */
_Noreturn void vx_trial_pass(void);
