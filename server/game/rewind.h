/* Where every actor was in the last 250 ms, so that a hit is judged against what its player saw. */
#pragma once

#include "world/components/inputs.h"
#include "world/level/level.h"

typedef struct vx_past_place {
    vx_pos position;
    uint32_t life : 21; /* the low bits of the actor's, since slots are reused */
    uint32_t warps : 8;
    uint32_t up : 3;
} vx_past_place;

/* All zeroes at the start. */
typedef struct vx_rewind {
    struct {
        uint64_t tick;
        VX_ARRAY(vx_past_place) by_slot;
    } frames[VX_MAX_INPUT_LAG + 1];
} vx_rewind;

/* At the end of a step. */
void vx_rewind_record(vx_rewind *rewind, const vx_level *level);
/* The actor at `tick`, or as near to that as is allowed and known. Never before a teleport. */
vx_motion vx_rewind_motion(const vx_rewind *rewind, const vx_level *level, const vx_actor *actor,
                           uint64_t tick);
void vx_rewind_free(vx_rewind *rewind);
