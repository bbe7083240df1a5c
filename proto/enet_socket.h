/* The UDP socket under an ENet host. Private to the ENet transport. */
#pragma once

#include <enet/enet.h>

#include "proto/transport.h"

static inline vx_address address_from_enet(ENetAddress address) {
    return (vx_address){ntohl(address.host), address.port};
}

static inline ENetAddress address_to_enet(vx_address address) {
    return (ENetAddress){htonl(address.host), address.port};
}

void vx_enet_socket_prepare(ENetSocket fd);
/* Datagrams that were too large, or found the receive buffer full. The count wraps. */
uint32_t vx_enet_socket_drops(ENetSocket fd);
void vx_enet_socket_enlarge(ENetSocket fd, uint32_t peers);
vx_err vx_enet_socket_listen(ENetSocket fd, vx_address wanted, vx_address *bound);
/* Puts `given`, which is bound already, in the place of `fd`. */
vx_err vx_enet_socket_adopt(ENetSocket fd, int given, vx_address *bound);
