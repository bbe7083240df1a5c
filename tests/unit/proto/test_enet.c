/* The ENet server against clients that use plain ENet, or only a socket, and break the rules. */
#include "proto/enet_transport.h"

#include <enet/enet.h>

#include "support/test.h"
#include "wire.h"

typedef struct scene {
    wire net; /* its client is a bystander */
    ENetHost *host;
    ENetPeer *peer;
    ENetAddress server;
    int connects, disconnects;
    uint32_t reason;
} scene;

static void step(scene *self) {
    wire_step(&self->net);
    ENetEvent event;
    while (enet_host_service(self->host, &event, 0) > 0) {
        self->connects += event.type == ENET_EVENT_TYPE_CONNECT;
        self->disconnects += event.type == ENET_EVENT_TYPE_DISCONNECT;
        self->reason = event.type == ENET_EVENT_TYPE_DISCONNECT ? event.data : self->reason;
        enet_packet_destroy(event.packet);
    }
}

#define UNTIL(self, condition) WIRE_UNTIL(&(self)->net, (step(self), (condition)))

static void open_scene(scene *self, vx_enet_server_def def) {
    *self = (scene){0};
    wire_open_enet(&self->net, def);
    self->server = (ENetAddress){htonl(INADDR_LOOPBACK), self->net.server.transport->address.port};
    self->host = enet_host_create(&(ENetAddress){.host = self->server.host}, 1, 0, 0, 0);
    assert_non_null(self->host);
}

static void connect_plain(scene *self, size_t channels, uint32_t version) {
    self->peer = enet_host_connect(self->host, &self->server, channels, version);
    int before = self->connects;
    UNTIL(self, self->connects > before);
    step(self);
}

static void open_connected(scene *self) {
    open_scene(self, vx_enet_server_def_default());
    connect_plain(self, VX_CHANNEL_COUNT, VX_PROTOCOL_VERSION);
    UNTIL(self, self->net.server.connects == 2);
}

/* Whatever happened, the bystander must still be served. */
static void close_scene(scene *self) {
    wire *net = &self->net;
    wire_forget_messages(&net->server);
    assert_ok(vx_transport_send(net->client.transport, net->client.peer, VX_CHANNEL_MAIN,
                                wire_numbered(9, 8)));
    WIRE_UNTIL(net, net->server.messages.count > 0);
    assert_int_equal(wire_number_of(net->server.messages.items[0].message), 9);
    enet_host_destroy(self->host);
    wire_close(net);
}

static void send_datagram(const scene *self, const void *data, size_t size) {
    ENetBuffer buffer = {.data = (void *)data, .dataLength = size};
    assert_int_equal(enet_socket_send(self->host->socket, &self->server, &buffer, 1), size);
}

/* Sends a command on the plain client's connection, with `data_size` zeroes after it. */
static void send_command(const scene *self, const void *command, size_t size, size_t data_size) {
    uint8_t datagram[128] = {0};
    uint16_t header = htons(self->peer->outgoingPeerID | ENET_PROTOCOL_HEADER_FLAG_SENT_TIME |
                            self->peer->outgoingSessionID << ENET_PROTOCOL_HEADER_SESSION_SHIFT);
    memcpy(datagram, &header, sizeof header);
    memcpy(datagram + sizeof(ENetProtocolHeader), command, size);
    send_datagram(self, datagram, sizeof(ENetProtocolHeader) + size + data_size);
}

/* Asks for a connection and never follows up. */
static void send_lone_connect(const scene *self, uint32_t id) {
    struct {
        ENetProtocolHeader header;
        ENetProtocolConnect connect;
    } datagram = {
        {.peerID = htons(ENET_PROTOCOL_MAXIMUM_PEER_ID | ENET_PROTOCOL_HEADER_FLAG_SENT_TIME)},
        {.header = {ENET_PROTOCOL_COMMAND_CONNECT, 0xff, htons(1)},
         .channelCount = htonl(VX_CHANNEL_COUNT),
         .connectID = id}};
    send_datagram(self, &datagram, sizeof datagram);
}

static int count_answers(const scene *self) {
    uint8_t bytes[ENET_PROTOCOL_MAXIMUM_MTU];
    ENetBuffer buffer = {.data = bytes, .dataLength = sizeof bytes};
    int answers = 0;
    while (enet_socket_receive(self->host->socket, NULL, &buffer, 1) > 0)
        answers++;
    return answers;
}

static void expect_expulsion(scene *self, vx_close_reason reason) {
    UNTIL(self, self->disconnects && self->net.server.disconnects);
    assert_int_equal(self->reason, reason);
    assert_int_equal(self->net.server.reason, reason);
    assert_int_equal(self->net.server.messages.count, 0);
    close_scene(self);
}

