/* Where an actor's animation stands: what the server runs, the protocol carries and a client poses.
 * It describes a steady motion from one tick on, so it changes only when that motion does. */
#pragma once

#include "core/buffer.h"

enum {
    VX_PHASE_CYCLE = 65536,
    VX_MAX_MODELS = 4096,
    VX_MAX_STATES = 32,
    VX_ANIMATION_NAME_SIZE = 32, /* of parts, clips, events, states and parameters, with the NUL */
    VX_MAX_PLAYBACK_BYTES = 19,
};

/* One moment of one state. */
typedef struct vx_frame {
    uint16_t phase;   /* of VX_PHASE_CYCLE */
    uint8_t blend[2]; /* 0 to 255 across the blend space's extent */
    uint8_t state;
    uint8_t entries; /* counts changes and restarts of the state, and wraps */
} vx_frame;

/* All zeroes is no animation. It has no padding, so it may be compared as bytes. */
typedef struct vx_playback {
    uint16_t model; /* numbered from 1 by the running server */
    uint16_t since; /* the low bits of the tick at which `now` and `faded` held */
    uint16_t rate;  /* phase per step */
    vx_frame now;
    vx_frame from;       /* held still while it fades out */
    uint8_t fade, faded; /* steps in all, and so far; both 0 without a fade */
} vx_playback;

void vx_write_playback(vx_writer *writer, const vx_playback *playback);
void vx_read_playback(vx_reader *reader, vx_playback *playback);
