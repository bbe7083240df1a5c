/* A share of the connections, at their network end: handshakes, opening, sealing and snapshots. One
 * thread works on it at a time. Only for this folder. */
#pragma once

#include "core/allowance.h"
#include "server/network/mail.h"
#include "server/snapshots/replicas.h"

typedef struct vx_remote {
    uint32_t visit;
    uint32_t taken; /* reliable bytes from orders; it wraps */
    bool connected;
    bool broken;   /* the loop has been told, and will close it */
    bool draining; /* it is on that list */
    vx_allowance messages;
    vx_replicas replicas;
    vx_link link;
} vx_remote;

/* The first two arrays are by peer / shares. */
typedef struct vx_share {
    _Alignas(64) vx_transport *transport;
    const vx_keypair *keys;
    uint32_t number;
    vx_gauge *gauges;
    vx_remote *remotes;

    size_t remotes_used;
    vx_link_buffers buffers;
    size_t connected;
    VX_ARRAY(vx_peer) greeting; /* in their handshakes, oldest first */
    VX_ARRAY(vx_peer) draining; /* with reliable bytes that are not acknowledged */
    uint64_t handshake_step;
    int handshakes_left;
    vx_snapshot_scratch scratch;
    vx_writer sealed; /* messages that have not been opened yet */
    /* The owner takes and clears these. */
    vx_writer arrivals;
    bool has_newcomer;
} vx_share;

void vx_share_init(vx_share *share, vx_transport *transport, const vx_keypair *keys,
                   uint32_t number);
void vx_share_free(vx_share *share);

/* After vx_transport_gather(). */
void vx_share_receive(vx_share *share, uint64_t now_ms);
/* `tables` is by world. */
void vx_share_send(vx_share *share, const vx_send_orders *orders, const vx_actor_table *tables,
                   uint64_t now_ms);