TEST(unfit_clients_are_told_why_and_never_reach_the_host) {
    static const struct {
        uint32_t channels, version, reason;
    } cases[] = {
        {VX_CHANNEL_COUNT, 2, VX_CLOSE_VERSION | VX_PROTOCOL_VERSION << 8},
        {2, VX_PROTOCOL_VERSION, VX_CLOSE_CHANNELS},
        {VX_CHANNEL_COUNT, VX_PROTOCOL_VERSION, VX_CLOSE_CROWDED},
    };
    vx_enet_server_def def = vx_enet_server_def_default();
    def.limit_loopback = true;
    def.limits.max_peers_per_address = 1;
    scene self;
    open_scene(&self, def);
    for (int i = 0; i < (int)VX_COUNT(cases); i++) {
        connect_plain(&self, cases[i].channels, cases[i].version);
        UNTIL(&self, self.disconnects > i);
        assert_int_equal(self.reason, cases[i].reason);
    }
    assert_int_equal(self.net.server.connects, 1);
    assert_int_equal(self.net.server.disconnects, 0);
    close_scene(&self);
}

TEST(a_message_of_the_wrong_size_or_kind_costs_the_connection) {
    static const struct {
        vx_channel channel;
        uint32_t size, flags;
        vx_close_reason reason;
    } cases[] = {
        {VX_CHANNEL_MAIN, VX_MAX_CLIENT_MESSAGE + 1, ENET_PACKET_FLAG_RELIABLE, VX_CLOSE_OVERSIZED},
        {VX_CHANNEL_BULK, 1 << 20, ENET_PACKET_FLAG_RELIABLE, VX_CLOSE_OVERSIZED},
        {VX_CHANNEL_STATE, 2000, ENET_PACKET_FLAG_UNRELIABLE_FRAGMENT, VX_CLOSE_OVERSIZED},
        {VX_CHANNEL_MAIN, 0, ENET_PACKET_FLAG_RELIABLE, VX_CLOSE_MALFORMED},
        {VX_CHANNEL_MAIN, 20, 0, VX_CLOSE_MALFORMED},
    };
    static const uint8_t zeroes[1 << 20] = {0};
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        scene self;
        open_connected(&self);
        enet_peer_send(self.peer, cases[i].channel,
                       enet_packet_create(zeroes, cases[i].size, cases[i].flags));
        expect_expulsion(&self, cases[i].reason);
    }
}

TEST(a_small_message_cannot_claim_a_million_fragments) {
    scene self;
    open_connected(&self);
    ENetProtocolSendFragment fragment = {
        .header = {ENET_PROTOCOL_COMMAND_SEND_FRAGMENT, 0, htons(1)},
        .startSequenceNumber = htons(1),
        .dataLength = htons(1),
        .fragmentCount = htonl(1000000),
        .totalLength = htonl(100)};
    send_command(&self, &fragment, sizeof fragment, 1);
    expect_expulsion(&self, VX_CLOSE_MALFORMED);
}

TEST(messages_cannot_pile_up_behind_a_missing_one) {
    scene self;
    open_connected(&self);
    for (uint16_t number = 2; number < 1100; number++) {
        ENetProtocolSendReliable command = {{ENET_PROTOCOL_COMMAND_SEND_RELIABLE, 0, htons(number)},
                                            htons(1)};
        send_command(&self, &command, sizeof command, 1);
        step(&self);
    }
    expect_expulsion(&self, VX_CLOSE_FLOOD);
}

TEST(junk_and_giant_datagrams_are_counted_and_harm_nobody) {
    scene self;
    open_scene(&self, vx_enet_server_def_default());
    for (uint32_t i = 0; i < 300; i++) {
        vx_bytes junk = wire_numbered(i * 2654435761u, i % 10 ? 1 + i : 5000);
        send_datagram(&self, junk.data, junk.size);
        wire_step(&self.net);
    }
    const vx_transport_counts *counts = &self.net.server.transport->counts;
    WIRE_UNTIL(&self.net, counts->discarded + counts->socket_errors == 300);
    assert_int_equal(count_answers(&self), 0);
    close_scene(&self);
}

TEST(a_half_open_connection_is_answered_three_times_and_forgotten) {
    scene self;
    open_scene(&self, vx_enet_server_def_default());
    send_lone_connect(&self, 1);
    wire_run(&self.net, 9000);
    assert_in_range(count_answers(&self), 1, 3);
    close_scene(&self);
}

static void flood(scene *self, const scene *flooder, uint32_t first_id, uint32_t count) {
    for (uint32_t id = first_id; id < first_id + count; id++) {
        send_lone_connect(flooder, id);
        wire_step(&self->net);
        count_answers(flooder);
    }
}

