/* A decoded sound, shared by the voices that play it. */
#pragma once

#include "core/memory.h"

typedef struct vx_audio_clip {
    unsigned holders;
    uint32_t rate, frames, channels;
    int16_t samples[];
} vx_audio_clip;

/* From an untrusted WAV file. The caller is the first holder. */
vx_err vx_audio_clip_decode(vx_bytes file, vx_audio_clip **clip);
/* Accepts NULL. */
void vx_audio_clip_release(vx_audio_clip *clip);
/* The level, about -1 to 1, at a place between frames. */
float vx_audio_clip_level(const vx_audio_clip *clip, double frame, unsigned channel, bool loop);
