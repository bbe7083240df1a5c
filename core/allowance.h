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

/* For a cost that is known only afterwards, and may be larger than the burst. */
static inline void vx_allowance_charge(vx_allowance *allowance, uint64_t now_ms, uint64_t cost_us) {
    allowance->whole_at_us = VX_MAX(allowance->whole_at_us, now_ms * 1000) + cost_us;
}

/* Until no more than `burst_us` is left to earn back; 0 if that is so now. */
static inline uint64_t vx_allowance_wait_us(vx_allowance allowance, uint64_t now_ms,
                                            uint64_t burst_us) {
    const uint64_t covered_us = now_ms * 1000 + burst_us;
    return VX_MAX(allowance.whole_at_us, covered_us) - covered_us;
}

static inline bool vx_allowance_take(vx_allowance *allowance, uint64_t now_ms, uint64_t interval_us,
                                     uint64_t burst) {
    return vx_allowance_take_many(allowance, now_ms, interval_us, burst, 1);
}
