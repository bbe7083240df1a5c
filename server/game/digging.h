/* Removing a block in survival, which takes time. A failure's message is for the player. */
#pragma once

#include "server/game/avatar.h"

/* The avatar must not be digging. Afterwards `avatar->dig.active` is false if the block needed no
 * time, and is gone already. */
vx_err vx_dig_begin(vx_game *game, vx_avatar *avatar, vx_ivec3 at);
/* Once in each step while it is active. A failure ends it, and so does the block's removal. */
vx_err vx_dig_continue(vx_game *game, vx_avatar *avatar);
