/* What a transfer sends to a client, and hears from it. Each is for an avatar that is playing. */
#pragma once

#include "server/sessions/sessions.h"

bool vx_sessions_can_transfer(const vx_sessions *sessions, const vx_avatar *avatar);
/* It does nothing for a client that cannot be transferred. */
void vx_sessions_name_server(vx_sessions *sessions, const vx_avatar *avatar, const char *name);
/* It fills in the packet's number. */
void vx_sessions_send_transfer(vx_sessions *sessions, const vx_avatar *avatar,
                               vx_transfer_packet *packet);
/* The client's reason for not following the latest transfer, or NULL. */
const char *vx_sessions_stay_reason(const vx_sessions *sessions, const vx_avatar *avatar);
/* As the player leaves: whether that is for a login elsewhere which a transfer has caused. */
bool vx_sessions_has_let_go(const vx_sessions *sessions, const vx_avatar *avatar);
/* Ends the visit with the cause `stopping`. */
void vx_sessions_send_away(vx_sessions *sessions, const vx_avatar *avatar, const char *reason);
