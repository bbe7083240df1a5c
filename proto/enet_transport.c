#include "proto/enet_transport.h"

#include <errno.h>
#include <sodium.h>

#include "core/array.h"
#include "core/prefetch.h"
#include "proto/enet_guard.h"
#include "proto/enet_memory.h"
#include "proto/enet_platform.h"

enum {
    /* Beyond max_peers, for connections that are half open, being refused or closing. A flood
     * has to take this many within a client's round trip to push that out. */
    SPARE_SLOTS = 512,
    MAX_SLOTS = VX_ENET_MAX_PEERS + 64,
    HALF_OPEN_MS = 3000,
    CLOSING_MS = 3000,
    CONNECT_MS = 10000,
    /* ENet gives up on a silent peer between these, at one of its resends. */
    MIN_TIMEOUT_MS = 10000,
    MAX_TIMEOUT_MS = 20000,
    SWEEP_MS = 250,
    LOSS_MEMORY_MS = 30000, /* the time constant of the loss meter */
    /* A service call reads at most SERVICE_DATAGRAMS, and ends early at a connect, a disconnect or
     * an error. A pass is the polls up to the one that returns false. */
    SERVICE_DATAGRAMS = 256,
    PASS_SERVICES = 128,
    PASS_DATAGRAMS = 8192,
    /* Waiting messages that ENet may walk past for one client in a second. A repeat costs as much
     * as a new message, and never reaches the host's own limits. */
    MAX_SEARCH_PER_SECOND = 1000 * 1000,
    MAX_MTU = 1400,
    MAX_IPV6_MTU = MAX_MTU - 20, /* its header is that much longer */
    /* A message that leaves less of the MTU than this is sent as reliable fragments. */
    FRAGMENT_HEADERS = sizeof(ENetProtocolHeader) + sizeof(ENetProtocolSendFragment),
    SERVER_WAITING_BYTES = 256 * 1024,
    CLIENT_WAITING_BYTES = 4 * VX_MAX_QUEUED,
};

_Static_assert((int)MAX_SLOTS <= ENET_PROTOCOL_MAXIMUM_PEER_ID, "ENet's limit");

typedef enum slot_state {
    SLOT_FREE, /* or half open, which only ENet's peer shows */
    SLOT_CONNECTING,
    SLOT_OPEN,
    SLOT_EXPELLED, /* live until the host has had its DISCONNECT event */
    SLOT_CLOSING,
} slot_state;

/* ENet's own packetLoss counts unreliable commands as delivered. */
typedef struct loss_meter {
    float first_sends, resends; /* of reliable commands; older ones count for less */
    uint16_t numbered;          /* the sum of the sequence numbers at the latest sweep */
} loss_meter;

typedef struct slot {
    slot_state state;
    vx_close_reason expelled_for;
    size_t queued;
    uint64_t deadline_ms; /* while half open, connecting or closing */
    uint64_t search, search_second;
    loss_meter loss;
    const ENetChannel *channels; /* only to prefetch them without waiting for the peer */
} slot;

typedef struct enet_transport {
    vx_transport base;
    ENetHost *host;
    vx_enet_platform platform;
    slot *slots; /* one for each of the host's peers */
    vx_enet_server_def def;
    vx_connect_limiter *limiter; /* only a server has one */
    VX_ARRAY(vx_peer) expelled;
    ENetPacket *delivered; /* the latest event's message */
    uint64_t now_ms, next_sweep_ms;
    uint32_t socket_drops; /* at the latest sweep */
    struct {
        uint32_t services, datagrams;
        bool drained;
    } pass;
} enet_transport;

/* ENet's intercept hook has no user pointer. */
static _Thread_local enet_transport *in_service;

static enet_transport *of(vx_transport *base) {
    return VX_CONTAINER_OF(base, enet_transport, base);
}

static bool is_server(const enet_transport *self) {
    return self->limiter != NULL;
}

static bool is_live(const slot *place) {
    return place->state != SLOT_FREE && place->state != SLOT_CLOSING;
}

static vx_address address_of(const enet_transport *self, vx_peer peer) {
    return self->platform.routes[peer].remote;
}

