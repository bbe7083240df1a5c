/* Turns the time that has passed into whole steps. */
#pragma once

#include "core/memory.h"
#include "world/blocks/position.h"

#define VX_STEP_NS ((uint64_t)VX_STEP_MS * 1000000)

enum {
    VX_MAX_FRAMES_PER_ADVANCE = 4, /* so that a host that is catching up still serves the network */
    VX_MAX_FRAMES_OWED = 16,       /* time beyond this is given up */
};

/* All zeroes at the start. */
typedef struct vx_pacer {
    uint64_t owed_ns;
    uint64_t frames_skipped;
} vx_pacer;

/* Returns how many steps to run now. Call vx_pacer_take() before each. */
static inline unsigned vx_pacer_add(vx_pacer *pacer, uint64_t elapsed_ns) {
    pacer->owed_ns += elapsed_ns;
    const uint64_t owed = pacer->owed_ns / VX_STEP_NS;
    if (owed > VX_MAX_FRAMES_OWED) {
        pacer->frames_skipped += owed - VX_MAX_FRAMES_OWED;
        pacer->owed_ns -= (owed - VX_MAX_FRAMES_OWED) * VX_STEP_NS;
    }
    return (unsigned)VX_MIN(owed, VX_MAX_FRAMES_PER_ADVANCE);
}

static inline void vx_pacer_take(vx_pacer *pacer) {
    pacer->owed_ns -= VX_STEP_NS;
}
