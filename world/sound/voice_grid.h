/* Finds the nearest voices that reach a listener, without looking at all of them. */
#pragma once

#include "world/sound/sound.h"

enum {
    /* A voice is filed under each cube of 64 m that it reaches, by a hash. Those that carry further
     * than half of that share one list. */
    VX_VOICE_CELL_BITS = 2, /* of chunks */
    VX_MAX_AUDIBLE = 16,
};

typedef struct vx_voice_link {
    uint32_t voice, next;
} vx_voice_link;

/* All zeroes is an empty one. */
typedef struct vx_voice_grid {
    vx_voices voices;
    VX_ARRAY(vx_voice_link) links; /* the first is unused, so that 0 ends a list */
    VX_ARRAY(uint32_t) lists;
    uint32_t far;
} vx_voice_grid;

/* Nearest first. */
typedef struct vx_audible {
    unsigned count, limit; /* the limit is 1 to VX_MAX_AUDIBLE */
    struct {
        const vx_voice *voice;
        float distance_squared;
    } items[VX_MAX_AUDIBLE];
} vx_audible;

/* Call it after changing `voices`. */
void vx_voice_grid_build(vx_voice_grid *voice_grid);
/* Replaces the contents of `found`, up to its limit. */
void vx_voice_grid_search(const vx_voice_grid *voice_grid, vx_pos listener, vx_audible *found);
void vx_voice_grid_free(vx_voice_grid *voice_grid);
