/* The game's rules for damage and knock-back. */
#pragma once

#include "server/game/avatar.h"

/* Passes the level's damage and impacts to the subscribers, and its knock-backs to the players,
 * from now on. */
void vx_combat_watch_level(vx_game *game);
/* Whether one player may hurt another. A failure's message is for the attacker. */
vx_err vx_combat_check_pvp(const vx_game *game, const vx_actor *attacker, const vx_actor *target);
