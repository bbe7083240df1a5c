/* Takes a login through the gates of server/game/login_gate.h. */
#pragma once

#include "server/sessions/session.h"

/* VX_ERR_NOT_LOADED while one waits; the ground in `game` loads meanwhile. After any other error
 * the session has ended. */
vx_err vx_gates_ask(vx_sessions *sessions, vx_lookup *lookup, vx_game *game, bool *rewritten);
