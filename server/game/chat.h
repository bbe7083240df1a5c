/* The rules for chat. */
#pragma once

#include "server/game/avatar.h"

/* Checks and logs a line. If it passes, the caller passes it on to everyone. */
vx_err vx_avatar_say(vx_game *game, vx_avatar *avatar, const char *text);

/* The two checks of a private message. The first is for mutes and rate limits, and counts it. */
vx_err vx_avatar_take_turn_to_speak(vx_game *game, vx_avatar *avatar);
/* A silent veto has no message. */
vx_err vx_avatar_ask_to_whisper(vx_game *game, const vx_avatar *avatar, const char *to,
                                const char *text);
