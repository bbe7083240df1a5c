/* What a player's items have to do with their edits and hits, and using the held one. */
#pragma once

#include "server/game/avatar.h"

/* A slot of "main" with an item that places the block: the held one, or else the first. */
vx_err vx_hand_find_block(const vx_game *game, const vx_avatar *avatar, vx_block block,
                          uint32_t *slot);
/* For a block that has just been dug: wears the tool if it helped, and gives the drops. */
void vx_hand_harvest(vx_game *game, vx_avatar *avatar, vx_ivec3 at, vx_block block);

/* `at` is NULL if the player aims at no block. */
vx_err vx_avatar_use_item(vx_game *game, vx_avatar *avatar, const vx_ivec3 *at, vx_side side);
