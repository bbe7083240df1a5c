/* What makes a spectator unseen. What they may not touch is refused by vx_avatar_eye(). */
#pragma once

#include "server/game/avatar.h"

/* Call it when the mode has changed, and when the player's actor has been spawned. */
void vx_avatar_follow_mode(vx_game *game, vx_avatar *avatar);
