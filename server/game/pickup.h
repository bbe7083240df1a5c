/* Players throwing items, and picking up what lies near them. */
#pragma once

#include "server/game/avatar.h"

/* From a slot of "main". A count above the slot's means all. A failure's message is for the player.
 */
vx_err vx_avatar_throw(vx_game *game, vx_avatar *avatar, uint32_t slot, uint32_t count);

/* Also moves the dropped stacks. */
void vx_pickup_step(vx_game *game);
