/* A rate limit that allows bursts. All zeroes is a full allowance. */
#pragma once

#include "core/memory.h"

typedef struct vx_allowance {
    uint64_t whole_at_us; /* when all that was spent has been earned back */
} vx_allowance;

/* Spends `count`, unless more than `burst` would then be spent. One is earned back every
 * `interval_us`. */
static inline bool vx_allowance_take_many(vx_allowance *allowance, uint64_t now_ms,
                                          uint64_t interval_us, uint64_t burst, uint64_t count) {
    uint64_t now_us = now_ms * 1000;
    uint64_t whole_at_us = VX_MAX(allowance->whole_at_us, now_us) + interval_us * count;
    if (whole_at_us - now_us > interval_us * burst)
        return false;
    allowance->whole_at_us = whole_at_us;
    return true;
}

static inline bool vx_allowance_take(vx_allowance *allowance, uint64_t now_ms, uint64_t interval_us,
                                     uint64_t burst) {
    return vx_allowance_take_many(allowance, now_ms, interval_us, burst, 1);
}
