/* The loop's end of a connection. Packets gather in it, and leave with its next order. */
#pragma once

#include "server/network/network.h"

typedef struct vx_connection {
    vx_network *network;
    const vx_gauge *gauge;
    vx_peer peer;
    uint32_t visit;
    uint32_t ordered;      /* reliable bytes so far; it wraps */
    uint32_t snapshot;     /* the number of the latest */
    uint32_t acknowledged; /* bit n: the snapshot `snapshot` - n */
    bool fenced;
    uint32_t before_fence; /* the bytes of `main` that may still go */
    vx_writer main, bulk;  /* whole packets, for those channels */
} vx_connection;

/* For each CONNECTED arrival, in order. */
void vx_connection_open(vx_connection *connection, vx_network *network, vx_peer peer);
/* Sends what has gathered, to a client that is not served yet. */
void vx_connection_send(vx_connection *connection);
/* Sends what has gathered, then the reason. Nothing is sent afterwards. */
void vx_connection_close(vx_connection *connection, vx_close_reason reason);
void vx_connection_free(vx_connection *connection);

/* Sends what has gathered, and a snapshot of this step's frame, followed by `state_packets`. It
 * fills in the outlook's `number`, `acknowledged` and `fenced`. */
void vx_connection_serve(vx_connection *connection, vx_outlook outlook, vx_bytes state_packets);
vx_err vx_connection_acknowledge(vx_connection *connection, uint32_t snapshot);

/* What is written from now on waits until the client has everything before it. */
void vx_connection_fence(vx_connection *connection);
/* Lifts the fence if it has. Returns whether there is none. */
bool vx_connection_pass_fence(vx_connection *connection);

/* Reliable bytes that the client has not acknowledged, wherever they are. Hold bulk data back above
 * VX_SEND_WINDOW. */
static inline size_t vx_connection_queued(const vx_connection *connection) {
    const uint32_t drained =
        atomic_load_explicit(&connection->gauge->drained, memory_order_relaxed);
    /* Below zero if the gauge is the peer's next connection's already. */
    const int32_t under_way = (int32_t)(connection->ordered - drained);
    return (size_t)VX_MAX(under_way, 0) + connection->main.size + connection->bulk.size;
}

/* Without `max_unreliable`. */
vx_peer_status vx_connection_status(const vx_connection *connection);
