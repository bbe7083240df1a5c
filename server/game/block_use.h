/* A player's use of a block. A failure's message is for the player. */
#pragma once

#include "server/game/avatar.h"

vx_err vx_avatar_use_block(vx_game *game, vx_avatar *avatar, vx_ivec3 at, vx_side side);
