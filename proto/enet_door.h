/* What a server's shares decide together: who may connect. It also keeps the datagrams that are
 * not ENet's. Any thread may call it. Private to the ENet transport. */
#pragma once

#include "core/buffer.h"
#include "proto/enet_def.h"
#include "proto/enet_socket.h"

typedef struct vx_enet_door vx_enet_door;

/* It admits nobody until it has limits. */
vx_enet_door *vx_enet_door_create(const vx_enet_server_def *def) VX_ALLOCATES;
/* Accepts NULL. */
void vx_enet_door_destroy(vx_enet_door *door);
void vx_enet_door_set_limits(vx_enet_door *door, vx_enet_limits limits);

bool vx_enet_door_allow_connect(vx_enet_door *door, vx_address from, uint64_t now_ms);
/* Counts the connection and returns 0, or else returns the reason to turn it away. */
uint32_t vx_enet_door_enter(vx_enet_door *door, vx_address from);
void vx_enet_door_leave(vx_enet_door *door, vx_address from);
/* How many more may enter. */
uint32_t vx_enet_door_room(vx_enet_door *door);

/* False if the host does not want it, or has too many waiting. */
bool vx_enet_door_keep_foreign(vx_enet_door *door, const vx_route *route, vx_bytes datagram);
/* Exchanges the empty `taken` for those that wait, each as a vx_route and a blob. */
void vx_enet_door_take_foreign(vx_enet_door *door, vx_writer *taken);
