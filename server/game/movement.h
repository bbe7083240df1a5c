/* A player's inputs, and the changes to their movement that their client must hear of first. */
#pragma once

#include "server/game/avatar.h"

void vx_avatar_input(const vx_game *game, vx_avatar *avatar, vx_input input);

/* `round_trip_ms` is that of the player's connection. */

/* Changes the player's speeds at a step far enough ahead for their client to hear of it first. */
void vx_avatar_set_gait(const vx_game *game, vx_avatar *avatar, vx_gait gait,
                        uint32_t round_trip_ms);
/* Turns the player's view to the look that their actor has just been given. */
void vx_avatar_force_look(const vx_game *game, vx_avatar *avatar, uint32_t round_trip_ms);
