#include "proto/memory_transport.h"

#include "core/array.h"
#include "core/random.h"

enum {
    MAX_UNRELIABLE = 1372, /* as over UDP */
    MIN_RESEND_MS = 20,
    TIMEOUT_MS = 10000,
    /* A state message that would wait longer than this for a slow line is lost. */
    MAX_STATE_WAIT_MS = 250,
};

typedef enum side { CLIENT, SERVER } side;
typedef struct endpoint endpoint;

/* What a server and its clients share. The last of them frees it. */
typedef struct network {
    size_t references;
    endpoint *server; /* NULL once destroyed */
    vx_random random;
    uint64_t now_ms, parcels_sent;
    uint16_t clients_made;
} network;

/* One side of a connection, and the line that leads to it. */
typedef struct end {
    endpoint *owner; /* NULL once this side has closed */
    vx_peer peer;
    bool live, cut_off;
    size_t queued;
    uint64_t opened_ms, last_due_ms[VX_CHANNEL_COUNT];
    uint64_t line_busy_us, state_busy_us;
} end;

typedef struct connection {
    size_t references; /* one for each live end and each parcel */
    vx_network_conditions conditions;
    vx_address client_address;
    end ends[2];
} connection;

/* An event on its way. */
typedef struct parcel {
    uint64_t due_ms, number;
    connection *connection;
    vx_transport_event event;
    uint8_t data[];
} parcel;

struct endpoint {
    vx_transport base;
    side side;
    network *network;
    vx_network_conditions conditions; /* a client's */
    connection **slots;
    VX_ARRAY(parcel *) arrivals; /* a heap, earliest first */
    parcel *delivered;
};

static endpoint *of(vx_transport *base) {
    return VX_CONTAINER_OF(base, endpoint, base);
}

static connection *find(const endpoint *self, vx_peer peer) {
    return peer < self->base.peer_slots ? self->slots[peer] : NULL;
}

static void release(connection *line) {
    if (--line->references == 0)
        free(line);
}

/* Parcels */

static bool comes_before(const parcel *a, const parcel *b) {
    return a->due_ms != b->due_ms ? a->due_ms < b->due_ms : a->number < b->number;
}

