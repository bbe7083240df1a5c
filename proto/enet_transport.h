/* The transport over UDP, on IPv4 and IPv6. */
#pragma once

#include "proto/enet_def.h"

/* Listens on 127.0.0.1 and a free port. */
vx_enet_server_def vx_enet_server_def_default(void);
vx_err vx_enet_server_create(const vx_enet_server_def *def, vx_transport **transport);

/* One thread may call these three while others use the transport. */

/* Those who are connected stay. A failure changes nothing. */
vx_err vx_enet_set_limits(vx_transport *transport, vx_enet_limits limits);
/* `take` returns whether it had a use for the datagram. */
void vx_enet_take_foreign(vx_transport *transport,
                          bool (*take)(void *user, vx_address from, vx_bytes datagram), void *user);
/* Within `take`: one bare datagram from the address that was asked, at once or never. */
void vx_enet_send_foreign(vx_transport *transport, vx_address to, vx_bytes datagram);

/* One socket for up to `max_peers` connections to servers. It accepts none. */
vx_err vx_enet_client_create(uint32_t max_peers, vx_transport **transport);
