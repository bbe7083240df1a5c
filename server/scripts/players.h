/* What scripts can do to players. */
#pragma once

#include "server/scripts/bind.h"

/* The player on whom a method was called. */
vx_err vx_js_this_player(vx_js_call *call, vx_avatar **avatar);
/* After a script has set the look of an actor, which may be a player. */
void vx_js_turn_view(vx_js_call *call, const vx_actor *actor);
/* A string of up to VX_MAX_NOTICE bytes, with whatever is not printable spelt out, line ends apart.
 */
vx_err vx_js_lines(vx_js_call *call, JSValueConst value, char lines[VX_MAX_NOTICE + 1]);
