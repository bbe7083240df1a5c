#include "proto/enet_piggyback.h"

/* ENet's own pings are left for a peer that is sent nothing after all. */
enum { FALLBACK_PING_MS = 4 * ENET_PEER_PING_INTERVAL };

void vx_piggyback_start(vx_piggyback *piggyback, ENetPeer *peer) {
    *piggyback = (vx_piggyback){.peer = peer};
    enet_peer_ping_interval(peer, FALLBACK_PING_MS);
}

void vx_piggyback_ping(const vx_piggyback *piggyback, uint32_t now_ms) {
    ENetPeer *peer = piggyback->peer;
    if (peer && now_ms - peer->lastReceiveTime >= ENET_PEER_PING_INTERVAL &&
        enet_list_empty(&peer->sentReliableCommands) && enet_list_empty(&peer->outgoingCommands))
        enet_peer_ping(peer);
}

/* The first part is the header. A command's data follows it, so it is never looked at here. */
static bool has_only_acks(const ENetBuffer *parts, size_t count) {
    for (size_t i = 1; i < count; i++)
        if ((*(const uint8_t *)parts[i].data & ENET_PROTOCOL_COMMAND_MASK) !=
            ENET_PROTOCOL_COMMAND_ACKNOWLEDGE)
            return false;
    return true;
}

size_t vx_piggyback_filter(vx_piggyback *piggyback, const ENetBuffer *parts, size_t count,
                           ENetBuffer filtered[ENET_BUFFER_MAXIMUM + 1]) {
    if (piggyback->peer->state == ENET_PEER_STATE_CONNECTED &&
        piggyback->held + count - 1 <= VX_MAX_HELD_ACKS && has_only_acks(parts, count)) {
        for (size_t i = 1; i < count; i++)
            memcpy(&piggyback->acks[piggyback->held++], parts[i].data, sizeof piggyback->acks[0]);
        piggyback->peer->host->totalSentPackets--; /* ENet is about to count it */
        return 0;
    }
    const ENetBuffer acks = {.data = piggyback->acks,
                             .dataLength = piggyback->held * sizeof piggyback->acks[0]};
    size_t size = acks.dataLength, kept = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].dataLength;
    filtered[kept++] = parts[0];
    if (piggyback->held && size <= piggyback->peer->mtu) {
        filtered[kept++] = acks;
        piggyback->held = 0;
    }
    for (size_t i = 1; i < count; i++)
        filtered[kept++] = parts[i];
    return kept;
}
