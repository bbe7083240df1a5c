/* Finds the nearest voices that reach a listener, without looking at all of them. */
#pragma once

#include "world/sound/sound.h"

enum {
    VX_VOICE_GRID_SIDE = 32, /* voices are filed by columns of chunks, which wrap after this many */
    VX_VOICE_GRID_TIERS = 2, /* by range: up to one chunk, and up to two. The rest share one list */
    VX_MAX_AUDIBLE = 16,
};

/* All zeroes is an empty one. */
typedef struct vx_voice_grid {
    vx_voices voices;
    /* Linked lists of an index + 1. */
    VX_ARRAY(uint32_t) next;
    uint32_t columns[VX_VOICE_GRID_TIERS][VX_VOICE_GRID_SIDE * VX_VOICE_GRID_SIDE], far;
    uint32_t in_tier[VX_VOICE_GRID_TIERS];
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
