/* Shows a player their warnings. The session must be playing. */
#pragma once

#include "server/accounts/notes.h"
#include "server/sessions/session.h"

/* A line of chat from the server itself. */
void vx_session_tell(vx_session *session, const char *text);
void vx_session_show_warning(vx_session *session, const vx_note *warning);
/* Marks them as seen. */
void vx_session_show_unseen_warnings(vx_sessions *sessions, vx_session *session);
