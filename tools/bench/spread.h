/* How a figure in whole milliseconds is distributed. */
#pragma once

#include <stdint.h>

enum { VX_SPREAD_MS = 8192 };

/* All zeroes is empty. Longer times count as the longest that fits, except in `worst`. */
typedef struct vx_spread {
    uint64_t total, worst;
    uint32_t counts[VX_SPREAD_MS];
} vx_spread;

void vx_spread_add(vx_spread *spread, uint64_t ms);
/* Prints NAME_median_ms, NAME_p99_ms and NAME_worst_ms. */
void vx_spread_print(const vx_spread *spread, const char *prefix, const char *name);
