/* One ENet host, which has a share of a transport's peers. Private to the ENet transport. Its
 * functions are those of transport.h, with peers numbered within the share. */
#pragma once

#include "proto/enet_door.h"

enum { VX_ENET_SHARE_SLOTS = VX_ENET_PEERS_PER_SOCKET + 64 };

typedef struct vx_enet_share vx_enet_share;

/* All of it outlives the share. */
typedef struct vx_enet_share_def {
    vx_transport *owner; /* has the counts */
    vx_enet_socket *udp; /* one without an `fd` yet is given an unbound one */
    vx_enet_door *door;  /* NULL for a client */
    uint32_t slots;
} vx_enet_share_def;

vx_err vx_enet_share_create(const vx_enet_share_def *def, vx_enet_share **created);
/* Accepts NULL. */
void vx_enet_share_destroy(vx_enet_share *self);
/* If not, ENet reads the socket itself. See `in_force` in enet_platform.h. */
bool vx_enet_share_owns_platform(const vx_enet_share *self);

void vx_enet_share_deliver(vx_enet_share *self, const vx_datagram *datagram);
/* Whether the last polls have left some of those unread. */
bool vx_enet_share_is_behind(const vx_enet_share *self);

vx_err vx_enet_share_connect(vx_enet_share *self, vx_address server, uint64_t now_ms,
                             vx_peer *peer);
void vx_enet_share_also_try(vx_enet_share *self, vx_peer peer, vx_address server);
void vx_enet_share_piggyback(vx_enet_share *self, vx_peer peer);
bool vx_enet_share_poll(vx_enet_share *self, uint64_t now_ms, vx_transport_event *event);
vx_err vx_enet_share_send(vx_enet_share *self, vx_peer peer, vx_channel channel, vx_bytes message);
void vx_enet_share_flush(vx_enet_share *self, uint64_t now_ms);
vx_peer_status vx_enet_share_status(const vx_enet_share *self, vx_peer peer);
void vx_enet_share_close(vx_enet_share *self, vx_peer peer, uint32_t reason, bool gracefully);
