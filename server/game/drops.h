/* Putting items on the ground. It cannot fail: in a chunk that is not loaded, or at
 * world.max_actors, a stack is stored until it can appear. It runs no mod's code.
 *
 * A stack is in the same commit as whatever it came from, provided that it is dropped before the
 * step's vx_actor_store_step(). */
#pragma once

#include "server/game/avatar.h"

/* A copy of the stack, which may be empty. The position must be in the world. */
void vx_drop_stack(vx_game *game, vx_pos at, vx_vec3 velocity, const vx_stack *stack);
/* Likewise, with a little speed in a random direction. */
void vx_scatter_stack(vx_game *game, vx_pos at, const vx_stack *stack);
/* Scatters all that the inventory holds, and leaves it empty. */
void vx_spill_inventory(vx_game *game, vx_pos at, vx_inventory *inventory);
/* Into the player's inventory. What does not fit is scattered at `at`. */
void vx_avatar_give_at(vx_game *game, vx_avatar *avatar, const vx_stack *stack, vx_pos at);
/* Likewise, where the player is. */
void vx_avatar_give(vx_game *game, vx_avatar *avatar, const vx_stack *stack);

/* As vx_items.spill. */
void vx_spill_actor(vx_level *level, vx_actor *actor, vx_inventory *inventory);
/* Before the last save: what those that are not persistent hold would go with them. */
void vx_spill_transient_actors(vx_game *game);
