#include "proto/enet_share.h"

#include <errno.h>
#include <sodium.h>
#include <unistd.h>

#include "core/array.h"
#include "core/prefetch.h"
#include "proto/enet_guard.h"
#include "proto/enet_memory.h"
#include "proto/enet_platform.h"

enum {
    /* Beyond the open ones, for connections that are half open, being refused or closing. A flood
     * has to take this many within a client's round trip to push that out. */
    SPARE_SLOTS = 512,
    MIN_SPARE_SLOTS = 64, /* of one share */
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
    PASS_SERVICES = 32,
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

_Static_assert((int)VX_ENET_SHARE_SLOTS <= ENET_PROTOCOL_MAXIMUM_PEER_ID, "ENet's limit");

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
    bool admitted; /* the door counts it */
    size_t queued;
    uint64_t deadline_ms; /* while half open, connecting or closing */
    uint64_t search, search_second;
    loss_meter loss;
} slot;

struct vx_enet_share {
    vx_transport *owner;
    vx_enet_door *door; /* only a server has one */
    ENetHost *host;
    vx_enet_platform platform;
    slot *slots;       /* one for each of the host's peers */
    uint32_t prepared; /* peers whose memory has been set up */
    uint32_t admitted;
    VX_ARRAY(vx_peer) expelled;
    ENetPacket *delivered; /* the latest event's message */
    uint64_t now_ms, next_sweep_ms;
    struct {
        uint32_t services;
        bool drained;
    } pass;
};

/* ENet's intercept hook has no user pointer. */
static _Thread_local vx_enet_share *in_service;

static bool is_server(const vx_enet_share *self) {
    return self->door != NULL;
}

static bool is_live(const slot *place) {
    return place->state != SLOT_FREE && place->state != SLOT_CLOSING;
}

static vx_address address_of(const vx_enet_share *self, vx_peer peer) {
    return self->platform.routes[peer].remote;
}

/* All shares add to the same counts, which is dear even for nothing. */
static void move_count(_Atomic uint64_t *total, uint32_t *count) {
    if (*count)
        *total += *count;
    *count = 0;
}

static void gather_counts(vx_enet_share *self) {
    vx_transport_counts *counts = &self->owner->counts;
    move_count(&counts->bytes_sent, &self->host->totalSentData);
    move_count(&counts->bytes_received, &self->host->totalReceivedData);
    move_count(&counts->datagrams_sent, &self->host->totalSentPackets);
    move_count(&counts->datagrams_received, &self->host->totalReceivedPackets);
    move_count(&counts->socket_errors, &self->platform.failed_sends);
}

/* Closing */

static void give_up_place(vx_enet_share *self, vx_peer peer) {
    if (!self->slots[peer].admitted)
        return;
    self->slots[peer].admitted = false;
    self->admitted--;
    vx_enet_door_leave(self->door, address_of(self, peer));
}

static void free_slot(vx_enet_share *self, vx_peer peer) {
    give_up_place(self, peer);
    self->owner->closing -= self->slots[peer].state == SLOT_CLOSING;
    self->slots[peer].state = SLOT_FREE;
}

static void reset_slot(vx_enet_share *self, vx_peer peer) {
    self->owner->counts.half_open +=
        self->host->peers[peer].state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT;
    enet_peer_reset(&self->host->peers[peer]);
    free_slot(self, peer);
}

/* `how` is one of ENet's three ways to disconnect. */
static void close_slot(vx_enet_share *self, vx_peer peer, uint32_t reason,
                       void (*how)(ENetPeer *, enet_uint32)) {
    vx_enet_platform_enter(&self->platform, self->now_ms);
    how(&self->host->peers[peer], reason);
    vx_enet_platform_leave();
    give_up_place(self, peer);
    bool gone = self->host->peers[peer].state == ENET_PEER_STATE_DISCONNECTED;
    self->slots[peer].state = gone ? SLOT_FREE : SLOT_CLOSING;
    self->slots[peer].deadline_ms = self->now_ms + CLOSING_MS;
    self->owner->closing += !gone;
}

void vx_enet_share_close(vx_enet_share *self, vx_peer peer, uint32_t reason, bool gracefully) {
    if (peer < self->prepared && is_live(&self->slots[peer]))
        close_slot(self, peer, reason,
                   gracefully ? enet_peer_disconnect_later : enet_peer_disconnect_now);
}

/* The next poll closes it, since this may run inside ENet or inside the host's own send. */
static void expel(vx_enet_share *self, vx_peer peer, vx_close_reason reason) {
    slot *place = &self->slots[peer];
    if (place->state != SLOT_OPEN && place->state != SLOT_CONNECTING)
        return;
    place->state = SLOT_EXPELLED;
    place->expelled_for = reason;
    vx_array_push(&self->expelled, peer);
}