static void gather_counts(enet_transport *self) {
    ENetHost *host = self->host;
    self->base.counts.bytes_sent += host->totalSentData;
    self->base.counts.bytes_received += host->totalReceivedData;
    self->base.counts.datagrams_sent += host->totalSentPackets;
    self->base.counts.datagrams_received += host->totalReceivedPackets;
    self->base.counts.socket_errors += self->platform.failed_sends;
    self->platform.failed_sends = 0;
    host->totalSentData = host->totalReceivedData = 0;
    host->totalSentPackets = host->totalReceivedPackets = 0;
}

/* Closing */

static void free_slot(enet_transport *self, vx_peer peer) {
    self->base.closing -= self->slots[peer].state == SLOT_CLOSING;
    self->slots[peer].state = SLOT_FREE;
}

static void reset_slot(enet_transport *self, vx_peer peer) {
    self->base.counts.half_open +=
        self->host->peers[peer].state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT;
    enet_peer_reset(&self->host->peers[peer]);
    free_slot(self, peer);
}

/* `how` is one of ENet's three ways to disconnect. */
static void close_slot(enet_transport *self, vx_peer peer, uint32_t reason,
                       void (*how)(ENetPeer *, enet_uint32)) {
    vx_enet_platform_enter(&self->platform, self->now_ms);
    how(&self->host->peers[peer], reason);
    vx_enet_platform_leave();
    bool gone = self->host->peers[peer].state == ENET_PEER_STATE_DISCONNECTED;
    self->slots[peer].state = gone ? SLOT_FREE : SLOT_CLOSING;
    self->slots[peer].deadline_ms = self->now_ms + CLOSING_MS;
    self->base.closing += !gone;
}

static void close_peer(vx_transport *base, vx_peer peer, uint32_t reason, bool gracefully) {
    enet_transport *self = of(base);
    if (peer < base->peer_slots && is_live(&self->slots[peer]))
        close_slot(self, peer, reason,
                   gracefully ? enet_peer_disconnect_later : enet_peer_disconnect_now);
}

/* The next poll closes it, since this may run inside ENet or inside the host's own send. */
static void expel(enet_transport *self, vx_peer peer, vx_close_reason reason) {
    slot *place = &self->slots[peer];
    if (place->state != SLOT_OPEN && place->state != SLOT_CONNECTING)
        return;
    place->state = SLOT_EXPELLED;
    place->expelled_for = reason;
    vx_array_push(&self->expelled, peer);
}

static bool report_expelled(enet_transport *self, vx_transport_event *event) {
    while (self->expelled.count > 0) {
        vx_peer peer = self->expelled.items[--self->expelled.count];
        if (self->slots[peer].state != SLOT_EXPELLED)
            continue;
        *event = (vx_transport_event){.kind = VX_TRANSPORT_DISCONNECT,
                                      .peer = peer,
                                      .address = address_of(self, peer),
                                      .reason = self->slots[peer].expelled_for};
        close_slot(self, peer, event->reason, enet_peer_disconnect);
        return true;
    }
    return false;
}

static bool is_expendable(const enet_transport *self, vx_peer peer) {
    return self->slots[peer].state == SLOT_CLOSING ||
           self->host->peers[peer].state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT;
}

static void measure_loss(loss_meter *meter, ENetPeer *peer) {
    const float kept = 1 - (float)SWEEP_MS / LOSS_MEMORY_MS;
    uint16_t numbered = peer->outgoingReliableSequenceNumber;
    for (size_t i = 0; i < peer->channelCount; i++)
        numbered += peer->channels[i].outgoingReliableSequenceNumber;
    meter->first_sends = meter->first_sends * kept + (float)(uint16_t)(numbered - meter->numbered);
    meter->resends = meter->resends * kept + (float)peer->packetsLost;
    meter->numbered = numbered;
    peer->packetsLost = 0;
    peer->packetLossEpoch = 0; /* or ENet would clear the count every 10 s */
}

static float loss_share(const loss_meter *meter) {
    return meter->resends / VX_MAX(meter->first_sends + meter->resends, 1);
}

