/* A decoded sound, shared by the voices that play it. The start of a long one is decoded at once,
 * and the rest by a thread of its own, which is far faster than playing. */
#pragma once

#include <stdatomic.h>

#include "core/memory.h"

typedef struct vx_audio_clip {
    unsigned holders;
    uint32_t rate, frames, channels;
    atomic_size_t decoded;     /* samples; the later ones are silent so far */
    struct vx_clip_rest *rest; /* NULL without such a thread */
    int16_t samples[];
} vx_audio_clip;

/* From an untrusted WAV or Ogg Vorbis file. The caller is the first holder. */
vx_err vx_audio_clip_decode(vx_bytes file, vx_audio_clip **clip);
/* Accepts NULL. */
void vx_audio_clip_release(vx_audio_clip *clip);
/* The level, about -1 to 1, at a place between frames. */
float vx_audio_clip_level(const vx_audio_clip *clip, double frame, unsigned channel, bool loop);
