/* Players' commands, from chat and from the `command` packet. Each player's run one at a time, in
 * the order sent, and no faster than players.commands_per_second. */
#pragma once

#include "server/sessions/session.h"

/* `line` is what followed the slash. The answer comes as chat. */
void vx_command_from_chat(vx_sessions *sessions, vx_session *session, const char *line);
