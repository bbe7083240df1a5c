/* The rules for placing and removing blocks. A failure's message is for the player. */
#pragma once

#include "server/game/avatar.h"

/* Applies the checks that hold for every author, and then changes the block. */
vx_err vx_edit_block(vx_game *game, vx_ivec3 at, vx_block block, uint32_t author);

vx_err vx_avatar_place(vx_game *game, vx_avatar *avatar, vx_ivec3 at, vx_block block);
vx_err vx_avatar_remove(vx_game *game, vx_avatar *avatar, vx_ivec3 at);
