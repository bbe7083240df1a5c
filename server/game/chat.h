/* Chat. */
#pragma once

#include "server/sessions/session.h"

vx_err vx_on_say(vx_server *server, vx_connection *client, const vx_packet *packet);

/* From the server itself, to one player. */
void vx_chat_tell(vx_connection *client, const char *text);
/* The same for each line, but a client that is far behind misses them. */
void vx_chat_offer_lines(vx_connection *client, const char *lines);
/* `sender` is empty for the server itself. */
void vx_chat_broadcast(vx_server *server, const char *sender, const char *text);
