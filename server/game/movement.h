/* A player's inputs, and the changes to their movement that their client must hear of first. */
#pragma once

#include "server/game/avatar.h"

void vx_avatar_input(const vx_game *game, vx_avatar *avatar, vx_input input);

/* These four take effect at a step far enough ahead for the player's client to hear of it first. */
void vx_avatar_set_gait(const vx_game *game, vx_avatar *avatar, vx_gait gait);
void vx_avatar_set_flying(const vx_game *game, vx_avatar *avatar, bool flying);
void vx_avatar_set_field_strength(const vx_game *game, vx_avatar *avatar, float factor);
void vx_avatar_knock_back(const vx_game *game, vx_avatar *avatar, vx_vec3 velocity);

/* Turns the player's view to the look that their actor has just been given. */
void vx_avatar_force_look(const vx_game *game, vx_avatar *avatar);

/* For a replay's digest: flying, the field's strength and the place of a respawn, if they are set.
 */
void vx_avatar_write_movement_digest(const vx_avatar *avatar, vx_writer *out);
