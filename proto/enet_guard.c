#include "proto/enet_guard.h"

#include "core/buffer.h"
#include "core/random.h"

enum {
    /* All fragments but the last are longer than this, even at the smallest MTU. */
    MIN_FRAGMENT = 512,
    /* Messages of one client and channel that wait for an earlier one. ENet's own limit counts
     * only their payload. */
    MAX_OUT_OF_ORDER = 1024,
    BURST_US = 4 * 1000 * 1000,
};

static const uint8_t command_sizes[ENET_PROTOCOL_COMMAND_MASK + 1] = {
    [ENET_PROTOCOL_COMMAND_ACKNOWLEDGE] = sizeof(ENetProtocolAcknowledge),
    [ENET_PROTOCOL_COMMAND_CONNECT] = sizeof(ENetProtocolConnect),
    [ENET_PROTOCOL_COMMAND_VERIFY_CONNECT] = sizeof(ENetProtocolVerifyConnect),
    [ENET_PROTOCOL_COMMAND_DISCONNECT] = sizeof(ENetProtocolDisconnect),
    [ENET_PROTOCOL_COMMAND_PING] = sizeof(ENetProtocolPing),
    [ENET_PROTOCOL_COMMAND_SEND_RELIABLE] = sizeof(ENetProtocolSendReliable),
    [ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE] = sizeof(ENetProtocolSendUnreliable),
    [ENET_PROTOCOL_COMMAND_SEND_FRAGMENT] = sizeof(ENetProtocolSendFragment),
    [ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED] = sizeof(ENetProtocolSendUnsequenced),
    [ENET_PROTOCOL_COMMAND_BANDWIDTH_LIMIT] = sizeof(ENetProtocolBandwidthLimit),
    [ENET_PROTOCOL_COMMAND_THROTTLE_CONFIGURE] = sizeof(ENetProtocolThrottleConfigure),
    [ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT] = sizeof(ENetProtocolSendFragment),
};

/* One of ENet's commands, as far as the rules need it. */
typedef struct command {
    int kind;
    uint8_t channel;
    bool has_data, reliable;
    uint32_t message_size, fragments, connect_id;
} command;

static bool read_command(vx_reader *reader, command *out) {
    int kind = reader->data[reader->at] & ENET_PROTOCOL_COMMAND_MASK;
    vx_bytes bytes = vx_read_raw(reader, command_sizes[kind]);
    if (bytes.size == 0)
        return false;
    ENetProtocol wire = {0};
    memcpy(&wire, bytes.data, bytes.size);
    *out = (command){.kind = kind, .channel = wire.header.channelID, .has_data = true};
    uint16_t length = 0;
    if (kind == ENET_PROTOCOL_COMMAND_CONNECT)
        out->connect_id = wire.connect.connectID;
    switch (kind) {
    case ENET_PROTOCOL_COMMAND_SEND_RELIABLE:
        out->reliable = true;
        out->message_size = length = ntohs(wire.sendReliable.dataLength);
        break;
    case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE:
    case ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED: /* laid out alike */
        out->message_size = length = ntohs(wire.sendUnreliable.dataLength);
        break;
    case ENET_PROTOCOL_COMMAND_SEND_FRAGMENT:
        out->reliable = true;
        length = ntohs(wire.sendFragment.dataLength);
        out->message_size = ntohl(wire.sendFragment.totalLength);
        out->fragments = ntohl(wire.sendFragment.fragmentCount);
        break;
    default:
        out->has_data = false;
    }
    vx_read_raw(reader, length);
    return !reader->failure;
}

static size_t count_backlog(ENetChannel *channel) {
    return enet_list_size(&channel->incomingReliableCommands) +
           enet_list_size(&channel->incomingUnreliableCommands);
}

static vx_verdict offence(const ENetPeer *peer, vx_close_reason reason) {
    return (vx_verdict){
        .kind = VX_DATAGRAM_OFFENCE, .peer = peer->incomingPeerID, .reason = reason};
}