static void sweep(enet_transport *self) {
    self->next_sweep_ms = self->now_ms + SWEEP_MS;
    const uint32_t drops = vx_enet_socket_drops(&self->platform.udp);
    self->base.counts.socket_errors += drops - self->socket_drops;
    self->socket_drops = drops;
    for (vx_peer peer = 0; peer < self->host->peerCount; peer++) {
        if (self->slots[peer].state == SLOT_OPEN && self->host->peers[peer].channels)
            measure_loss(&self->slots[peer].loss, &self->host->peers[peer]);
        if (self->slots[peer].deadline_ms > self->now_ms)
            continue;
        if (self->slots[peer].state == SLOT_CONNECTING)
            expel(self, peer, VX_CLOSE_NO_ANSWER);
        else if (is_expendable(self, peer))
            reset_slot(self, peer);
    }
    size_t *count = &self->host->peerCount;
    while (is_server(self) && *count && self->slots[*count - 1].state == SLOT_FREE &&
           self->host->peers[*count - 1].state == ENET_PEER_STATE_DISCONNECTED)
        --*count;
}

/* Admission */

static bool is_limited(const enet_transport *self, vx_address address) {
    return self->def.limit_loopback || !vx_address_is_loopback(address);
}

/* Finds the slot that ENet is about to take, which is the first free one, if there is any. ENet
 * walks all its slots at every call, so it is shown no more than are needed. At the limit, the
 * oldest closing connection gives way, or else the oldest half-open one. */
static bool prepare_slot(enet_transport *self, vx_peer *chosen) {
    uint64_t least_claim = UINT64_MAX;
    for (vx_peer peer = 0; peer < self->host->peerCount; peer++) {
        slot *place = &self->slots[peer];
        if (self->host->peers[peer].state == ENET_PEER_STATE_DISCONNECTED) {
            *chosen = peer;
            return true;
        }
        const uint64_t claim = place->deadline_ms + (place->state == SLOT_CLOSING ? 0 : CLOSING_MS);
        if (is_expendable(self, peer) && claim < least_claim) {
            *chosen = peer;
            least_claim = claim;
        }
    }
    if (self->host->peerCount < VX_MIN(self->def.limits.max_peers + SPARE_SLOTS, MAX_SLOTS))
        *chosen = (vx_peer)self->host->peerCount++;
    else if (least_claim < UINT64_MAX)
        reset_slot(self, *chosen);
    else
        return false;
    return true;
}

/* ENet cannot tell, since each slot has a handle of its own. */
static bool is_repeated_connect(const enet_transport *self, uint32_t connect_id) {
    for (vx_peer peer = 0; peer < self->host->peerCount; peer++) {
        const ENetPeer *known = &self->host->peers[peer];
        if (known->connectID == connect_id && known->state != ENET_PEER_STATE_DISCONNECTED &&
            vx_address_equal(&self->platform.routes[peer].remote, &self->platform.latest.remote))
            return true;
    }
    return false;
}

/* Whether ENet is to see the request that has just come. */
static bool admit(enet_transport *self, uint32_t connect_id) {
    vx_peer peer = 0;
    if (is_repeated_connect(self, connect_id) || !prepare_slot(self, &peer))
        return false;
    self->slots[peer].deadline_ms = self->now_ms + HALF_OPEN_MS;
    self->host->receivedAddress =
        vx_enet_platform_assign(&self->platform, peer, self->platform.latest);
    return true;
}

static bool affords_search(enet_transport *self, const vx_verdict *verdict) {
    slot *place = &self->slots[verdict->peer];
    if (place->search_second != self->now_ms / 1000)
        place->search = 0;
    place->search_second = self->now_ms / 1000;
    place->search += verdict->search;
    return verdict->search == 0 || place->search <= MAX_SEARCH_PER_SECOND;
}

static void prefetch(const vx_transport *base, vx_peer peer) {
    const enet_transport *self = VX_CONTAINER_OF(base, const enet_transport, base);
    vx_prefetch_range(&self->host->peers[peer], sizeof(ENetPeer));
    vx_prefetch(&self->slots[peer]);
    vx_prefetch_range(&self->platform.routes[peer], sizeof(vx_route));
    vx_prefetch_range(self->slots[peer].channels, VX_CHANNEL_COUNT * sizeof(ENetChannel));
}

