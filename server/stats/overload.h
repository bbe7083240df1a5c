/* What a server that cannot keep up gives up, and when it takes that back. It goes by the host's
 * clock alone, so a run with the same times is the same run. */
#pragma once

#include "core/memory.h"

struct vx_server;

/* Each level includes those before it. */
typedef enum vx_degradation {
    VX_DEGRADED_NOTHING,
    VX_DEGRADED_UPDATES,
    VX_DEGRADED_TERRAIN,
    VX_DEGRADED_AI,
} vx_degradation;

/* What is rationed happens once in this many turns. */
enum { VX_RATION = 4 };

/* All zeroes at the start. */
typedef struct vx_overload {
    vx_degradation level;
    uint64_t steps_degraded;

    unsigned steps, late_steps; /* in the present second */
    unsigned calm_seconds, seconds_since_easing;
    unsigned relapses; /* in a row; each doubles the calm that is needed */
} vx_overload;

/* After the host's turn, in which `steps` were run. They were late if more than one was due. */
void vx_overload_note(struct vx_server *server, unsigned steps, bool late);
