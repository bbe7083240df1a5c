/* A world's sky and uniform field. They begin as its terrain file gives them, follow edits of that
 * file, and are saved with the world, as is what scripts and commands have made of the sky. */
#pragma once

#include "world/terrain/environment.h"

typedef struct vx_game vx_game;
typedef struct vx_avatar vx_avatar;

typedef struct vx_game_environment {
    vx_environment terrain; /* as its file was last read */
    vx_sky_fade sky;        /* in ticks */
    uint32_t revision;      /* of `sky`; never 0 once the world has loaded */
    uint32_t mods_revision; /* at which the file was read */
    bool fading;
} vx_game_environment;

/* Once the world and its engine exist. */
vx_err vx_game_load_environment(vx_game *game);
/* Each step, before anything reads light or fields. */
void vx_game_follow_environment(vx_game *game);

vx_sky vx_game_sky(const vx_game *game);
/* What a change of some members starts from: where the sky is going. */
vx_sky vx_game_final_sky(const vx_game *game);
void vx_game_set_sky(vx_game *game, const vx_sky *sky, double fade_seconds);
/* Nothing while the sky is the terrain's. */
void vx_game_write_sky_digest(const vx_game *game, vx_writer *out);

bool vx_game_limits_falls(const vx_game *game);
/* If so, call this each step. True once the player has fallen as far as the terrain allows. */
bool vx_avatar_falls_too_far(const vx_game *game, vx_avatar *avatar);
