/* Logins, from the `login` packet to a join or a refusal, and leaving. */
#pragma once

#include "server/sessions/session.h"

/* Moves a login forward, if the session has one under way. */
void vx_login_step(vx_sessions *sessions, vx_session *session);
/* Undoes whatever the login has done so far, and saves the player. */
void vx_login_leave(vx_sessions *sessions, vx_session *session);
