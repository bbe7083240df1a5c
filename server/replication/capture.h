/* Writes what a step did to the actors into its frame. */
#pragma once

#include "server/replication/viewer_map.h"
#include "server/snapshots/frame.h"
#include "world/level/level.h"

/* What the frames have said of one slot. */
typedef struct vx_captured {
    uint32_t life; /* the actor's; 0 if they have described none */
    uint32_t revision;
    uint32_t described_at; /* a tick */
    bool waits;            /* for a description */
} vx_captured;

/* All zeroes at the start. */
typedef struct vx_capture {
    VX_ARRAY(vx_captured) by_slot;
    VX_ARRAY(uint32_t) changed; /* scratch: slots */
    uint64_t tick;              /* of the latest frame */
    size_t first_slot;          /* where descriptions go on, if the last step had too many */
    vx_writer value;
} vx_capture;

void vx_capture_take(vx_capture *capture, const vx_level *level, const vx_viewer_map *viewer_map,
                     size_t viewers, vx_world_frame *frame);
void vx_capture_free(vx_capture *capture);
