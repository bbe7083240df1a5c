/* The network threads, with a made-up loop in place of the game. */
#include <poll.h>
#include <sodium.h>
#include <uv.h>

#include "core/map.h"
#include "core/random.h"
#include "proto/enet_transport.h"
#include "proto/link.h"
#include "server/network/connection.h"
#include "support/test.h"

enum { SHARES = 8, ACTORS = 4500, SIDE_METRES = 700 };

/* Actors that drift about, each in its own direction, and now and then give way to another. */
static void write_frame(vx_world_frame *frame, uint64_t tick) {
    *frame = (vx_world_frame){tick,
                              ACTORS,
                              .slowdown = 1,
                              .snapshot_bytes = 900,
                              .gone = frame->gone,
                              .actors = frame->actors,
                              .poses = frame->poses,
                              .animations = frame->animations};
    for (uint32_t slot = 0; slot < ACTORS; slot++) {
        const uint64_t id = 1 + slot + (tick + slot) / 200 * ACTORS;
        const bool is_new = (tick + slot) % 200 == 0;
        if (is_new && tick > 1)
            vx_array_push(&frame->gone, slot);
        if (is_new || tick == 1)
            vx_array_push(&frame->actors, (vx_framed_actor){slot, .enter = {.id = id}});
        vx_random random = {id};
        if (is_new || tick == 1 || (tick + slot) % 9 == 0)
            vx_array_push(&frame->animations,
                          (vx_framed_animation){slot, {.model = 1, .since = (uint16_t)tick}});
        vx_framed_pose pose = {.slot = slot};
        vx_vec3 place;
        for (int axis = 0; axis < 3; axis++) {
            pose.look.v[axis] = vx_random_between(&random, -0.5f, 0.5f);
            place.v[axis] =
                vx_random_between(&random, 0, SIDE_METRES) + pose.look.v[axis] * (float)tick / 4;
        }
        pose.position = vx_pos_move((vx_pos){0}, place);
        vx_array_push(&frame->poses, pose);
    }
}

static void serve(vx_connection *connection, const vx_world_frame *frame, uint32_t slot) {
    if ((frame->tick + slot) % VX_STEPS_PER_SNAPSHOT)
        return;
    const uint32_t features = VX_FEATURE_DELTAS | VX_FEATURE_ANIMATION | VX_FEATURE_COARSE;
    vx_connection_serve(connection,
                        (vx_outlook){frame->poses.items[slot].position, slot, slot, features,
                                     .distance = slot % 8 ? 8 : 14},
                        (vx_bytes){0});
}

/* ---- What is sent, at any number of threads ---- */

enum { VIEWERS = 200, STEPS = 60 };

typedef struct hasher {
    vx_transport base;
    uint64_t hashes[VIEWERS];
} hasher;

static vx_err hash_message(vx_transport *base, vx_peer peer, vx_channel channel, vx_bytes message) {
    uint64_t *hash = &VX_CONTAINER_OF(base, hasher, base)->hashes[peer];
    *hash = vx_mix64(*hash + channel) ^ vx_key_bytes(message.data, message.size).low;
    base->counts.bytes_sent += message.size;
    return VX_OK;
}

static vx_peer_status idle_status(const vx_transport *base, vx_peer peer) {
    (void)base, (void)peer;
    return (vx_peer_status){.max_unreliable = 1300};
}

static void flush_nothing(vx_transport *base, uint64_t now_ms) {
    (void)base, (void)now_ms;
}

static void hash_output(hasher *out, vx_team *team, uint32_t shares) {
    static const vx_transport_calls calls = {
        .send = hash_message, .flush = flush_nothing, .status = idle_status};
    static const vx_keypair no_keys;
    *out = (hasher){.base = {&calls, VIEWERS, shares, .fd = -1}};
    vx_network *network =
        vx_network_create(&(vx_network_def){&out->base, &no_keys, team, .replays = true});
    assert_ok(vx_network_start(network));
    vx_connection connections[VIEWERS];
    for (vx_peer peer = 0; peer < VIEWERS; peer++)
        vx_connection_open(&connections[peer], network, peer);
    for (uint64_t tick = 1; tick <= STEPS; tick++) {
        vx_world_frame *frame = vx_network_add_frame(network, 0);
        write_frame(frame, tick);
        for (vx_peer peer = 0; peer < VIEWERS; peer++) {
            vx_connection *connection = &connections[peer];
            if (connection->snapshot > peer % 5)
                assert_ok(vx_connection_acknowledge(connection, connection->snapshot - peer % 5));
            serve(connection, frame, peer);
        }
        vx_network_publish(network, tick * VX_STEP_MS);
    }
    vx_network_destroy(network);
}

