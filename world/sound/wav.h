/* Reads WAV files. It trusts nothing, and any thread may use it. */
#pragma once

#include "core/memory.h"

enum {
    VX_WAV_MAX_SIZE = 16 << 20,
    VX_WAV_MAX_SAMPLES = 16 << 20,
    VX_WAV_MIN_RATE = 8000,
    VX_WAV_MAX_RATE = 192000,
    VX_WAV_MAX_CHANNELS = 2,
};

typedef struct vx_wav {
    uint32_t rate;   /* frames a second */
    uint32_t frames; /* at least 1 */
    uint16_t channels;
} vx_wav;

/* Unless `samples` is NULL it also decodes them, frame by frame. The caller frees them. */
vx_err vx_wav_read(vx_bytes file, vx_wav *wav, int16_t **samples);
