/* Actors as arguments. */
#pragma once

#include "server/command/command.h"

/* An id, a player's name, or @ for the one that the caller has picked. It waits for an actor that
 * is not loaded. The pointer is good until the function returns. */
vx_err vx_arg_actor(vx_call *call, vx_actor **actor);
/* Likewise, but a player must be the caller, or have a role below the caller's. */
vx_err vx_arg_actor_to_change(vx_call *call, vx_actor **actor);
