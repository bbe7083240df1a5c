/* The transport over UDP. ENet has one clock for the whole process, so transports on different
 * threads must be given the same clock. */
#pragma once

#include "proto/transport.h"

enum { VX_ENET_MAX_PEERS = 4000 };

typedef struct vx_enet_server_def {
    vx_address address; /* port 0 takes a free one; see the transport's `address` */
    /* Connections, logged in or not. One more is told that the server is full. */
    uint32_t max_peers;
    uint32_t max_peers_per_address;
    uint32_t connects_per_second; /* from one address, with bursts of four seconds' worth */
    bool limit_loopback;          /* whether the limits on one address hold for 127.0.0.0/8 */
} vx_enet_server_def;

/* Listens on 127.0.0.1 and a free port. */
vx_enet_server_def vx_enet_server_def_default(void);
vx_err vx_enet_server_create(const vx_enet_server_def *def, vx_transport **transport);

/* One socket for up to `max_peers` connections to servers. It accepts none. */
vx_err vx_enet_client_create(uint32_t max_peers, vx_transport **transport);