static void push_arrival(endpoint *self, parcel *item) {
    vx_array_push(&self->arrivals, item);
    parcel **heap = self->arrivals.items;
    size_t at = self->arrivals.count - 1;
    for (; at > 0 && comes_before(item, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = item;
}

static parcel *pop_arrival(endpoint *self) {
    parcel **heap = self->arrivals.items;
    parcel *first = heap[0];
    size_t count = --self->arrivals.count;
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && comes_before(heap[child + 1], heap[child]);
        if (!comes_before(heap[child], heap[count]))
            break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    return first;
}

static size_t queued_size(const vx_transport_event *event) {
    return vx_channel_is_reliable(event->channel) ? event->message.size : 0;
}

static void post(connection *line, side to, uint64_t due_ms, vx_transport_event event) {
    end *target = &line->ends[to];
    if (!target->owner)
        return;
    if (event.kind == VX_TRANSPORT_CONNECT)
        target->opened_ms = due_ms;
    parcel *item = vx_alloc(1, sizeof *item + event.message.size);
    item->due_ms = VX_MAX(due_ms, target->opened_ms);
    item->number = target->owner->network->parcels_sent++;
    item->connection = line;
    item->event = event;
    item->event.message.data = item->data;
    if (event.message.size > 0)
        memcpy(item->data, event.message.data, event.message.size);
    line->references++;
    target->queued += queued_size(&event);
    push_arrival(target->owner, item);
}

static void post_disconnect(connection *line, side to, uint64_t due_ms, uint32_t reason) {
    post(line, to, due_ms, (vx_transport_event){.kind = VX_TRANSPORT_DISCONNECT, .reason = reason});
}

static void release_delivered(endpoint *self) {
    if (self->delivered)
        release(self->delivered->connection);
    free(self->delivered);
    self->delivered = NULL;
}

/* Connections */

static uint64_t earliest_arrival(const endpoint *self, const connection *line) {
    return self->network->now_ms + line->conditions.delay_ms;
}

static void attach(endpoint *self, connection *line, vx_peer peer) {
    line->ends[self->side].peer = peer;
    line->ends[self->side].live = true;
    line->references++;
    self->slots[peer] = line;
}

static void detach(endpoint *self, connection *line) {
    end *own = &line->ends[self->side];
    own->owner = NULL;
    if (!own->live)
        return;
    own->live = false;
    self->slots[own->peer] = NULL;
    release(line);
}

static void refuse(endpoint *server, connection *line, vx_close_reason reason) {
    server->base.counts.refused++;
    post_disconnect(line, CLIENT, earliest_arrival(server, line), reason);
    detach(server, line);
}

static bool admit(endpoint *server, connection *line) {
    for (vx_peer peer = 0; peer < server->base.peer_slots; peer++) {
        if (server->slots[peer])
            continue;
        attach(server, line, peer);
        post(line, CLIENT, earliest_arrival(server, line),
             (vx_transport_event){.kind = VX_TRANSPORT_CONNECT});
        return true;
    }
    refuse(server, line, VX_CLOSE_FULL);
    return false;
}

static vx_err connect_to(vx_transport *base, vx_address server, uint64_t now_ms, vx_peer *peer) {
    (void)server;
    endpoint *self = of(base);
    VX_ASSERT(self->side == CLIENT);
    if (self->slots[0])
        return vx_fail(VX_ERR_LIMIT, "the one connection is in use");
    self->network->now_ms = VX_MAX(self->network->now_ms, now_ms);
    connection *line = VX_NEW(connection);
    line->conditions = self->conditions;
    line->client_address = base->address;
    line->ends[CLIENT].owner = self;
    line->ends[SERVER].owner = self->network->server;
    *peer = 0;
    attach(self, line, *peer);
    if (self->network->server)
        post(line, SERVER, earliest_arrival(self, line),
             (vx_transport_event){.kind = VX_TRANSPORT_CONNECT});
    else
        post_disconnect(line, CLIENT, now_ms, VX_CLOSE_NO_ANSWER);
    return VX_OK;
}

static void close_peer(vx_transport *base, vx_peer peer, uint32_t reason, bool gracefully) {
    endpoint *self = of(base);
    connection *line = find(self, peer);
    if (!line)
        return;
    end *remote = &line->ends[!self->side];
    uint64_t due_ms = earliest_arrival(self, line);
    for (vx_channel channel = 0; gracefully && channel < VX_CHANNEL_COUNT; channel++)
        due_ms = VX_MAX(due_ms, remote->last_due_ms[channel]);
    remote->cut_off |= !gracefully;
    post_disconnect(line, !self->side, due_ms, reason);
    detach(self, line);
}

/* Ends the connection for both sides. */
static void break_line(connection *line, uint64_t due_ms, vx_close_reason reason) {
    for (side to = CLIENT; to <= SERVER; to++) {
        line->ends[to].cut_off = true;
        post_disconnect(line, to, due_ms, reason);
    }
}

/* Receiving */

/* Whether the host is to hear of it. */
static bool unpack(endpoint *self, const parcel *item, vx_transport_event *event) {
    connection *line = item->connection;
    end *own = &line->ends[self->side];
    own->queued -= queued_size(&item->event);
    *event = item->event;
    if (!own->owner || (event->kind == VX_TRANSPORT_MESSAGE && own->cut_off))
        return false;
    if (event->kind == VX_TRANSPORT_CONNECT && self->side == SERVER && !admit(self, line))
        return false;
    event->peer = own->peer;
    event->address =
        self->side == SERVER ? line->client_address : vx_address_ipv4(INADDR_LOOPBACK, 0);
    self->base.counts.bytes_received += event->message.size;
    self->base.counts.datagrams_received++;
    if (event->kind == VX_TRANSPORT_DISCONNECT)
        detach(self, line);
    return true;
}

static void set_clock(vx_transport *base, uint64_t now_ms) {
    network *net = of(base)->network;
    net->now_ms = VX_MAX(net->now_ms, now_ms);
}

static bool poll_event(vx_transport *base, uint64_t now_ms, vx_transport_event *event) {
    endpoint *self = of(base);
    set_clock(base, now_ms);
    for (;;) {
        release_delivered(self);
        if (self->arrivals.count == 0 || self->arrivals.items[0]->due_ms > self->network->now_ms)
            return false;
        self->delivered = pop_arrival(self);
        if (unpack(self, self->delivered, event))
            return true;
    }
}

/* Sending */

static bool happens(network *net, float chance) {
    return chance > 0 && vx_random_between(&net->random, 0, 1) < chance;
}

static uint64_t travel_ms(network *net, const connection *line) {
    return line->conditions.delay_ms +
           (uint64_t)vx_random_below(&net->random, line->conditions.jitter_ms + 1);
}

/* Takes the line for `size` bytes, and returns when the last of them has left. */
static uint64_t occupy(const network *net, const connection *line, uint64_t *busy_us, size_t size) {
    uint32_t rate = line->conditions.bytes_per_second;
    if (rate == 0)
        return net->now_ms;
    *busy_us = VX_MAX(*busy_us, net->now_ms * 1000) + (uint64_t)size * 1000000 / rate;
    return *busy_us / 1000;
}

/* State passes the reliable backlog, as it does over UDP, and delays what comes after it. */
static void send_unreliable(network *net, connection *line, side to, vx_transport_event event) {
    end *target = &line->ends[to];
    if (target->state_busy_us / 1000 > net->now_ms + MAX_STATE_WAIT_MS)
        return;
    occupy(net, line, &target->line_busy_us, event.message.size);
    uint64_t left_ms = occupy(net, line, &target->state_busy_us, event.message.size);
    if (happens(net, line->conditions.loss))
        return;
    post(line, to, left_ms + travel_ms(net, line), event);
    if (happens(net, line->conditions.duplicates))
        post(line, to, left_ms + travel_ms(net, line), event);
}

static void send_reliable(network *net, connection *line, side to, vx_transport_event event) {
    end *target = &line->ends[to];
    if (target->queued + event.message.size > VX_MAX_QUEUED) {
        break_line(line, net->now_ms, VX_CLOSE_TOO_SLOW);
        return;
    }
    uint64_t resending_ms = 0;
    while (happens(net, line->conditions.loss)) {
        resending_ms += VX_MAX(2 * (uint64_t)line->conditions.delay_ms, MIN_RESEND_MS);
        if (resending_ms >= TIMEOUT_MS) {
            break_line(line, net->now_ms + TIMEOUT_MS, VX_CLOSE_LOST);
            return;
        }
    }
    uint64_t left_ms = occupy(net, line, &target->line_busy_us, event.message.size);
    uint64_t due_ms = left_ms + resending_ms + travel_ms(net, line);
    target->last_due_ms[event.channel] = VX_MAX(due_ms, target->last_due_ms[event.channel]);
    post(line, to, target->last_due_ms[event.channel], event);
}

static vx_err send_message(vx_transport *base, vx_peer peer, vx_channel channel, vx_bytes message) {
    endpoint *self = of(base);
    bool reliable = vx_channel_is_reliable(channel);
    size_t largest = self->side == SERVER ? VX_MAX_SERVER_MESSAGE : VX_MAX_CLIENT_MESSAGE;
    VX_TRY(vx_transport_check_size(channel, message.size, reliable ? largest : MAX_UNRELIABLE));
    connection *line = find(self, peer);
    if (!line || line->ends[!self->side].cut_off)
        return VX_OK;
    base->counts.bytes_sent += message.size;
    base->counts.datagrams_sent++;
    vx_transport_event event = {
        .kind = VX_TRANSPORT_MESSAGE, .channel = channel, .message = message};
    if (reliable)
        send_reliable(self->network, line, !self->side, event);
    else
        send_unreliable(self->network, line, !self->side, event);
    return VX_OK;
}

static vx_peer_status peer_status(const vx_transport *base, vx_peer peer) {
    const endpoint *self = VX_CONTAINER_OF(base, const endpoint, base);
    const connection *line = find(self, peer);
    vx_peer_status status = {.max_unreliable = MAX_UNRELIABLE};
    if (line) {
        status.queued = line->ends[!self->side].queued;
        status.round_trip_ms = 2 * line->conditions.delay_ms + line->conditions.jitter_ms;
    }
    return status;
}

/* Lifetime */

static void destroy(vx_transport *base) {
    endpoint *self = of(base);
    for (vx_peer peer = 0; peer < base->peer_slots; peer++)
        close_peer(base, peer, self->side == SERVER ? VX_CLOSE_STOPPING : VX_CLOSE_LEFT, false);
    for (release_delivered(self); self->arrivals.count > 0; release_delivered(self)) {
        self->delivered = pop_arrival(self);
        if (self->delivered->connection->ends[self->side].owner)
            refuse(self, self->delivered->connection, VX_CLOSE_NO_ANSWER);
    }
    if (self->side == SERVER)
        self->network->server = NULL;
    if (--self->network->references == 0)
        free(self->network);
    vx_array_free(&self->arrivals);
    free((void *)self->slots);
    free(self);
}

/* Messages leave as they are sent, so a flush only tells the time. */
static const vx_transport_calls calls = {.connect = connect_to,
                                         .poll = poll_event,
                                         .send = send_message,
                                         .flush = set_clock,
                                         .status = peer_status,
                                         .close = close_peer,
                                         .destroy = destroy};

static endpoint *create(network *net, side role, uint32_t slots) {
    endpoint *self = VX_NEW(endpoint);
    self->base = (vx_transport){.calls = &calls,
                                .shares = 1,
                                .peer_slots = slots,
                                .fd = -1,
                                .address = vx_address_ipv4(INADDR_LOOPBACK, 0)};
    self->side = role;
    self->network = net;
    self->slots = vx_alloc(slots, sizeof(connection *));
    net->references++;
    return self;
}

vx_transport *vx_memory_server_create(uint32_t max_peers, uint64_t seed) {
    network *net = VX_NEW(network);
    net->random.state = seed;
    net->server = create(net, SERVER, max_peers);
    return &net->server->base;
}

vx_transport *vx_memory_client_create(vx_transport *server, vx_network_conditions conditions) {
    VX_ASSERT(server->calls == &calls);
    endpoint *self = create(of(server)->network, CLIENT, 1);
    self->base.address.port = ++self->network->clients_made;
    self->conditions = conditions;
    return &self->base;
}

void vx_memory_client_set_conditions(vx_transport *client, vx_network_conditions conditions) {
    VX_ASSERT(client->calls == &calls);
    endpoint *self = of(client);
    self->conditions = conditions;
    if (self->slots[0])
        self->slots[0]->conditions = conditions;
}
