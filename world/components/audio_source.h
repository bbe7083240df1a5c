/* An audio source plays one sound from its actor, once or as a loop, while the game is started. */
#pragma once

#include "world/level/builtin.h"
#include "world/level/component.h"
#include "world/sound/sound.h"

typedef struct vx_audio_source {
    vx_id sound;
    float volume, pitch, range;
    bool loop, spatial, playing;

    /* The rest is its own. */
    const vx_sound *found; /* NULL without a sound */
    vx_voice voice;        /* what is sounding; all zeroes while nothing is */
    bool begun;
} vx_audio_source;

extern const vx_component_type vx_audio_source_type;

/* Replaces the contents of `voices` with what the enabled sources are playing now. */
void vx_audio_sources_list(const vx_level *level, vx_voices *voices);
