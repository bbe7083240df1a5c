/* All mods together get a fixed part of each step, on average. A mod owes what it takes, each step
 * pays off the debts in equal parts, and one that owes too much sits steps out. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct vx_scripts vx_scripts;

/* Recordings hold the numbers. */
typedef enum vx_throttle_level {
    VX_THROTTLE_NONE,
    VX_THROTTLE_PERIODIC, /* no timers, step events, updates of actors, decorators or promises */
    VX_THROTTLE_ALL,      /* nothing at all, since that was not enough */
} vx_throttle_level;

/* One mod's. All zeroes at the start. */
typedef struct vx_share {
    vx_throttle_level rest; /* in this step */
    bool throttled;         /* it has sat a step out lately */
    uint64_t skipped;       /* all the steps that it has sat out */
    uint64_t step_ns;       /* taken in this step */

    /* Its own. */
    uint64_t debt_ns, last_ns;
    unsigned rested; /* steps in a row before this one */
    unsigned steps_since_rest;
    bool chosen;
} vx_share;

/* When a step ends, before the budgets are renewed. */
void vx_shares_step(vx_scripts *scripts);
/* The game time since the mod's periodic work last ran. */
double vx_share_seconds(const vx_share *share);
