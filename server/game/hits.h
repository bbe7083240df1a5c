/* The rules for hitting and using actors. `tick` is when the player saw the target.  A failure's
 * message is for the player. */
#pragma once

#include "server/game/avatar.h"

vx_err vx_avatar_hit(vx_game *game, vx_avatar *avatar, vx_actor_id id, uint64_t tick);
vx_err vx_avatar_use(vx_game *game, vx_avatar *avatar, vx_actor_id id, uint64_t tick);

/* What any hit or use needs: a running game, a player who can act, and room in their rate. */
vx_err vx_avatar_begin_touch(vx_game *game, vx_avatar *avatar, vx_pos *eye);
