/* Takes a login through the gates of server/game/login_gate.h. */
#pragma once

#include "server/sessions/session.h"

/* VX_ERR_NOT_LOADED while one waits; the ground in `game` loads meanwhile. After any other error
 * the session has ended. */
vx_err vx_gates_ask(vx_sessions *sessions, vx_lookup *lookup, vx_game *game, bool *rewritten);
/* Once its avatar counts as a player. The ground stays loaded. */
void vx_gates_give_up_place(vx_sessions *sessions, vx_session *session);
/* Gives up the place and the ground that a waiting login has. */
void vx_gates_stop_waiting(vx_sessions *sessions, vx_session *session);
/* For any session that ends, once its avatar has left. */
void vx_gates_end(vx_sessions *sessions, vx_session *session);