static int intercept(ENetHost *host, ENetEvent *event) {
    (void)event;
    enet_transport *self = in_service;
    const size_t claimed = vx_enet_claimed_peer(host);
    if (claimed < host->peerCount)
        prefetch(&self->base, (vx_peer)claimed);
    vx_verdict verdict = vx_enet_classify(host, is_server(self));
    if (verdict.kind == VX_DATAGRAM_GOOD) {
        if (self->base.expect)
            self->base.expect(self->base.host, verdict.peer);
        if (affords_search(self, &verdict))
            return 0;
        expel(self, verdict.peer, VX_CLOSE_FLOOD);
    }
    const vx_address sender = self->platform.latest.remote;
    if (verdict.kind == VX_DATAGRAM_CONNECT &&
        (!is_limited(self, sender) ||
         vx_connect_limiter_allow(self->limiter, vx_address_network(sender), self->now_ms)))
        return !admit(self, verdict.connect_id);
    if (verdict.kind == VX_DATAGRAM_OFFENCE)
        expel(self, verdict.peer, verdict.reason);
    bool taken = verdict.kind == VX_DATAGRAM_JUNK && self->def.take_foreign && sender.port &&
                 self->def.take_foreign(self->def.user, sender,
                                        (vx_bytes){host->receivedData, host->receivedDataLength});
    self->base.counts.discarded += !taken;
    return 1;
}

/* The disconnect value that turns a new client away, or 0. */
static uint32_t find_refusal(const enet_transport *self, const ENetPeer *client, uint32_t version) {
    if (version != VX_PROTOCOL_VERSION)
        return VX_CLOSE_VERSION | VX_PROTOCOL_VERSION << 8;
    if (client->channelCount < VX_CHANNEL_COUNT)
        return VX_CLOSE_CHANNELS;
    const vx_address address = address_of(self, client->incomingPeerID);
    const uint64_t network = vx_address_network(address);
    uint32_t live = 0;
    uint32_t neighbours = 0;
    for (vx_peer peer = 0; peer < self->host->peerCount; peer++) {
        if (!is_live(&self->slots[peer]))
            continue;
        live++;
        neighbours += vx_address_network(address_of(self, peer)) == network;
    }
    if (is_limited(self, address) && neighbours >= self->def.limits.max_peers_per_address)
        return VX_CLOSE_CROWDED;
    return live >= self->def.limits.max_peers ? VX_CLOSE_FULL : 0;
}

static bool open_slot(enet_transport *self, ENetPeer *peer, uint32_t version) {
    slot *place = &self->slots[peer->incomingPeerID];
    if (place->state == SLOT_EXPELLED)
        return false;
    uint32_t refusal = is_server(self) ? find_refusal(self, peer, version) : 0;
    if (refusal) {
        self->base.counts.refused++;
        close_slot(self, peer->incomingPeerID, refusal, enet_peer_disconnect);
        return false;
    }
    place->state = SLOT_OPEN;
    place->search = 0;
    place->loss = (loss_meter){0};
    vx_route *route = &self->platform.routes[peer->incomingPeerID];
    vx_enet_socket_simplify(&self->platform.udp, route);
    peer->mtu = VX_MIN(peer->mtu, vx_address_is_ipv4(route->remote) ? MAX_MTU : MAX_IPV6_MTU);
    place->channels = peer->channels;
    enet_peer_timeout(peer, ENET_PEER_TIMEOUT_LIMIT, MIN_TIMEOUT_MS, MAX_TIMEOUT_MS);
    /* Otherwise ENet drops state messages whenever the round trip rises. It tells the client. */
    if (is_server(self))
        enet_peer_throttle_configure(peer, ENET_PEER_PACKET_THROTTLE_INTERVAL,
                                     ENET_PEER_PACKET_THROTTLE_SCALE, 0);
    return true;
}

/* Receiving */

