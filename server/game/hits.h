/* Hitting and using actors. */
#pragma once

#include "server/sessions/session.h"

vx_err vx_on_hit(vx_server *server, vx_connection *client, const vx_packet *packet);
vx_err vx_on_use(vx_server *server, vx_connection *client, const vx_packet *packet);
