/* The host's clock. It is an input like any other, so no part reads a clock of its own. */
#pragma once

#include <stdint.h>

typedef struct vx_time {
    uint64_t ns;     /* monotonic, from any origin: it drives everything */
    int64_t unix_ms; /* only for dates in records */
} vx_time;

static inline uint64_t vx_time_ms(const vx_time *time) {
    return time->ns / 1000000;
}
