/* Which world a call runs in. Private to call.c. */
#pragma once

#include "server/command/command.h"

/* Before each run. The first time, it takes the operator's option from the words, and waits for
 * that world or the player's. Later it fails if that has closed. */
vx_err vx_call_enter_world(vx_call *call);
/* Moves on to the main world, for a call that has no more to do there. */
void vx_call_follow_main(vx_call *call);
