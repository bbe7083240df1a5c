/* Counters for `status` and the metrics. All start as zeroes. */
#pragma once

#include "core/array.h"

/* Upper bounds, in microseconds. */
#define VX_HISTOGRAM_BOUNDS \
    250, 500, 1000, 2000, 4000, 8000, 12000, 16000, 32000, 64000, 128000, 512000, 2000000, 8000000

enum { VX_HISTOGRAM_BUCKETS = VX_COUNT(((const uint32_t[]){VX_HISTOGRAM_BOUNDS})) };

typedef struct vx_histogram {
    uint64_t buckets[VX_HISTOGRAM_BUCKETS]; /* each above the one before, and up to its own bound */
    uint64_t count, sum_us;
} vx_histogram;

void vx_histogram_add(vx_histogram *histogram, uint64_t microseconds);

typedef struct vx_refusal_count {
    const char *what, *cause;
    uint64_t count;
} vx_refusal_count;

typedef VX_ARRAY(vx_refusal_count) vx_refusals;

/* Both words must be static, which also bounds their number. */
void vx_refusals_add(vx_refusals *refusals, const char *what, const char *cause);