static vx_verdict judge_commands(const ENetPeer *peer, vx_reader *reader, bool is_server) {
    uint32_t max_message = is_server ? VX_MAX_CLIENT_MESSAGE : VX_MAX_SERVER_MESSAGE;
    vx_verdict good = {.kind = VX_DATAGRAM_GOOD, .peer = peer->incomingPeerID};
    size_t backlogs[VX_CHANNEL_COUNT] = {0};
    for (size_t i = 0; is_server && i < VX_MIN(peer->channelCount, VX_COUNT(backlogs)); i++)
        backlogs[i] = count_backlog(&peer->channels[i]);
    while (vx_reader_left(reader) > 0) {
        command next;
        if (!read_command(reader, &next))
            return offence(peer, VX_CLOSE_MALFORMED);
        /* ENet never gives back the memory allowance of an incomplete unreliable message. */
        if (next.kind == ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT ||
            next.message_size > max_message)
            return offence(peer, VX_CLOSE_OVERSIZED);
        if (!next.has_data)
            continue;
        /* The state channel may carry reliable commands: ENet sends one when its count wraps. */
        if (next.channel >= VX_CHANNEL_COUNT || next.message_size == 0 ||
            next.fragments > next.message_size / MIN_FRAGMENT + 1 ||
            (!next.reliable && vx_channel_is_reliable(next.channel)))
            return offence(peer, VX_CLOSE_MALFORMED);
        if (backlogs[next.channel] >= MAX_OUT_OF_ORDER)
            return offence(peer, VX_CLOSE_FLOOD);
        good.search += (uint32_t)backlogs[next.channel];
    }
    return good;
}

static const ENetPeer *find_sender(const ENetHost *host, uint16_t header) {
    size_t index = header & ENET_PROTOCOL_MAXIMUM_PEER_ID;
    if (index >= host->peerCount)
        return NULL;
    const ENetPeer *peer = &host->peers[index];
    int session =
        (header & ENET_PROTOCOL_HEADER_SESSION_MASK) >> ENET_PROTOCOL_HEADER_SESSION_SHIFT;
    bool session_agreed = peer->outgoingPeerID < ENET_PROTOCOL_MAXIMUM_PEER_ID;
    if (peer->state == ENET_PEER_STATE_DISCONNECTED ||
        peer->address.host != host->receivedAddress.host ||
        peer->address.port != host->receivedAddress.port ||
        (session_agreed && session != peer->incomingSessionID))
        return NULL;
    return peer;
}

static vx_verdict judge_connect(vx_reader *reader) {
    command first;
    if (!read_command(reader, &first) || first.kind != ENET_PROTOCOL_COMMAND_CONNECT ||
        vx_reader_left(reader) != 0)
        return (vx_verdict){.kind = VX_DATAGRAM_JUNK};
    return (vx_verdict){.kind = VX_DATAGRAM_CONNECT, .connect_id = first.connect_id};
}

vx_verdict vx_enet_classify(const ENetHost *host, bool is_server) {
    const vx_verdict junk = {.kind = VX_DATAGRAM_JUNK};
    vx_reader reader = vx_reader_of((vx_bytes){host->receivedData, host->receivedDataLength});
    uint16_t header = __builtin_bswap16(vx_read_u16(&reader));
    if (header & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME)
        vx_read_u16(&reader);
    /* Port 0 cannot be answered. */
    if (reader.failure || vx_reader_left(&reader) == 0 ||
        (header & ENET_PROTOCOL_HEADER_FLAG_COMPRESSED) || host->receivedAddress.port == 0)
        return junk;
    if ((header & ENET_PROTOCOL_MAXIMUM_PEER_ID) == ENET_PROTOCOL_MAXIMUM_PEER_ID)
        return is_server ? judge_connect(&reader) : junk;
    const ENetPeer *peer = find_sender(host, header);
    return peer ? judge_commands(peer, &reader, is_server) : junk;
}

bool vx_connect_limiter_allow(vx_connect_limiter *limiter, uint64_t network, uint64_t now_ms) {
    size_t bucket = vx_mix64(network ^ limiter->salt) % VX_COUNT(limiter->busy_until_us);
    uint64_t now_us = now_ms * 1000;
    uint64_t busy_until = VX_MAX(limiter->busy_until_us[bucket], now_us);
    if (busy_until - now_us >= BURST_US)
        return false;
    limiter->busy_until_us[bucket] = busy_until + 1000 * 1000 / limiter->per_second;
    return true;
}
