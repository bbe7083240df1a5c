/* Mixes the sounds that a client hears into stereo. It has no clock, thread or device: time passes
 * as frames are pulled. audio.h puts it to work. */
#pragma once

#include "client/client.h"
#include "core/memory.h"
#include "core/vec.h"

enum {
    VX_MIXER_RATE = 48000,    /* frames a second */
    VX_MIXER_MAX_VOICES = 48, /* beyond them, the faintest sound that does not loop gives way */
};

typedef struct vx_mixer vx_mixer;

typedef struct vx_listener {
    double position[3];
    vx_vec3 forward, up; /* any length; the right ear points along forward x up */
} vx_listener;

typedef struct vx_stereo {
    int16_t left, right;
} vx_stereo;

/* What the mixer asks its host. vx_mixer_pull calls neither. */
typedef struct vx_mixer_host {
    /* A WAV or Ogg Vorbis file, which is copied. Empty while it has not arrived. */
    vx_bytes (*find_sound)(void *user, const char *id);
    /* False if the actor is not in view. */
    bool (*find_actor)(void *user, uint64_t actor, double position[3]);
    void *user;
} vx_mixer_host;

vx_mixer *vx_mixer_create(vx_mixer_host host);
/* Accepts NULL. */
void vx_mixer_destroy(vx_mixer *mixer);
/* Takes any of the client's events. */
void vx_mixer_event(vx_mixer *mixer, const vx_client_event *event);
/* Moves the listener, and the sounds that follow actors. All is silent before the first call. */
void vx_mixer_listen(vx_mixer *mixer, const vx_listener *listener);
void vx_mixer_pull(vx_mixer *mixer, vx_stereo *frames, size_t count);
