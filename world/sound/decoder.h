/* Reads WAV and Ogg Vorbis files. It trusts nothing, and any thread may use it. */
#pragma once

#include "core/memory.h"

enum {
    VX_SOUND_MAX_SIZE = 16 << 20,
    VX_SOUND_MAX_SAMPLES = 16 << 20,
    VX_SOUND_MIN_RATE = 8000,
    VX_SOUND_MAX_RATE = 192000,
    VX_SOUND_MAX_CHANNELS = 2,
};

typedef enum vx_sound_format { VX_SOUND_WAV, VX_SOUND_OGG } vx_sound_format;

typedef struct vx_sound_info {
    uint32_t rate;   /* frames a second */
    uint32_t frames; /* at least 1 */
    uint16_t channels;
} vx_sound_info;

typedef struct vx_decoder vx_decoder;

/* Checks the file's structure and limits, and decodes no samples. `file` must outlast the decoder.
 */
vx_err vx_decoder_open(vx_sound_format format, vx_bytes file, vx_sound_info *info,
                       vx_decoder **decoder);
/* The next `count` samples, which are whole frames, and no more than the file states. Those that
 * it turns out not to have are left as they are, and in an Ogg file that is an error. */
vx_err vx_decoder_read(vx_decoder *decoder, size_t count, int16_t *samples);
/* Accepts NULL. */
void vx_decoder_close(vx_decoder *decoder);

/* Opens and closes. */
vx_err vx_sound_describe(vx_sound_format format, vx_bytes file, vx_sound_info *info);
/* Decodes all of it, which can take a second, and keeps nothing. */
vx_err vx_sound_verify(vx_sound_format format, vx_bytes file);
