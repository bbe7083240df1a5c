/* Custom messages between mods and clients. */
#pragma once

#include "server/sessions/session.h"

vx_err vx_on_client_message(vx_server *server, vx_connection *client, const vx_packet *packet);
