/* The state of environment.c. */
#pragma once

#include "world/terrain/environment.h"

typedef struct vx_game_environment {
    vx_environment terrain; /* as its file was last read */
    vx_sky_fade sky;        /* in ticks */
    uint32_t revision;      /* of `sky`; never 0 once the world has loaded */
    uint32_t mods_revision; /* at which the file was read */
    bool fading;
} vx_game_environment;
