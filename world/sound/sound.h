/* Sounds as the simulation makes them. The level gathers a frame's sounds, and its host takes them
 * to whoever is in earshot. Main thread only. */
#pragma once

#include "world/level/level.h"

enum {
    VX_MAX_SOUND_VOLUME = 4,
    VX_MAX_SOUND_PITCH = 4,
    VX_MAX_SOUND_RANGE = 256,       /* m */
    VX_DEFAULT_SOUND_RANGE = 32,    /* m */
    VX_FOOTSTEP_RANGE = 16,         /* m */
    VX_MAX_SOUNDS_PER_FRAME = 2048, /* those that may be lost get half; the rest are dropped */
};

#define VX_MIN_SOUND_PITCH 0.25f

/* What is kept of game/MOD/sounds/NAME.wav or .ogg. It lasts as long as the level. */
typedef struct vx_sound {
    vx_id id;
    uint32_t frames, rate;
    bool gone; /* its mod has dropped it, and only voices under way still have it */
} vx_sound;

typedef struct vx_sound_def {
    const vx_id *id;   /* an empty text plays nothing */
    vx_actor_id actor; /* it follows this actor; 0 stays at `position` */
    vx_pos position;
    float volume;     /* 1 is as recorded */
    float pitch;      /* 2 is an octave up, and twice as fast */
    float range;      /* m: nobody further away hears it */
    bool spatial;     /* otherwise it has no direction, and does not fade with distance */
    bool may_be_lost; /* for frequent ones, which give way to the rest */
    bool silent;      /* it comes from a hidden actor */
} vx_sound_def;

/* Spatial, as recorded, with the default range, and not to be lost. */
vx_sound_def vx_sound_at(const vx_id *id, vx_pos position);
vx_sound_def vx_sound_from(const vx_id *id, const vx_actor *actor);

/* For `configure`: reads and checks the file now, unless it is known. An empty identifier passes,
 * and so does any in a level without resources, which is silent. */
vx_err vx_sound_require(vx_level *level, const vx_id *id);
/* NULL unless it was required, or loaded with its mod. */
const vx_sound *vx_sound_find(const vx_level *level, const vx_id *id);
/* For names as people type them: the message offers the nearest. */
vx_err vx_sound_look_up(const vx_level *level, const char *name, const vx_sound **sound);

/* Plays a known sound once; the numbers are brought within their limits. False if there is no
 * such sound or the frame is full. It reads no file. */
bool vx_sound_play(vx_level *level, const vx_sound_def *def);
/* A little off 1, so that repeats differ. It leaves level->random alone: whether a block has a
 * sound must not change the game. */
float vx_sound_varied_pitch(const vx_level *level, uint64_t salt);
/* Plays the place or remove sound that goes with a change. */
void vx_sound_block_change(vx_level *level, const vx_block_change *change);

/* The rest is for hosts. */

/* A sound that has been started. */
typedef struct vx_voice {
    const vx_sound *sound;
    uint64_t handle;  /* an audio source's, by which it is stopped; 0 for the rest */
    uint64_t started; /* the level's tick */
    vx_actor_id actor;
    vx_pos position;
    float volume, pitch, range;
    bool spatial, may_be_lost, loop;
} vx_voice;

/* How far into its sound it is at `tick`. One that does not loop runs past the end. */
uint64_t vx_voice_frame(const vx_voice *voice, uint64_t tick);

typedef VX_ARRAY(vx_voice) vx_voices;

typedef struct vx_sounds {
    vx_map known; /* vx_sound by identifier */
    uint64_t last_handle;
} vx_sounds;

vx_sounds *vx_sounds_create(void);
void vx_sounds_destroy(vx_sounds *sounds);
/* Reads, or reads again, all of a mod's sounds. A bad one only earns a warning here. */
vx_err vx_sounds_load(vx_level *level, const char *mod);
/* Swaps what the two know of the mod's sounds. Each sound keeps its address. */
void vx_sounds_exchange(vx_sounds *a, vx_sounds *b, const char *mod);
/* Requires every sound that a block type names. With `mod`, only if the sound or the block is that
 * mod's. */
vx_err vx_sounds_check_blocks(vx_level *level, const char *mod);
