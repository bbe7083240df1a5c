/* The rules for chat. */
#pragma once

#include "server/game/avatar.h"

/* Checks and logs a line. If it passes, the caller passes it on to everyone. */
vx_err vx_avatar_say(vx_game *game, vx_avatar *avatar, const char *text);
