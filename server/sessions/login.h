/* From a login to a join or a refusal, and back out again. */
#pragma once

#include "server/sessions/session.h"

vx_err vx_on_invite(vx_server *server, vx_connection *client, const vx_packet *packet);
vx_err vx_on_login(vx_server *server, vx_connection *client, const vx_packet *packet);
/* Moves a login forward, if the client has one under way. */
void vx_login_step(vx_server *server, vx_connection *client);
/* Undoes whatever the login has done so far, and saves the player. */
void vx_login_leave(vx_server *server, vx_connection *client);
/* Tells the mods, once, that the player is leaving. */
void vx_login_announce_leave(vx_server *server, vx_connection *client);
