/* What a move between worlds does to a session. */
#pragma once

#include "server/sessions/session.h"

void vx_sessions_follow_moves(vx_sessions *sessions);

/* The number of the packet's request, if that acts on the world and may have been sent for one
 * that the player has left. Otherwise NULL. */
const uint32_t *vx_outdated_request(vx_sessions *sessions, vx_session *session,
                                    const vx_packet *packet);
