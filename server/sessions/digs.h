/* A `remove` in survival, which is answered when its dig ends. */
#pragma once

#include "server/sessions/session.h"

/* For the request that has just begun. */
void vx_session_dig(vx_sessions *sessions, vx_session *session, vx_ivec3 at);
/* For a player who leaves their world: ends their dig, and those that their client shows. */
void vx_session_leave_digs(vx_sessions *sessions, vx_session *session);
void vx_digs_step(vx_sessions *sessions);
