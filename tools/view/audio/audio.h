/* A client's sound, played on the sound device, recorded in a WAV file, or both. Main thread only.
 * The functions that take a vx_audio accept NULL, and then do nothing. */
#pragma once

#include "view/audio/mixer.h"

typedef struct vx_audio vx_audio;

typedef struct vx_audio_def {
    const vx_client *client; /* it must download content, and outlive the last update and event */
    bool play;               /* without a sound device there is a warning, and no error */
    const char *record_path; /* or NULL */
} vx_audio_def;

vx_err vx_audio_open(const vx_audio_def *def, vx_audio **audio);
/* Takes any of the client's events. Loops are announced once, so pass them from the start. */
void vx_audio_event(vx_audio *audio, const vx_client_event *event);
/* Call it for each frame. The recording starts at the first call, and keeps pace with `now_ms`. */
void vx_audio_update(vx_audio *audio, const vx_listener *listener, uint64_t now_ms);
/* Fails if the recording could not be written. */
vx_err vx_audio_close(vx_audio *audio);
