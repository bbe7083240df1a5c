/* Logins, from the `login` packet to a join or a refusal. */
#pragma once

#include "server/sessions/session.h"

/* Moves a login forward, if the session has one under way. */
void vx_login_step(vx_sessions *sessions, vx_session *session);
