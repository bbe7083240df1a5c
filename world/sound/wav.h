/* Reads RIFF WAVE files of integer PCM. It trusts nothing, and any thread may use it. */
#pragma once

#include "core/memory.h"

enum {
    VX_WAV_MAX_SIZE = 16 << 20,
    VX_WAV_MIN_RATE = 8000,
    VX_WAV_MAX_RATE = 192000,
    VX_WAV_MAX_CHANNELS = 2,
};

typedef struct vx_wav {
    uint32_t rate;   /* frames a second */
    uint32_t frames; /* at least 1 */
    uint16_t channels;
    uint16_t sample_size;   /* 1 to 4 bytes, little-endian; signed unless it is 1 */
    const uint8_t *samples; /* frame by frame; it points into the file */
} vx_wav;

vx_err vx_wav_parse(vx_bytes file, vx_wav *wav);
