/* What passes between the loop and a share of the connections, in both directions. */
#pragma once

#include "proto/transport.h"
#include "server/snapshots/frame.h"

/* The numbers are stored in recordings. */
typedef enum vx_arrival_kind {
    VX_ARRIVAL_CONNECTED, /* `number` is an IPv4 address and the port; `bytes` an IPv6 one, if any
                           */
    VX_ARRIVAL_HEARD,     /* `number` is the channel, and `bytes` the opened message */
    VX_ARRIVAL_SECURED,   /* `bytes` is the key */
    VX_ARRIVAL_BROKEN,    /* `number` is the reason, and `bytes` its text. It is still connected */
    VX_ARRIVAL_DISCONNECTED, /* `number` is the reason */
    VX_ARRIVAL_KINDS
} vx_arrival_kind;

typedef struct vx_arrival {
    vx_arrival_kind kind;
    vx_peer peer;
    uint64_t number;
    vx_bytes bytes;
} vx_arrival;

void vx_write_arrival(vx_writer *writer, const vx_arrival *arrival);
vx_arrival vx_read_arrival(vx_reader *reader);
/* Of one that has connected. */
vx_address vx_arrival_address(const vx_arrival *arrival);
vx_arrival vx_arrival_from(vx_peer peer, const vx_address *address);

typedef enum vx_send_order_kind {
    VX_ORDER_SERVE,    /* send the packets and a snapshot */
    VX_ORDER_SEND,     /* send the packets alone */
    VX_ORDER_CLOSE,    /* send the packets, and disconnect */
    VX_ORDER_SIMULATE, /* for a replay: the peer has connected, and needs no handshake */
} vx_send_order_kind;

typedef struct vx_send_order {
    vx_send_order_kind kind;
    vx_peer peer;
    uint32_t visit; /* counts the peer's connections, so that a late order misses the next one */
    uint32_t sizes[VX_CHANNEL_COUNT]; /* of its packets */
    union {
        vx_outlook outlook;
        vx_close_reason reason;
    };
} vx_send_order;

/* All zeroes is empty. */
typedef struct vx_send_orders {
    VX_ARRAY(vx_send_order) list;
    vx_writer packets; /* of each in turn, channel by channel */
} vx_send_orders;

/* How a connection is doing. A network thread writes it, and the loop reads it. */
typedef struct vx_gauge {
    /* The reliable bytes that the loop's orders have brought, less all that are still queued. It
     * wraps. */
    _Atomic uint32_t drained;
    _Atomic uint32_t round_trip_ms;
    _Atomic float loss;
} vx_gauge;
