/* What scripts can do to players. */
#pragma once

#include "server/scripts/runtime/bind.h"

/* The player on whom a method was called. */
vx_err vx_js_this_player(vx_js_call *call, vx_avatar **avatar);
/* A string of up to VX_MAX_NOTICE bytes, with whatever is not printable spelt out, line ends apart.
 */
vx_err vx_js_lines(vx_js_call *call, JSValueConst value, char lines[VX_MAX_NOTICE + 1]);