TEST(half_open_connections_in_every_slot_give_way_to_a_player) {
    scene self;
    open_scene(&self, vx_enet_server_def_default());
    const scene flooder = {
        .server = self.server,
        .host = enet_host_create(&(ENetAddress){.host = self.server.host}, 1, 0, 0, 0)};
    flood(&self, &flooder, 0, 1000);
    /* The flood goes on while the answer is on its way. */
    self.peer = enet_host_connect(self.host, &self.server, VX_CHANNEL_COUNT, VX_PROTOCOL_VERSION);
    enet_host_flush(self.host);
    flood(&self, &flooder, 1000, 500);
    uint64_t start_ms = self.net.now_ms;
    UNTIL(&self, self.net.server.connects == 2);
    assert_true(self.net.now_ms - start_ms < 500);
    enet_host_destroy(flooder.host);
    close_scene(&self);
}

TEST(one_address_gets_a_burst_of_connects_and_more_later) {
    vx_enet_server_def def = vx_enet_server_def_default();
    def.limit_loopback = true;
    def.limits.connects_per_second = 2;
    scene self;
    open_scene(&self, def);
    wire_run(&self.net, 1000);
    for (uint32_t id = 0; id < 50; id++)
        send_lone_connect(&self, id);
    wire_run(&self.net, 100);
    assert_int_equal(count_answers(&self), 8);
    assert_int_equal(self.net.server.transport->counts.discarded, 42);
    connect_plain(&self, VX_CHANNEL_COUNT, VX_PROTOCOL_VERSION);
    close_scene(&self);
}

TEST(silent_peers_time_out_and_unanswered_goodbyes_end) {
    scene self;
    open_connected(&self);
    uint64_t start_ms = self.net.now_ms;
    WIRE_UNTIL(&self.net, self.net.server.disconnects);
    assert_int_equal(self.net.server.reason, VX_CLOSE_LOST);
    assert_in_range(self.net.now_ms - start_ms, 10000, 40000);
    close_scene(&self);

    open_connected(&self);
    vx_transport *server = self.net.server.transport;
    vx_transport_disconnect(server, self.net.server.peer, VX_CLOSE_KICKED);
    assert_int_equal(server->closing, 1);
    wire_run(&self.net, 3300);
    assert_int_equal(server->closing, 0);
    close_scene(&self);
}

TEST(a_client_gives_up_on_a_port_that_does_not_answer) {
    scene self;
    open_scene(&self, vx_enet_server_def_default());
    wire_end lonely = {0};
    assert_ok(vx_enet_client_create(1, &lonely.transport));
    vx_address mute = vx_address_ipv4(INADDR_LOOPBACK, self.host->address.port);
    assert_ok(vx_transport_connect(lonely.transport, mute, self.net.now_ms, &lonely.peer));
    uint64_t start_ms = self.net.now_ms;
    WIRE_UNTIL(&self.net, (wire_poll(&lonely, self.net.now_ms), lonely.disconnects));
    assert_int_equal(lonely.reason, VX_CLOSE_NO_ANSWER);
    assert_in_range(self.net.now_ms - start_ms, 10000, 10250);
    wire_end_close(&lonely);
    close_scene(&self);
}

TEST(the_state_channel_outlives_the_wrap_of_enets_count) {
    wire net;
    wire_open_enet(&net, vx_enet_server_def_default());
    for (uint32_t number = 0; number < 66000;) {
        for (int i = 0; i < 100; i++)
            assert_ok(vx_transport_send(net.client.transport, net.client.peer, VX_CHANNEL_STATE,
                                        wire_numbered(number++, 4)));
        WIRE_UNTIL(&net, net.server.messages.count == 100);
        wire_forget_messages(&net.server);
    }
    wire_close(&net);
}

TEST(a_taken_port_and_too_many_peers_are_errors) {
    vx_enet_server_def def = vx_enet_server_def_default();
    vx_transport *first, *second;
    assert_ok(vx_enet_server_create(&def, &first));
    def.address = first->address;
    assert_fails(vx_enet_server_create(&def, &second), VX_ERR_BUSY, "cannot listen on 127.0.0.1:");
    def.address.port = 0;
    def.limits.max_peers = VX_ENET_MAX_PEERS + 1;
    assert_fails(vx_enet_server_create(&def, &second), VX_ERR_LIMIT, "use 1 to 10500");
    vx_transport_destroy(first);
}

TEST(repeats_cannot_keep_the_server_searching_a_backlog) {
    scene self;
    open_connected(&self);
    /* The backlog stops short of its limit, and then its oldest message comes over and over. */
    for (int i = 0; i < 8000 && !self.disconnects; i++) {
        uint16_t number = (uint16_t)(i < 900 ? 2 + i : 2);
        ENetProtocolSendReliable command = {{ENET_PROTOCOL_COMMAND_SEND_RELIABLE, 0, htons(number)},
                                            htons(1)};
        send_command(&self, &command, sizeof command, 1);
        if (i % 100 == 0)
            step(&self);
    }
    expect_expulsion(&self, VX_CLOSE_FLOOD);
}