TEST(each_viewer_gets_the_same_bytes_at_any_number_of_threads) {
    hasher alone, together;
    hash_output(&alone, NULL, 1);
    assert_true(alone.base.counts.bytes_sent > VIEWERS * STEPS * 50);
    for (unsigned threads = 0; threads <= 2; threads += 2) {
        vx_team *team;
        assert_ok(vx_team_create(threads, &team));
        hash_output(&together, team, SHARES);
        vx_team_destroy(team);
        assert_memory_equal(alone.hashes, together.hashes, sizeof alone.hashes);
    }
}

/* ---- Over UDP ---- */

enum { SOCKETS = 44, PER_SOCKET = 25, CLIENTS = SOCKETS * PER_SOCKET, MAX_ROUNDS = 20000 };

typedef struct stage {
    vx_keypair keys;
    vx_team *team;
    vx_transport *port, *sockets[SOCKETS];
    vx_network *network;
    vx_connection *connections; /* by peer */
    vx_link *links[CLIENTS];
    uint64_t tick;
    size_t connected, heard, left, echoed, kicked;
    VX_ARRAY(vx_peer) talkers;
} stage;

static void open_stage(stage *self) {
    *self = (stage){0};
    vx_enet_server_def def = vx_enet_server_def_default();
    def.limits.max_peers = CLIENTS;
    def.shares = SHARES;
    assert_ok(vx_enet_server_create(&def, &self->port));
    vx_keypair_generate(&self->keys);
    assert_ok(vx_team_create(2, &self->team));
    self->network =
        vx_network_create(&(vx_network_def){self->port, &self->keys, .team = self->team});
    assert_ok(vx_network_start(self->network));
    self->connections = vx_alloc(self->port->peer_slots, sizeof *self->connections);
    for (size_t i = 0; i < SOCKETS; i++)
        assert_ok(vx_enet_client_create(PER_SOCKET, &self->sockets[i]));
}

static void close_stage(stage *self) {
    vx_network_destroy(self->network);
    vx_team_destroy(self->team);
    for (vx_peer peer = 0; peer < self->port->peer_slots; peer++)
        vx_connection_free(&self->connections[peer]);
    for (size_t i = 0; i < CLIENTS; i++)
        vx_link_destroy(self->links[i]);
    for (size_t i = 0; i < SOCKETS; i++)
        vx_transport_destroy(self->sockets[i]);
    vx_transport_destroy(self->port);
    vx_array_free(&self->talkers);
    free(self->connections);
}

static uint64_t now_ms(void) {
    return uv_hrtime() / 1000000;
}

/* The loop answers each message with itself. */
static void take_arrivals(stage *self) {
    vx_reader arrived = vx_reader_of(vx_network_receive(self->network, now_ms()));
    while (vx_reader_left(&arrived)) {
        const vx_arrival news = vx_read_arrival(&arrived);
        vx_connection *connection = &self->connections[news.peer];
        assert_int_not_equal(news.kind, VX_ARRIVAL_BROKEN);
        self->left += news.kind == VX_ARRIVAL_DISCONNECTED;
        if (news.kind == VX_ARRIVAL_CONNECTED) {
            self->connected++;
            vx_connection_free(connection);
            vx_connection_open(connection, self->network, news.peer);
        } else if (news.kind == VX_ARRIVAL_HEARD) {
            self->heard++;
            vx_write_raw(&connection->main, news.bytes.data, news.bytes.size);
            vx_array_push(&self->talkers, news.peer);
        }
    }
}

