/* Throttles mods so that together they get a fixed part of each step, on average. The time that a
 * mod uses is a debt, each step pays off the debts in equal parts, and a mod that owes too much
 * skips steps. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct vx_scripts vx_scripts;

/* The numbers are stored in recordings. */
typedef enum vx_throttle_level {
    VX_THROTTLE_NONE,
    VX_THROTTLE_PERIODIC, /* no timers, step events, updates of actors, decorators or promises */
    VX_THROTTLE_ALL,      /* nothing at all, since that was not enough */
} vx_throttle_level;

/* One mod's. All zeroes at the start. */
typedef struct vx_share {
    vx_throttle_level rest; /* in this step */
    bool throttled;         /* it has skipped a step recently */
    uint64_t skipped;       /* steps skipped in all */
    uint64_t step_ns;       /* taken in this step */

    /* Private. */
    uint64_t debt_ns, last_ns;
    unsigned rested; /* consecutive steps skipped before this one */
    unsigned steps_since_rest;
    bool chosen;
} vx_share;

/* When a step ends, before the budgets are renewed. */
void vx_shares_step(vx_scripts *scripts);
/* The game time since the mod's periodic work last ran. */
double vx_share_seconds(const vx_share *share);
