/* How a server's ENet transport is set up. */
#pragma once

#include "proto/transport.h"

enum {
    VX_ENET_MAX_PEERS = 10500,
    /* ENet numbers a host's peers in 12 bits. So a server has several hosts, its shares, and gives
     * each client's socket to one of them. */
    VX_ENET_PEERS_PER_SOCKET = 4000,
    VX_ENET_FULL_SHARES = 4, /* as many as the most peers need */
};

typedef struct vx_enet_limits {
    /* Connections, logged in or not. One more is told that the server is full. */
    uint32_t max_peers;
    uint32_t max_peers_per_address; /* as vx_address_network() counts addresses */
    uint32_t connects_per_second;   /* from one address, with bursts of four seconds' worth */
} vx_enet_limits;

typedef struct vx_enet_server_def {
    vx_address address; /* port 0 takes a free one; see the transport's `address` */
    int socket;         /* a bound one to take over instead, or -1 */
    bool known_by_ipv4; /* whether a socket for both families gives its address as 0.0.0.0 */
    vx_enet_limits limits;
    bool limit_loopback; /* whether the limits on one address hold for 127.0.0.0/8 and ::1 */
    uint32_t shares;
    /* Both run on the thread that polls, and are NULL if only ENet uses the port. The first picks
     * out the datagrams for vx_enet_take_foreign(), and the second says that some are waiting. */
    bool (*is_foreign)(vx_bytes datagram);
    void (*note_foreign)(void *user);
    void *user;
} vx_enet_server_def;
