/* The UDP socket under an ENet host, for IPv4 and IPv6. Private to the ENet transport. */
#pragma once

#include <enet/enet.h>

#include "proto/transport.h"

/* The two ends of a datagram. */
typedef struct vx_route {
    vx_address remote;
    uint8_t local[VX_HOST_SIZE]; /* what the remote end asked for, on a wildcard socket */
    bool names_local;            /* whether a send tells the kernel to use it */
} vx_route;

typedef struct vx_enet_socket {
    int fd;
    int family;
    bool wildcard;      /* so it learns which address each datagram was sent to */
    bool both_families; /* it carries IPv4 and IPv6 */
} vx_enet_socket;

/* Each of these three puts another socket in the place of `fd`, under the same number. */

vx_err vx_enet_socket_listen(vx_enet_socket *udp, vx_address wanted, vx_address *bound);
/* `given` is bound already. */
vx_err vx_enet_socket_adopt(vx_enet_socket *udp, int given, vx_address *bound);
/* For a client. It is IPv4 only if the machine is, or unless `with_ipv6`. */
vx_err vx_enet_socket_open(vx_enet_socket *udp, bool with_ipv6);

/* Datagrams that were too large, or found the receive buffer full. The count wraps. */
uint32_t vx_enet_socket_drops(const vx_enet_socket *udp);
void vx_enet_socket_enlarge(const vx_enet_socket *udp, uint32_t peers);

/* Stops naming the local address if the kernel would choose it anyway, which makes sends cheaper.
 */
void vx_enet_socket_simplify(const vx_enet_socket *udp, vx_route *route);

/* Returns the datagram's size, 0 if the call would block, or -1. */
int vx_enet_socket_send(const vx_enet_socket *udp, const vx_route *route, const ENetBuffer *parts,
                        size_t count);

enum { VX_DATAGRAMS_AT_ONCE = 16 };

typedef struct vx_datagram {
    vx_route route;
    uint32_t size; /* 0 for one that is empty or too large */
    uint8_t bytes[ENET_PROTOCOL_MAXIMUM_MTU];
} vx_datagram;

/* Returns how many were waiting, or -1. */
int vx_enet_socket_receive(const vx_enet_socket *udp, vx_datagram datagrams[VX_DATAGRAMS_AT_ONCE]);
