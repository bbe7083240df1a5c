/* What scripts can do to players. */
#pragma once

#include "server/scripts/runtime/bind.h"

/* The player on whom a method was called. */
vx_err vx_js_this_player(vx_js_call *call, vx_avatar **avatar);