static void release_delivered(enet_transport *self) {
    if (self->delivered)
        enet_packet_destroy(self->delivered);
    self->delivered = NULL;
}

static bool next_enet_event(enet_transport *self, ENetEvent *event) {
    while (enet_host_check_events(self->host, event) <= 0) {
        if (self->pass.drained || self->pass.services >= PASS_SERVICES ||
            self->pass.datagrams >= PASS_DATAGRAMS)
            return false;
        in_service = self;
        vx_enet_platform_enter(&self->platform, self->now_ms);
        int result = enet_host_service(self->host, event, 0);
        vx_enet_platform_leave();
        uint32_t datagrams = self->host->totalReceivedPackets;
        gather_counts(self);
        self->base.counts.socket_errors += result < 0;
        bool ended_early = result < 0 || (result > 0 && event->type != ENET_EVENT_TYPE_RECEIVE);
        self->pass.drained = !ended_early && datagrams < SERVICE_DATAGRAMS;
        self->pass.datagrams += datagrams;
        self->pass.services++;
        if (result > 0)
            break;
    }
    return true;
}

/* Whether the host is to hear of it. */
static bool translate(enet_transport *self, const ENetEvent *from, vx_transport_event *to) {
    vx_peer peer = from->peer->incomingPeerID;
    slot before = self->slots[peer];
    *to = (vx_transport_event){.peer = peer, .address = address_of(self, peer)};
    if (from->type == ENET_EVENT_TYPE_CONNECT) {
        to->kind = VX_TRANSPORT_CONNECT;
        return open_slot(self, from->peer, from->data);
    }
    if (from->type == ENET_EVENT_TYPE_RECEIVE) {
        release_delivered(self);
        self->delivered = from->packet;
        to->kind = VX_TRANSPORT_MESSAGE;
        to->channel = from->channelID;
        to->message = (vx_bytes){from->packet->data, from->packet->dataLength};
        return before.state == SLOT_OPEN;
    }
    free_slot(self, peer);
    to->kind = VX_TRANSPORT_DISCONNECT;
    to->reason = before.state == SLOT_EXPELLED ? before.expelled_for : from->data;
    if (before.state == SLOT_CONNECTING && to->reason == VX_CLOSE_LOST)
        to->reason = VX_CLOSE_NO_ANSWER;
    return is_live(&before);
}

static bool poll_event(vx_transport *base, uint64_t now_ms, vx_transport_event *event) {
    enet_transport *self = of(base);
    self->now_ms = now_ms;
    release_delivered(self);
    ENetEvent raw;
    while (next_enet_event(self, &raw))
        if (translate(self, &raw, event))
            return true;
    /* After reading, so that a stall of our own times nobody out whose answer is waiting. */
    if (now_ms >= self->next_sweep_ms)
        sweep(self);
    if (report_expelled(self, event))
        return true;
    memset(&self->pass, 0, sizeof self->pass);
    return false;
}

/* Sending */

static vx_peer_status peer_status(const vx_transport *base, vx_peer peer) {
    const enet_transport *self = VX_CONTAINER_OF(base, const enet_transport, base);
    if (peer >= base->peer_slots || !is_live(&self->slots[peer]))
        return (vx_peer_status){.max_unreliable = MAX_MTU - FRAGMENT_HEADERS};
    const ENetPeer *remote = &self->host->peers[peer];
    return (vx_peer_status){.queued = self->slots[peer].queued,
                            .max_unreliable = remote->mtu - FRAGMENT_HEADERS,
                            .round_trip_ms = remote->roundTripTime,
                            .loss = loss_share(&self->slots[peer].loss)};
}

static void count_sent(ENetPacket *packet) {
    slot *place = packet->userData;
    place->queued -= packet->dataLength;
}

