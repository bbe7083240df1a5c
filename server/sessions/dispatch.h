/* Hands each packet from a client to its handler, if the client's state allows it. */
#pragma once

#include "server/sessions/session.h"

/* A packet that is malformed, or not allowed in the session's state, ends the connection. */
void vx_dispatch(vx_sessions *sessions, vx_session *session, vx_channel channel, vx_bytes message);