TEST(a_repeated_connect_takes_no_second_slot) {
    scene self;
    open_scene(&self, vx_enet_server_def_default());
    for (int i = 0; i < 5; i++)
        send_lone_connect(&self, 7);
    wire_run(&self.net, 4000);
    assert_int_equal(self.net.server.transport->counts.half_open, 1);
    close_scene(&self);
}

TEST(another_sender_cannot_speak_for_a_peer) {
    scene self;
    open_connected(&self);
    ENetAddress elsewhere = {htonl(INADDR_LOOPBACK + 1), self.host->address.port};
    const scene impostor = {
        .server = self.server, .peer = self.peer, .host = enet_host_create(&elsewhere, 1, 0, 0, 0)};
    ENetProtocolSendReliable command = {{ENET_PROTOCOL_COMMAND_SEND_RELIABLE, 0, htons(1)},
                                        htons(1)};
    send_command(&impostor, &command, sizeof command, 1);
    UNTIL(&self, self.net.server.transport->counts.discarded == 1);
    assert_int_equal(self.net.server.messages.count, 0);
    enet_host_destroy(impostor.host);
    close_scene(&self);
}

TEST(a_failed_send_does_not_end_the_flush) {
    scene self;
    open_scene(&self, vx_enet_server_def_default());
    vx_transport *client;
    vx_peer peer;
    assert_ok(vx_enet_client_create(2, &client));
    /* The socket may not broadcast. */
    assert_ok(
        vx_transport_connect(client, vx_address_ipv4(0x7fffffff, self.server.port), 1, &peer));
    assert_ok(vx_transport_connect(client, self.net.server.transport->address, 1, &peer));
    vx_transport_flush(client, 1);
    assert_int_equal(client->counts.socket_errors, 1);
    assert_int_equal(client->counts.bytes_sent,
                     sizeof(ENetProtocolHeader) + sizeof(ENetProtocolConnect));
    vx_transport_destroy(client);
    close_scene(&self);
}

TEST(the_largest_messages_pass_over_ipv6) {
    vx_enet_server_def def = vx_enet_server_def_default();
    assert_true(vx_address_parse("::1", &def.address));
    vx_transport *probe;
    if (vx_enet_server_create(&def, &probe)) {
        assert_non_null(strstr(vx_error_message(), "cannot listen on [::1]"));
        print_message("this machine has no ::1\n");
        skip();
    }
    vx_transport_destroy(probe);
    wire net;
    wire_open_enet(&net, def);
    wire_end *ends[] = {&net.server, &net.client};
    for (int i = 0; i < 2; i++) {
        const wire_end *from = ends[i], *to = ends[!i];
        const size_t size = i ? VX_MAX_CLIENT_MESSAGE : VX_MAX_SERVER_MESSAGE;
        assert_int_equal(vx_transport_status(from->transport, from->peer).max_unreliable, 1352);
        assert_ok(vx_transport_send(from->transport, from->peer, VX_CHANNEL_MAIN,
                                    wire_numbered(7, size)));
        WIRE_UNTIL(&net, to->messages.count);
        assert_int_equal(to->messages.items[0].message.size, size);
        assert_memory_equal(to->messages.items[0].address.host, def.address.host, VX_HOST_SIZE);
    }
    wire_close(&net);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unfit_clients_are_told_why_and_never_reach_the_host),
        cmocka_unit_test(a_message_of_the_wrong_size_or_kind_costs_the_connection),
        cmocka_unit_test(a_small_message_cannot_claim_a_million_fragments),
        cmocka_unit_test(messages_cannot_pile_up_behind_a_missing_one),
        cmocka_unit_test(junk_and_giant_datagrams_are_counted_and_harm_nobody),
        cmocka_unit_test(a_half_open_connection_is_answered_three_times_and_forgotten),
        cmocka_unit_test(half_open_connections_in_every_slot_give_way_to_a_player),
        cmocka_unit_test(one_address_gets_a_burst_of_connects_and_more_later),
        cmocka_unit_test(silent_peers_time_out_and_unanswered_goodbyes_end),
        cmocka_unit_test(a_client_gives_up_on_a_port_that_does_not_answer),
        cmocka_unit_test(the_state_channel_outlives_the_wrap_of_enets_count),
        cmocka_unit_test(a_taken_port_and_too_many_peers_are_errors),
        cmocka_unit_test(repeats_cannot_keep_the_server_searching_a_backlog),
        cmocka_unit_test(a_repeated_connect_takes_no_second_slot),
        cmocka_unit_test(another_sender_cannot_speak_for_a_peer),
        cmocka_unit_test(a_failed_send_does_not_end_the_flush),
        cmocka_unit_test(the_largest_messages_pass_over_ipv6),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