static vx_err send_message(vx_transport *base, vx_peer peer, vx_channel channel, vx_bytes message) {
    enet_transport *self = of(base);
    bool reliable = vx_channel_is_reliable(channel);
    size_t largest = is_server(self) ? VX_MAX_SERVER_MESSAGE : VX_MAX_CLIENT_MESSAGE;
    VX_TRY(vx_transport_check_size(channel, message.size,
                                   reliable ? largest : peer_status(base, peer).max_unreliable));
    if (peer >= base->peer_slots || self->slots[peer].state != SLOT_OPEN)
        return VX_OK;
    slot *place = &self->slots[peer];
    if (place->queued + message.size > VX_MAX_QUEUED) {
        expel(self, peer, VX_CLOSE_TOO_SLOW);
        return VX_OK;
    }
    ENetPacket *packet =
        enet_packet_create(message.data, message.size, reliable ? ENET_PACKET_FLAG_RELIABLE : 0);
    packet->userData = place;
    packet->freeCallback = count_sent;
    place->queued += message.size;
    /* It fails if the peer has left and its event is still to come. */
    if (enet_peer_send(&self->host->peers[peer], (enet_uint8)channel, packet) < 0)
        enet_packet_destroy(packet);
    return VX_OK;
}

static void flush(vx_transport *base, uint64_t now_ms) {
    enet_transport *self = of(base);
    self->now_ms = now_ms;
    vx_enet_platform_enter(&self->platform, now_ms);
    enet_host_flush(self->host);
    vx_enet_platform_leave();
    gather_counts(self);
}

/* Lifetime */

static vx_err connect_to(vx_transport *base, vx_address server, uint64_t now_ms, vx_peer *peer) {
    enet_transport *self = of(base);
    VX_ASSERT(!is_server(self));
    if (server.port == 0)
        return vx_fail(VX_ERR_INVALID, "no server listens on port 0");
    if (!base->both_families && !vx_address_is_ipv4(server))
        return vx_fail(VX_ERR_IO, "cannot use IPv6: %s",
                       self->platform.in_force
                           ? "this machine has none"
                           : "the program must load the client library before libenet");
    self->now_ms = now_ms;
    ENetPeer *remote =
        enet_host_connect(self->host, &(ENetAddress){0}, VX_CHANNEL_COUNT, VX_PROTOCOL_VERSION);
    if (!remote)
        return vx_fail(VX_ERR_LIMIT, "all %u connections are in use", base->peer_slots);
    *peer = remote->incomingPeerID;
    remote->address = vx_enet_platform_assign(&self->platform, *peer, (vx_route){.remote = server});
    self->slots[*peer] = (slot){.state = SLOT_CONNECTING, .deadline_ms = now_ms + CONNECT_MS};
    return VX_OK;
}

static void also_try(vx_transport *base, vx_peer peer, vx_address server) {
    if (base->both_families)
        vx_enet_platform_add_alternative(&of(base)->platform, peer, server);
}

static void destroy(vx_transport *base) {
    enet_transport *self = of(base);
    for (vx_peer peer = 0; peer < base->peer_slots; peer++)
        close_peer(base, peer, is_server(self) ? VX_CLOSE_STOPPING : VX_CLOSE_LEFT, false);
    release_delivered(self);
    enet_host_destroy(self->host);
    vx_enet_platform_free(&self->platform);
    vx_enet_memory_trim();
    vx_array_free(&self->expelled);
    free(self->limiter);
    free(self->slots);
    free(self);
}

static const vx_transport_calls calls = {.connect = connect_to,
                                         .also_try = also_try,
                                         .poll = poll_event,
                                         .send = send_message,
                                         .flush = flush,
                                         .status = peer_status,
                                         .prefetch = prefetch,
                                         .close = close_peer,
                                         .destroy = destroy};

static vx_err check_peer_count(uint32_t max_peers) {
    if (max_peers < 1 || max_peers > VX_ENET_MAX_PEERS)
        return vx_fail(VX_ERR_LIMIT, "%u connections were asked for; use 1 to %d", max_peers,
                       VX_ENET_MAX_PEERS);
    return VX_OK;
}

