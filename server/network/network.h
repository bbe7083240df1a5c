/* The connections' sockets, keys and snapshots, and the threads that work on them. The loop hands
 * over frames and orders for each step, and takes arrivals in return. It shares nothing else
 * with those threads. With one core the same work is done within these calls. */
#pragma once

#include "core/team.h"
#include "proto/keys.h"
#include "server/network/mail.h"

typedef struct vx_network vx_network;

/* All of it outlives the network. */
typedef struct vx_network_def {
    vx_transport *transport;
    const vx_keypair *keys; /* first read when somebody connects */
    vx_team *team;          /* NULL for one core */
    bool replays;           /* nothing is received, and connections are made up */
    /* Called on a network thread when somebody has connected. May be NULL. */
    void (*wake_host)(void *host);
    void *host;
} vx_network_def;

vx_network *vx_network_create(const vx_network_def *def) VX_ALLOCATES;
/* With a team, it starts the thread that leads. The transport is then not the host's to use. */
vx_err vx_network_start(vx_network *network);
/* Sends what has been published, and gives the transport back. */
void vx_network_destroy(vx_network *network);

/* Only its constant members and its counts may be read. */
vx_transport *vx_network_transport(const vx_network *network);

/* All that has arrived, for vx_read_arrival(). It is good until the next call. */
vx_bytes vx_network_receive(vx_network *network, uint64_t now_ms);
/* When the loop will next receive, by uv_hrtime(), so that the socket is read just before. */
void vx_network_expect_step(vx_network *network, uint64_t due_ns);

/* An empty frame for a world whose players are served in this step, good until the next call.
 * `world` is a small number. */
vx_world_frame *vx_network_add_frame(vx_network *network, uint32_t world);
/* Before any frame of the step. The number's next frame starts from nothing. */
void vx_network_forget_world(vx_network *network, uint32_t world);
/* Hands the frames over with the orders. If those of the step before are not sent yet, the loop
 * first helps with them, so that no work piles up. */
void vx_network_publish(vx_network *network, uint64_t now_ms);

/* For connection.c. */
vx_send_orders *vx_network_orders(vx_network *network, vx_peer peer);
const vx_gauge *vx_network_gauge(const vx_network *network, vx_peer peer);
/* For each CONNECTED, in order. Returns the visit. */
uint32_t vx_network_accept(vx_network *network, vx_peer peer);
