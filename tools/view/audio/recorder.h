/* Writes a mixer's output to a WAV file, at the pace of the host's clock. */
#pragma once

#include "view/audio/mixer.h"

enum { VX_RECORDER_MAX_HOURS = 6 }; /* a WAV file's sizes have 32 bits */

typedef struct vx_recorder vx_recorder;

vx_err vx_recorder_open(const char *path, vx_recorder **recorder);
/* Pulls what is due since the first call. After a failure or the limit, it writes no more. */
void vx_recorder_advance(vx_recorder *recorder, vx_mixer *mixer, uint64_t now_ms);
/* Reports the first failure. Accepts NULL. */
vx_err vx_recorder_close(vx_recorder *recorder);