static vx_err create(uint32_t slots, enet_transport **created) {
    VX_ASSERT(sodium_init() >= 0);
    vx_enet_memory_start();
    /* Any bandwidth but 0 would shrink the reliable window. */
    ENetHost *host = enet_host_create(NULL, slots, VX_CHANNEL_COUNT, 0, 0);
    if (!host)
        return vx_fail(VX_ERR_IO, "cannot open a UDP socket: %s", strerror(errno));
    host->randomSeed = randombytes_random();
    host->maximumPacketSize = VX_MAX_SERVER_MESSAGE;
    host->intercept = intercept;
    enet_transport *self = VX_NEW(enet_transport);
    self->base = (vx_transport){.calls = &calls, .peer_slots = slots, .fd = host->socket};
    self->host = host;
    vx_enet_platform_init(&self->platform, host);
    self->slots = vx_alloc(slots, sizeof *self->slots);
    *created = self;
    return VX_OK;
}

vx_enet_server_def vx_enet_server_def_default(void) {
    return (vx_enet_server_def){
        .address = vx_address_ipv4(INADDR_LOOPBACK, 0),
        .socket = -1,
        .limits = {.max_peers = 128, .max_peers_per_address = 32, .connects_per_second = 10}};
}

vx_err vx_enet_set_limits(vx_transport *transport, vx_enet_limits limits) {
    enet_transport *self = of(transport);
    VX_TRY(check_peer_count(limits.max_peers));
    if (limits.connects_per_second == 0 || limits.max_peers_per_address == 0)
        return vx_fail(VX_ERR_INVALID, "the limits on one address must be at least 1");
    if (limits.max_peers > self->def.limits.max_peers)
        vx_enet_socket_enlarge(&self->platform.udp, limits.max_peers);
    self->def.limits = limits;
    self->limiter->per_second = limits.connects_per_second;
    return VX_OK;
}

static vx_err open_port(enet_transport *self) {
    vx_enet_socket *udp = &self->platform.udp;
    vx_address *bound = &self->base.address;
    if (!self->platform.in_force)
        return vx_fail(VX_ERR_IO, "ENet does not call this program's socket functions");
    VX_TRY(self->def.socket >= 0 ? vx_enet_socket_adopt(udp, self->def.socket, bound)
                                 : vx_enet_socket_listen(udp, self->def.address, bound));
    self->base.both_families = udp->both_families;
    if (udp->both_families && self->def.known_by_ipv4)
        *bound = vx_address_ipv4(INADDR_ANY, bound->port);
    return VX_OK;
}

vx_err vx_enet_server_create(const vx_enet_server_def *def, vx_transport **transport) {
    enet_transport *self;
    VX_TRY(create(MAX_SLOTS, &self));
    self->def = *def;
    self->def.limits = (vx_enet_limits){0};
    self->host->peerCount = 0; /* see prepare_slot() */
    self->host->maximumWaitingData = SERVER_WAITING_BYTES;
    self->limiter = VX_NEW(vx_connect_limiter);
    randombytes_buf(&self->limiter->salt, sizeof self->limiter->salt);
    vx_err err = open_port(self);
    if (!err)
        err = vx_enet_set_limits(&self->base, def->limits);
    if (err)
        destroy(&self->base);
    else
        *transport = &self->base;
    return err;
}

void vx_enet_send_foreign(vx_transport *transport, vx_address to, vx_bytes datagram) {
    const vx_enet_platform *platform = &of(transport)->platform;
    vx_route route = platform->latest;
    route.remote = to;
    const ENetBuffer buffer = {.data = (void *)datagram.data, .dataLength = datagram.size};
    if (vx_enet_socket_send(&platform->udp, &route, &buffer, 1) <= 0)
        return;
    transport->counts.bytes_sent += datagram.size;
    transport->counts.datagrams_sent++;
}

vx_err vx_enet_client_create(uint32_t max_peers, vx_transport **transport) {
    enet_transport *self;
    VX_TRY(check_peer_count(max_peers));
    VX_TRY(create(max_peers, &self));
    const vx_err err = vx_enet_socket_open(&self->platform.udp, self->platform.in_force);
    if (err) {
        destroy(&self->base);
        return err;
    }
    self->base.both_families = self->platform.udp.both_families;
    vx_enet_socket_enlarge(&self->platform.udp, max_peers);
    self->host->maximumWaitingData = CLIENT_WAITING_BYTES;
    *transport = &self->base;
    return VX_OK;
}
