/* Placing and removing blocks. */
#pragma once

#include "server/sessions/session.h"

/* The checks that hold for everybody, then the change. Commands use it too. */
vx_err vx_edit_block(vx_server *server, vx_ivec3 at, vx_block block, uint32_t author);

vx_err vx_on_place(vx_server *server, vx_connection *client, const vx_packet *packet);
vx_err vx_on_remove(vx_server *server, vx_connection *client, const vx_packet *packet);
