/* Changing a player's mode. Read it from avatar->belongings.mode. */
#pragma once

#include "server/game/avatar.h"

/* Stores it and, if it differs, tells the client and the subscribers. */
void vx_avatar_set_mode(vx_game *game, vx_avatar *avatar, vx_mode mode);
