/* How the server is doing. Every part adds to it, and `status` and the metrics show it. */
#pragma once

#include "server/stats/counters.h"
#include "server/stats/log_budget.h"
#include "server/stats/overload.h"
#include "server/stats/timing.h"
#include "world/level/pacer.h"

/* All zeroes at the start. */
typedef struct vx_stats {
    uint64_t started_ns, advanced_ns; /* the host's time at its first and its latest advance */
    int64_t backup_unix_ms;           /* of the last one without damage, or 0 */
    struct {
        uint64_t generated, read; /* chunks */
    } unloaded_worlds;
    vx_pacer pacer;
    vx_timing timing;
    vx_overload overload;
    vx_refusals refusals;
    vx_log_budget log_budget;
    struct vx_monitor *monitor; /* which owns the next two */
    struct vx_feed *feed;
    struct vx_samples *samples;
} vx_stats;
