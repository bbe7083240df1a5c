/* Decides how much work an overloaded server skips. It depends only on the host's clock, so a
 * replay decides the same. */
#pragma once

#include "core/memory.h"

/* Each level includes those before it. */
typedef enum vx_degradation {
    VX_DEGRADED_NOTHING,
    VX_DEGRADED_UPDATES,
    VX_DEGRADED_TERRAIN,
    VX_DEGRADED_AI,
} vx_degradation;

/* Degraded work is done once in this many times. */
enum { VX_DEGRADED_INTERVAL = 4 };

/* All zeroes at the start. */
typedef struct vx_overload {
    vx_degradation level;
    uint64_t steps_degraded;
    unsigned steps, late_steps; /* in the present second */
    unsigned calm_seconds, seconds_since_easing;
    unsigned relapses; /* in a row; each doubles the calm that is needed */
} vx_overload;

/* After the host has run `steps` at once. `may_degrade` is the setting server.degrade. */
void vx_overload_note(vx_overload *overload, bool may_degrade, unsigned steps, bool late);