/* Each says its own number, as a packet's kind. */
static void take_event(stage *self, size_t socket, const vx_transport_event *event) {
    const size_t number = socket * PER_SOCKET + event->peer;
    vx_link **link = &self->links[number];
    if (event->kind == VX_TRANSPORT_DISCONNECT) {
        self->kicked += event->reason == VX_CLOSE_KICKED;
        return;
    }
    if (event->kind == VX_TRANSPORT_CONNECT) {
        vx_link_destroy(*link);
        *link = vx_link_create(self->sockets[socket], event->peer, VX_LINK_CLIENT, &self->keys);
        vx_writer *out = vx_link_outbox(*link, VX_CHANNEL_MAIN);
        vx_write_varint(out, number);
        vx_write_blob(out, (vx_bytes){0});
        return;
    }
    assert_ok(vx_link_receive(*link, event->channel, event->message));
    if (vx_link_handshake_due(*link))
        assert_ok(vx_link_handshake(*link));
    vx_channel channel;
    for (vx_bytes plain; vx_link_next(*link, &channel, &plain);) {
        vx_reader reader = vx_reader_of(plain);
        self->echoed += channel == VX_CHANNEL_MAIN &&
                        vx_read_varint(&reader, UINT32_MAX) == number &&
                        vx_read_blob(&reader, SIZE_MAX).size == 0;
    }
    assert_ok(vx_link_flush(*link));
}

static void run_round(stage *self) {
    struct pollfd watched[SOCKETS];
    for (size_t i = 0; i < SOCKETS; i++) {
        for (vx_transport_event event; vx_transport_poll(self->sockets[i], now_ms(), &event);)
            take_event(self, i, &event);
        vx_transport_flush(self->sockets[i], now_ms());
        watched[i] = (struct pollfd){.fd = self->sockets[i]->fd, .events = POLLIN};
    }
    take_arrivals(self);
    vx_world_frame *frame = vx_network_add_frame(self->network, 0);
    *frame = (vx_world_frame){++self->tick, .slots = 1, .slowdown = 1, .snapshot_bytes = 900};
    VX_EACH (peer, &self->talkers)
        vx_connection_serve(&self->connections[*peer], (vx_outlook){.distance = 2}, (vx_bytes){0});
    self->talkers.count = 0;
    vx_network_publish(self->network, now_ms());
    poll(watched, SOCKETS, 2);
}

#define UNTIL(self, condition)                         \
    for (int round = 0; !(condition); run_round(self)) \
    assert_in_range(round++, 0, MAX_ROUNDS)

static void dial(stage *self, size_t socket) {
    assert_ok(
        vx_transport_connect(self->sockets[socket], self->port->address, now_ms(), &(vx_peer){0}));
}

static size_t count_queued(const stage *self) {
    size_t queued = 0;
    for (vx_peer peer = 0; peer < self->port->peer_slots; peer++)
        queued +=
            self->connections[peer].gauge ? vx_connection_queued(&self->connections[peer]) : 0;
    return queued;
}

TEST(over_a_thousand_clients_are_heard_answered_and_closed_by_several_threads) {
    stage self;
    open_stage(&self);
    for (size_t i = 0; i < CLIENTS; i++) {
        dial(&self, i % SOCKETS);
        UNTIL(&self, self.echoed + 2 * SOCKETS > i);
    }
    UNTIL(&self, self.echoed == CLIENTS && count_queued(&self) == 0);
    assert_int_equal(self.heard, CLIENTS);
    for (vx_peer peer = 0; peer < self.port->peer_slots; peer++)
        if (self.connections[peer].gauge)
            vx_connection_close(&self.connections[peer], VX_CLOSE_KICKED);
    UNTIL(&self, self.kicked == CLIENTS);
    close_stage(&self);
}

TEST(an_order_for_one_who_has_left_misses_the_next_in_that_place) {
    stage self;
    open_stage(&self);
    dial(&self, 0);
    UNTIL(&self, self.echoed == 1 && count_queued(&self) == 0);
    vx_peer peer = 0;
    while (!self.connections[peer].gauge)
        peer++;
    vx_connection earlier = self.connections[peer];
    earlier.main = (vx_writer){0};
    vx_transport_drop(self.sockets[0], 0, VX_CLOSE_LEFT);
    UNTIL(&self, self.left == 1);
    dial(&self, 0);
    UNTIL(&self, self.connected == 2);
    assert_int_equal(self.connections[peer].visit, earlier.visit + 1);
    vx_connection_close(&earlier, VX_CLOSE_KICKED);
    UNTIL(&self, self.echoed == 2 || self.kicked);
    assert_int_equal(self.kicked, 0);
    close_stage(&self);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_viewer_gets_the_same_bytes_at_any_number_of_threads),
        cmocka_unit_test(over_a_thousand_clients_are_heard_answered_and_closed_by_several_threads),
        cmocka_unit_test(an_order_for_one_who_has_left_misses_the_next_in_that_place),
    };
    return sodium_init() < 0 ? 1 : cmocka_run_group_tests(tests, NULL, NULL);
}
