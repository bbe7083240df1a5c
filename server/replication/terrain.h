/* Sends a player the chunks in view, nearest first, and the fields close by. */
#pragma once

#include "server/sessions/session.h"

/* As much as the client's byte budget and its connection allow. */
void vx_terrain_send_chunks(vx_server *server, vx_connection *client);
void vx_terrain_send_chunk(vx_connection *client, vx_chunk *chunk, uint64_t after_step);
/* The cells, new or changed, that the player can reach before more could arrive. */
void vx_terrain_send_fields(vx_server *server, vx_connection *client, const vx_motion *motion);
