/* Finds an accepted player a safe place to stand, and joins them there. The same after a death. */
#pragma once

#include "server/sessions/session.h"
#include "world/level/factory.h"

enum { VX_ARRIVAL_VIEW_DISTANCE = 4 }; /* holds all that the search for ground can reach */

/* Call it each step while the client is arriving. */
void vx_arrival_step(vx_server *server, vx_connection *client);
/* Unless the player is known to be in free space, holds them until the blocks there have loaded. */
void vx_arrival_after_teleport(vx_server *server, const vx_actor *actor, bool free_there);
/* Call it each step while the client is playing. */
void vx_respawn_step(vx_server *server, vx_connection *client);

/* At the start: fails unless the game has a class that players can be. */
vx_err vx_arrival_check_player_class(const vx_factory *factory);
