/* Looks at each datagram before ENet does, to refuse what ENet would allocate for or stall on.
 * Private to the ENet transport. */
#pragma once

#include <enet/enet.h>

#include "proto/transport.h"

typedef enum vx_datagram_kind {
    VX_DATAGRAM_JUNK,    /* from nobody we know */
    VX_DATAGRAM_CONNECT, /* asks for a new connection, and nothing else */
    VX_DATAGRAM_GOOD,
    VX_DATAGRAM_OFFENCE, /* a peer broke a rule */
} vx_datagram_kind;

typedef struct vx_verdict {
    vx_datagram_kind kind;
    vx_peer peer;           /* GOOD and OFFENCE */
    vx_close_reason reason; /* OFFENCE */
    uint32_t search;        /* GOOD: how many waiting messages ENet may walk past to file these */
    uint32_t connect_id;    /* CONNECT: the same in each repeat */
} vx_verdict;

/* The slot that the datagram says it is for, unchecked. */
static inline size_t vx_enet_claimed_slot(vx_bytes datagram) {
    return datagram.size < 2
               ? SIZE_MAX
               : (datagram.data[0] << 8 | datagram.data[1]) & ENET_PROTOCOL_MAXIMUM_PEER_ID;
}

/* Judges the datagram that `host` has just received. */
vx_verdict vx_enet_classify(const ENetHost *host, bool is_server);

/* Counts connection attempts in fixed memory. Addresses that hash alike share their allowance. */
typedef struct vx_connect_limiter {
    uint64_t salt;
    uint32_t per_second;
    uint64_t busy_until_us[4096];
} vx_connect_limiter;

bool vx_connect_limiter_allow(vx_connect_limiter *limiter, uint64_t network, uint64_t now_ms);