static bool report_expelled(vx_enet_share *self, vx_transport_event *event) {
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

static bool is_expendable(const vx_enet_share *self, vx_peer peer) {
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

static void sweep(vx_enet_share *self) {
    self->next_sweep_ms = self->now_ms + SWEEP_MS;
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

/* As enet_host_create() would have. That touches the memory of all peers, used or not. */
static vx_peer add_peer(vx_enet_share *self) {
    const vx_peer added = (vx_peer)self->host->peerCount++;
    if (added < self->prepared)
        return added;
    ENetPeer *peer = &self->host->peers[self->prepared++];
    peer->host = self->host;
    peer->incomingPeerID = (enet_uint16)added;
    peer->outgoingSessionID = peer->incomingSessionID = 0xff;
    enet_list_clear(&peer->acknowledgements);
    enet_list_clear(&peer->sentReliableCommands);
    enet_list_clear(&peer->outgoingCommands);
    enet_list_clear(&peer->dispatchedCommands);
#if ENET_VERSION < ENET_VERSION_CREATE(1, 3, 18)
    enet_list_clear(&peer->sentUnreliableCommands);
#else
    enet_list_clear(&peer->outgoingSendReliableCommands);
#endif
    enet_peer_reset(peer);
    return added;
}

/* Finds the slot that ENet is about to take, which is the first free one, if there is any. ENet
 * walks all its slots at every call, so it is shown no more than are needed. At the limit, the
 * oldest closing connection gives way, or else the oldest half-open one. */
static bool prepare_slot(vx_enet_share *self, vx_peer *chosen) {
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
    const uint32_t shares = self->owner->shares;
    const uint32_t room =
        vx_enet_door_room(self->door) / shares + VX_MAX(SPARE_SLOTS / shares, MIN_SPARE_SLOTS);
    if (self->host->peerCount < VX_MIN(self->admitted + room, VX_ENET_SHARE_SLOTS))
        *chosen = add_peer(self);
    else if (least_claim < UINT64_MAX)
        reset_slot(self, *chosen);
    else
        return false;
    return true;
}

/* ENet cannot tell, since each slot has a handle of its own. */
static bool is_repeated_connect(const vx_enet_share *self, uint32_t connect_id) {
    for (vx_peer peer = 0; peer < self->host->peerCount; peer++) {
        const ENetPeer *known = &self->host->peers[peer];
        if (known->connectID == connect_id && known->state != ENET_PEER_STATE_DISCONNECTED &&
            vx_address_equal(&self->platform.routes[peer].remote, &self->platform.latest.remote))
            return true;
    }
    return false;
}

/* Whether ENet is to see the request that has just come. */
static bool admit(vx_enet_share *self, uint32_t connect_id) {
    vx_peer peer = 0;
    if (is_repeated_connect(self, connect_id) || !prepare_slot(self, &peer))
        return false;
    self->slots[peer].deadline_ms = self->now_ms + HALF_OPEN_MS;
    self->host->receivedAddress =
        vx_enet_platform_assign(&self->platform, peer, self->platform.latest);
    return true;
}

static bool affords_search(vx_enet_share *self, const vx_verdict *verdict) {
    slot *place = &self->slots[verdict->peer];
    if (place->search_second != self->now_ms / 1000)
        place->search = 0;
    place->search_second = self->now_ms / 1000;
    place->search += verdict->search;
    return verdict->search == 0 || place->search <= MAX_SEARCH_PER_SECOND;
}

static int intercept(ENetHost *host, ENetEvent *event) {
    (void)event;
    vx_enet_share *self = in_service;
    vx_verdict verdict = vx_enet_classify(host, is_server(self));
    if (verdict.kind == VX_DATAGRAM_GOOD) {
        if (affords_search(self, &verdict))
            return 0;
        expel(self, verdict.peer, VX_CLOSE_FLOOD);
    }
    if (verdict.kind == VX_DATAGRAM_CONNECT &&
        vx_enet_door_allow_connect(self->door, self->platform.latest.remote, self->now_ms))
        return !admit(self, verdict.connect_id);
    if (verdict.kind == VX_DATAGRAM_OFFENCE)
        expel(self, verdict.peer, verdict.reason);
    self->owner->counts.discarded++;
    return 1;
}

/* Returns the disconnect value that turns a new client away, or 0. */
static uint32_t take_place(vx_enet_share *self, const ENetPeer *client, uint32_t version) {
    if (version != VX_PROTOCOL_VERSION)
        return VX_CLOSE_VERSION | VX_PROTOCOL_VERSION << 8;
    if (client->channelCount < VX_CHANNEL_COUNT)
        return VX_CLOSE_CHANNELS;
    const vx_peer peer = client->incomingPeerID;
    const uint32_t refusal = vx_enet_door_enter(self->door, address_of(self, peer));
    self->slots[peer].admitted = !refusal;
    self->admitted += !refusal;
    return refusal;
}

static bool open_slot(vx_enet_share *self, ENetPeer *peer, uint32_t version) {
    slot *place = &self->slots[peer->incomingPeerID];
    if (place->state == SLOT_EXPELLED)
        return false;
    uint32_t refusal = is_server(self) ? take_place(self, peer, version) : 0;
    if (refusal) {
        self->owner->counts.refused++;
        close_slot(self, peer->incomingPeerID, refusal, enet_peer_disconnect);
        return false;
    }
    place->state = SLOT_OPEN;
    place->search = 0;
    place->loss = (loss_meter){0};
    vx_route *route = &self->platform.routes[peer->incomingPeerID];
    vx_enet_socket_simplify(self->platform.udp, route);
    peer->mtu = VX_MIN(peer->mtu, vx_address_is_ipv4(route->remote) ? MAX_MTU : MAX_IPV6_MTU);
    enet_peer_timeout(peer, ENET_PEER_TIMEOUT_LIMIT, MIN_TIMEOUT_MS, MAX_TIMEOUT_MS);
    /* Otherwise ENet drops state messages whenever the round trip rises. It tells the client. */
    if (is_server(self))
        enet_peer_throttle_configure(peer, ENET_PEER_PACKET_THROTTLE_INTERVAL,
                                     ENET_PEER_PACKET_THROTTLE_SCALE, 0);
    return true;
}

/* Receiving */

static void release_delivered(vx_enet_share *self) {
    if (self->delivered)
        enet_packet_destroy(self->delivered);
    self->delivered = NULL;
}

static bool next_enet_event(vx_enet_share *self, ENetEvent *event) {
    while (enet_host_check_events(self->host, event) <= 0) {
        if (self->pass.drained || self->pass.services >= PASS_SERVICES)
            return false;
        in_service = self;
        vx_enet_platform_enter(&self->platform, self->now_ms);
        int result = enet_host_service(self->host, event, 0);
        vx_enet_platform_leave();
        uint32_t datagrams = self->host->totalReceivedPackets;
        gather_counts(self);
        if (result < 0)
            self->owner->counts.socket_errors++;
        bool ended_early = result < 0 || (result > 0 && event->type != ENET_EVENT_TYPE_RECEIVE);
        self->pass.drained = !ended_early && datagrams < SERVICE_DATAGRAMS;
        self->pass.services++;
        if (result > 0)
            break;
    }
    return true;
}

/* Whether the host is to hear of it. */
static bool translate(vx_enet_share *self, const ENetEvent *from, vx_transport_event *to) {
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
        vx_piggyback_allow_delay(from->peer);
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

void vx_enet_share_deliver(vx_enet_share *self, const vx_datagram *datagram) {
    const size_t peer = vx_enet_claimed_slot((vx_bytes){datagram->bytes, datagram->size});
    if (peer < self->prepared) {
        vx_prefetch(&self->slots[peer]);
        vx_prefetch(&self->platform.routes[peer]);
        vx_prefetch_range(self->host->peers[peer].channels, VX_CHANNEL_COUNT * sizeof(ENetChannel));
    }
    vx_enet_platform_deliver(&self->platform, datagram);
}

bool vx_enet_share_is_behind(const vx_enet_share *self) {
    return self->platform.inbox.size > 0;
}

bool vx_enet_share_poll(vx_enet_share *self, uint64_t now_ms, vx_transport_event *event) {
    self->now_ms = now_ms;
    release_delivered(self);
    if (self->host->peerCount == 0 && !vx_enet_share_is_behind(self))
        return false;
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

vx_peer_status vx_enet_share_status(const vx_enet_share *self, vx_peer peer) {
    if (peer >= self->prepared || !is_live(&self->slots[peer]))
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

void vx_enet_share_piggyback(vx_enet_share *self, vx_peer peer) {
    if (peer < self->prepared && self->slots[peer].state == SLOT_OPEN && self->platform.in_force)
        vx_piggyback_start(&self->platform.piggybacks[peer], &self->host->peers[peer]);
}

vx_err vx_enet_share_send(vx_enet_share *self, vx_peer peer, vx_channel channel, vx_bytes message) {
    bool reliable = vx_channel_is_reliable(channel);
    size_t largest = is_server(self) ? VX_MAX_SERVER_MESSAGE : VX_MAX_CLIENT_MESSAGE;
    VX_TRY(vx_transport_check_size(channel, message.size,
                                   reliable ? largest
                                            : vx_enet_share_status(self, peer).max_unreliable));
    if (peer >= self->prepared || self->slots[peer].state != SLOT_OPEN)
        return VX_OK;
    slot *place = &self->slots[peer];
    if (place->queued + message.size > VX_MAX_QUEUED) {
        expel(self, peer, VX_CLOSE_TOO_SLOW);
        return VX_OK;
    }
    if (!reliable)
        vx_piggyback_ping(&self->platform.piggybacks[peer], (uint32_t)self->now_ms);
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

void vx_enet_share_flush(vx_enet_share *self, uint64_t now_ms) {
    self->now_ms = now_ms;
    if (self->host->peerCount == 0)
        return;
    vx_enet_platform_enter(&self->platform, now_ms);
    enet_host_flush(self->host);
    vx_enet_platform_leave();
    gather_counts(self);
}

/* Lifetime */

vx_err vx_enet_share_connect(vx_enet_share *self, vx_address server, uint64_t now_ms,
                             vx_peer *peer) {
    VX_ASSERT(!is_server(self));
    if (server.port == 0)
        return vx_fail(VX_ERR_INVALID, "no server listens on port 0");
    if (!self->owner->both_families && !vx_address_is_ipv4(server))
        return vx_fail(VX_ERR_IO, "cannot use IPv6: %s",
                       self->platform.in_force
                           ? "this machine has none"
                           : "the program must load the client library before libenet");
    self->now_ms = now_ms;
    ENetPeer *remote =
        enet_host_connect(self->host, &(ENetAddress){0}, VX_CHANNEL_COUNT, VX_PROTOCOL_VERSION);
    if (!remote)
        return vx_fail(VX_ERR_LIMIT, "all %u connections are in use", self->prepared);
    *peer = remote->incomingPeerID;
    remote->address = vx_enet_platform_assign(&self->platform, *peer, (vx_route){.remote = server});
    self->slots[*peer] = (slot){.state = SLOT_CONNECTING, .deadline_ms = now_ms + CONNECT_MS};
    return VX_OK;
}

void vx_enet_share_also_try(vx_enet_share *self, vx_peer peer, vx_address server) {
    vx_enet_platform_add_alternative(&self->platform, peer, server);
}

bool vx_enet_share_owns_platform(const vx_enet_share *self) {
    return self->platform.in_force;
}

vx_err vx_enet_share_create(const vx_enet_share_def *def, vx_enet_share **created) {
    VX_ASSERT(sodium_init() >= 0);
    vx_enet_memory_start();
    /* Any bandwidth but 0 would shrink the reliable window. */
    ENetHost *host = enet_host_create(NULL, def->door ? 1 : def->slots, VX_CHANNEL_COUNT, 0, 0);
    if (!host)
        return vx_fail(VX_ERR_IO, "cannot open a UDP socket: %s", strerror(errno));
    if (def->udp->fd < 0)
        def->udp->fd = host->socket;
    else
        close(host->socket);
    host->socket = def->udp->fd;
    host->randomSeed = randombytes_random();
    host->maximumPacketSize = VX_MAX_SERVER_MESSAGE;
    host->maximumWaitingData = def->door ? SERVER_WAITING_BYTES : CLIENT_WAITING_BYTES;
    host->intercept = intercept;
    if (def->door) { /* see add_peer() */
        free(host->peers);
        host->peers = vx_alloc(def->slots, sizeof *host->peers);
        host->peerCount = 0;
    }
    vx_enet_share *self = *created = VX_NEW(vx_enet_share);
    *self = (vx_enet_share){.owner = def->owner,
                            .door = def->door,
                            .host = host,
                            .slots = vx_alloc(def->slots, sizeof(slot)),
                            .prepared = (uint32_t)host->peerCount};
    vx_enet_platform_init(&self->platform, def->udp, host, def->slots);
    return VX_OK;
}

void vx_enet_share_destroy(vx_enet_share *self) {
    if (!self)
        return;
    for (vx_peer peer = 0; peer < self->prepared; peer++)
        vx_enet_share_close(self, peer, is_server(self) ? VX_CLOSE_STOPPING : VX_CLOSE_LEFT, false);
    release_delivered(self);
    self->host->socket = ENET_SOCKET_NULL; /* the owner's to close */
    enet_host_destroy(self->host);
    vx_enet_platform_free(&self->platform);
    vx_enet_memory_trim();
    vx_array_free(&self->expelled);
    free(self->slots);
    free(self);
}
