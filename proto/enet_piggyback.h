/* ENet acknowledges and pings in datagrams of their own. For a peer that is sent a message every
 * few steps anyway, this has both go with those. Private to the ENet transport. */
#pragma once

#include <enet/enet.h>

#include "core/memory.h"

/* More than this many mean a download, which waiting would slow. */
enum { VX_MAX_HELD_ACKS = 8 };

/* All zeroes is off. */
typedef struct vx_piggyback {
    ENetPeer *peer;
    uint32_t held;
    ENetProtocolAcknowledge acks[VX_MAX_HELD_ACKS];
} vx_piggyback;

void vx_piggyback_start(vx_piggyback *piggyback, ENetPeer *peer);
/* The other side may do this too. Call it now and then for any peer, so that nothing is sent again
 * merely because its acknowledgement has waited longer than the last few did. */
static inline void vx_piggyback_allow_delay(ENetPeer *peer) {
    enum { LEAST_VARIANCE_MS = 10 }; /* ENet waits for four times this beyond the round trip */
    peer->roundTripTimeVariance = VX_MAX(peer->roundTripTimeVariance, LEAST_VARIANCE_MS);
}

/* Call it before each state message for the peer. */
void vx_piggyback_ping(const vx_piggyback *piggyback, uint32_t now_ms);
/* Takes the parts of a datagram from ENet, and gives those to send in its place: none if it has
 * only acknowledgements and they can wait. They are good until the next call. */
size_t vx_piggyback_filter(vx_piggyback *piggyback, const ENetBuffer *parts, size_t count,
                           ENetBuffer filtered[ENET_BUFFER_MAXIMUM + 1]);
