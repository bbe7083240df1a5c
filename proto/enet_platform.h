/* Replaces ENet's sending, receiving and clock, which know only IPv4 and the wall clock. Private to
 * the ENet transport.
 *
 * Where ENet expects an IPv4 address it gets a handle, which names one of its own peer slots. Only
 * a slot has a route, so senders without one take no room and can displace nobody. */
#pragma once

#include "core/buffer.h"
#include "proto/enet_piggyback.h"
#include "proto/enet_socket.h"

/* A server's second address, until either has answered. */
typedef struct vx_alternative {
    vx_route route;
    bool open, first_tried;
} vx_alternative;

typedef struct vx_enet_platform {
    const vx_enet_socket *udp;
    vx_writer inbox; /* the datagrams that ENet is to read, each after its route and size */
    size_t inbox_read;
    /* False if ENet was bound to its own functions first, as in a program that links it ahead of
     * the client library. It then needs real IPv4 addresses. */
    bool in_force;
    uint32_t now_ms;
    uint32_t slots;
    vx_route *routes;             /* for each slot */
    vx_piggyback *piggybacks;     /* the same */
    vx_alternative *alternatives; /* the same, or NULL until there is one */
    vx_route latest;              /* of the datagram that ENet is looking at */
    uint32_t failed_sends;        /* the owner takes and clears it */
} vx_enet_platform;

/* `host` has no peers in use yet, and will have up to `slots`. */
void vx_enet_platform_init(vx_enet_platform *platform, const vx_enet_socket *udp, ENetHost *host,
                           uint32_t slots);
void vx_enet_platform_free(vx_enet_platform *platform);

void vx_enet_platform_deliver(vx_enet_platform *platform, const vx_datagram *datagram);

/* Put these around each call of ENet that may send, receive or read the clock. Outside them the
 * thread has plain ENet, so a program's own hosts are not affected. */
void vx_enet_platform_enter(vx_enet_platform *platform, uint64_t now_ms);
void vx_enet_platform_leave(void);

/* Gives a free slot its route, and returns the address by which ENet is to know it. */
ENetAddress vx_enet_platform_assign(vx_enet_platform *platform, vx_peer peer, vx_route route);
/* Is tried too once a send to the slot's route has failed or is repeated. The first of the two to
 * answer becomes the route. */
void vx_enet_platform_add_alternative(vx_enet_platform *platform, vx_peer peer, vx_address remote);
