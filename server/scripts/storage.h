/* `storage`, and each player's. */
#pragma once

#include "server/scripts/runtime/runtime.h"

/* It works while that player is online, or is kept after a look-up. */
JSValue vx_js_player_storage(vx_script *script, uint32_t player_number);
