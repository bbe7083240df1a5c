/* A world's sky and uniform field. They begin as its terrain file gives them, follow edits of that
 * file, and are saved with the world, as is what scripts and commands have made of the sky. */
#pragma once

#include "server/game/game.h"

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
