/* What both forms of transport promise, and what only the in-memory one can do. */
#include "proto/enet_transport.h"
#include "support/test.h"
#include "wire.h"

static int open_memory(void **state) {
    *state = VX_NEW(wire);
    wire_open_memory(*state, (vx_network_conditions){.delay_ms = 3}, 1);
    return 0;
}

static int open_enet(void **state) {
    *state = VX_NEW(wire);
    vx_enet_server_def def = vx_enet_server_def_default();
    def.limits.max_peers = 1;
    wire_open_enet(*state, def);
    return 0;
}

static int close_wire(void **state) {
    wire_close(*state);
    free(*state);
    return 0;
}

static vx_err send_numbered(wire_end *from, vx_channel channel, uint32_t number, size_t size) {
    return vx_transport_send(from->transport, from->peer, channel, wire_numbered(number, size));
}

static size_t queued(const wire_end *end) {
    return vx_transport_status(end->transport, end->peer).queued;
}

static void check_largest_messages(wire *net, wire_end *from, wire_end *to, size_t reliable) {
    size_t unreliable = vx_transport_status(from->transport, from->peer).max_unreliable;
    assert_int_equal(unreliable, 1372);
    for (vx_channel channel = 0; channel < VX_CHANNEL_COUNT; channel++) {
        size_t size = vx_channel_is_reliable(channel) ? reliable : unreliable;
        assert_fails(send_numbered(from, channel, 0, size + 1), VX_ERR_LIMIT, "it may have 1 to");
        assert_fails(send_numbered(from, channel, 0, 0), VX_ERR_LIMIT, "0 bytes");
        assert_ok(send_numbered(from, channel, 7, size));
        WIRE_UNTIL(net, to->messages.count > channel);
        const vx_transport_event *event = &to->messages.items[channel];
        assert_int_equal(event->channel, channel);
        assert_int_equal(event->message.size, size);
        assert_int_equal(wire_number_of(event->message), 7);
    }
}

TEST(the_largest_messages_pass_and_larger_ones_are_refused) {
    wire *net = *state;
    check_largest_messages(net, &net->server, &net->client, VX_MAX_SERVER_MESSAGE);
    check_largest_messages(net, &net->client, &net->server, VX_MAX_CLIENT_MESSAGE);
}

TEST(queued_bytes_rise_and_fall) {
    wire *net = *state;
    for (uint32_t i = 0; i < 100; i++)
        assert_ok(send_numbered(&net->server, VX_CHANNEL_BULK, i, 3000));
    assert_int_equal(queued(&net->server), 300000);
    WIRE_UNTIL(net, queued(&net->server) == 0);
    assert_int_equal(net->client.messages.count, 100);
    assert_true(net->server.transport->counts.bytes_sent >= 300000);
}

TEST(a_graceful_disconnect_delivers_the_messages_and_then_the_reason) {
    wire *net = *state;
    for (uint32_t i = 0; i < 50; i++)
        assert_ok(send_numbered(&net->server, VX_CHANNEL_MAIN, i, 3000));
    vx_transport_disconnect(net->server.transport, net->server.peer, VX_CLOSE_KICKED);
    assert_ok(send_numbered(&net->server, VX_CHANNEL_MAIN, 50, 10));
    WIRE_UNTIL(net, net->client.disconnects && net->server.transport->closing == 0);
    assert_int_equal(net->client.messages.count, 50);
    assert_int_equal(net->client.reason, VX_CLOSE_KICKED);
    assert_int_equal(net->server.disconnects, 0);
}

TEST(a_drop_frees_the_place_for_the_next_connection) {
    wire *net = *state;
    assert_ok(send_numbered(&net->server, VX_CHANNEL_MAIN, 1, 10));
    vx_transport_drop(net->server.transport, net->server.peer, VX_CLOSE_FLOOD);
    WIRE_UNTIL(net, net->client.disconnects);
    assert_int_equal(net->client.reason, VX_CLOSE_FLOOD);
    assert_ok(vx_transport_connect(net->client.transport, net->server.transport->address,
                                   net->now_ms, &net->client.peer));
    WIRE_UNTIL(net, net->server.connects == 2 && net->client.connects == 2);
    assert_int_equal(net->client.messages.count, 0);
    assert_int_equal(queued(&net->server), 0);
}

TEST(a_peer_that_does_not_read_is_disconnected_at_the_queue_limit) {
    wire *net = *state;
    for (uint32_t i = 0; i < 100; i++)
        assert_ok(send_numbered(&net->server, VX_CHANNEL_BULK, i, 60000));
    assert_true(queued(&net->server) <= VX_MAX_QUEUED);
    WIRE_UNTIL(net, net->server.disconnects && net->client.disconnects);
    assert_int_equal(net->server.reason, VX_CLOSE_TOO_SLOW);
    assert_int_equal(net->client.reason, VX_CLOSE_TOO_SLOW);
}

TEST(one_client_too_many_hears_that_the_server_is_full) {
    wire *net = *state;
    wire_end late = {0};
    if (net->server.transport->fd < 0)
        late.transport = vx_memory_client_create(net->server.transport, (vx_network_conditions){0});
    else
        assert_ok(vx_enet_client_create(1, &late.transport));
    assert_ok(vx_transport_connect(late.transport, net->server.transport->address, net->now_ms,
                                   &late.peer));
    WIRE_UNTIL(net, (wire_poll(&late, net->now_ms), late.disconnects));
    assert_int_equal(late.reason, VX_CLOSE_FULL);
    assert_int_equal(net->server.connects, 1);
    assert_int_equal(net->server.transport->counts.refused, 1);
    wire_end_close(&late);
}

TEST(a_client_hears_when_the_server_goes) {
    wire *net = *state;
    wire_end_close(&net->server);
    WIRE_UNTIL(net, net->client.disconnects == 1);
    assert_int_equal(net->client.reason, VX_CLOSE_STOPPING);
}

/* Returns a digest of the order in which the state channel delivered. */
static uint64_t run_bad_network(uint64_t seed) {
    wire net;
    wire_open_memory(
        &net,
        (vx_network_conditions){.delay_ms = 20, .jitter_ms = 30, .loss = 0.3f, .duplicates = 0.1f},
        seed);
    for (uint32_t i = 0; i < 1000; i++) {
        assert_ok(send_numbered(&net.client, VX_CHANNEL_MAIN, i, 8));
        assert_ok(send_numbered(&net.client, VX_CHANNEL_STATE, i, 8));
        wire_step(&net);
    }
    wire_run(&net, 2000);
    uint32_t reliable = 0, unreliable = 0, reordered = 0, previous = 0;
    uint64_t digest = 0;
    VX_EACH (event, &net.server.messages) {
        uint32_t number = wire_number_of(event->message);
        if (event->channel == VX_CHANNEL_MAIN) {
            assert_int_equal(number, reliable++);
            continue;
        }
        unreliable++;
        reordered += number < previous;
        previous = number;
        digest = digest * 31 + number;
    }
    assert_int_equal(reliable, 1000);
    assert_in_range(unreliable, 715, 830);
    assert_true(reordered > 100);
    wire_close(&net);
    return digest;
}

TEST(a_bad_network_spares_reliable_messages_and_repeats_from_its_seed) {
    assert_int_equal(run_bad_network(5), run_bad_network(5));
    assert_int_not_equal(run_bad_network(5), run_bad_network(6));
}

TEST(bandwidth_paces_bulk_data_and_state_passes_it) {
    wire net;
    wire_open_memory(&net, (vx_network_conditions){.bytes_per_second = 1000}, 1);
    for (uint32_t i = 0; i < 10; i++)
        assert_ok(send_numbered(&net.server, VX_CHANNEL_BULK, i, 500));
    assert_ok(send_numbered(&net.server, VX_CHANNEL_STATE, 0, 50));
    wire_run(&net, 2100);
    assert_int_equal(net.client.messages.count, 5);
    assert_int_equal(net.client.messages.items[0].channel, VX_CHANNEL_STATE);
    assert_int_equal(queued(&net.server), 3000);
    wire_close(&net);
}

TEST(a_dead_line_times_out_on_both_sides) {
    wire net;
    wire_open_memory(&net, (vx_network_conditions){0}, 1);
    vx_memory_client_set_conditions(net.client.transport, (vx_network_conditions){.loss = 1});
    assert_ok(send_numbered(&net.server, VX_CHANNEL_MAIN, 0, 8));
    WIRE_UNTIL(&net, net.client.disconnects && net.server.disconnects);
    assert_int_equal(net.server.reason, VX_CLOSE_LOST);
    assert_int_equal(net.client.messages.count, 0);
    wire_close(&net);
}

TEST(reasons_read_as_text) {
    char text[VX_CLOSE_TEXT_SIZE];
    assert_string_equal(vx_close_text(VX_CLOSE_VERSION | 9 << 8, text),
                        "the protocol versions differ: the server speaks 9 and this client 1");
    assert_string_equal(vx_close_text(250, text), "the connection was closed (reason 250)");
}

#define ON_BOTH(test)                                           \
    {#test " (memory)", test, open_memory, close_wire, NULL}, { \
#test " (ENet)", test, open_enet, close_wire, NULL      \
    }

/* The server sends a reliable message in some snapshots, and both sides send state regularly. */
static void exchange_state(wire *net, uint32_t rounds, uint32_t reliable_every) {
    for (uint32_t round = 0; round < rounds; round++) {
        if (round % reliable_every == 0)
            assert_ok(send_numbered(&net->server, VX_CHANNEL_MAIN, round, 40));
        assert_ok(send_numbered(&net->server, VX_CHANNEL_STATE, round, 400));
        const int wait_ms = round % 50 < 40 ? 3 : 30;
        wire_run(net, wait_ms);
        assert_ok(send_numbered(&net->client, VX_CHANNEL_STATE, round, 20));
        wire_run(net, 32 - wait_ms);
    }
}

TEST(acknowledgements_and_pings_can_go_with_the_state_messages) {
    wire *net = *state;
    const vx_transport_counts *server = &net->server.transport->counts;
    const vx_transport_counts *client = &net->client.transport->counts;
    wire_run(net, 50);
    uint64_t before = server->datagrams_received;
    exchange_state(net, 100, 2);
    assert_true(server->datagrams_received - before >= 150);

    vx_transport_piggyback(net->client.transport, net->client.peer);
    vx_transport_piggyback(net->server.transport, net->server.peer);
    exchange_state(net, 2, 1);
    for (uint32_t reliable_every = 1; reliable_every <= 100; reliable_every *= 10) {
        before = server->datagrams_received + client->datagrams_received;
        exchange_state(net, 1000, reliable_every);
        assert_int_equal(server->datagrams_received + client->datagrams_received - before, 2000);
        assert_int_equal(queued(&net->server), 0);
    }
    assert_int_equal(client->datagrams_sent, server->datagrams_received);
    assert_true(vx_transport_status(net->server.transport, net->server.peer).loss == 0);
    assert_int_equal(net->server.disconnects + net->client.disconnects, 0);
}

TEST(neither_a_download_nor_a_disconnect_waits_for_a_state_message) {
    wire *net = *state;
    vx_transport_piggyback(net->client.transport, net->client.peer);
    for (uint32_t i = 0; i < 10; i++)
        assert_ok(send_numbered(&net->server, VX_CHANNEL_BULK, i, 60000));
    wire_run(net, 30);
    assert_int_equal(net->client.messages.count, 10);
    vx_transport_disconnect(net->server.transport, net->server.peer, VX_CLOSE_KICKED);
    wire_run(net, 1000);
    assert_int_equal(net->client.reason, VX_CLOSE_KICKED);
    assert_int_equal(net->server.transport->closing, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH(the_largest_messages_pass_and_larger_ones_are_refused),
        ON_BOTH(queued_bytes_rise_and_fall),
        ON_BOTH(a_graceful_disconnect_delivers_the_messages_and_then_the_reason),
        ON_BOTH(a_drop_frees_the_place_for_the_next_connection),
        ON_BOTH(a_peer_that_does_not_read_is_disconnected_at_the_queue_limit),
        ON_BOTH(one_client_too_many_hears_that_the_server_is_full),
        ON_BOTH(a_client_hears_when_the_server_goes),
        cmocka_unit_test_setup_teardown(acknowledgements_and_pings_can_go_with_the_state_messages,
                                        open_enet, close_wire),
        cmocka_unit_test_setup_teardown(
            neither_a_download_nor_a_disconnect_waits_for_a_state_message, open_enet, close_wire),
        cmocka_unit_test(a_bad_network_spares_reliable_messages_and_repeats_from_its_seed),
        cmocka_unit_test(bandwidth_paces_bulk_data_and_state_passes_it),
        cmocka_unit_test(a_dead_line_times_out_on_both_sides),
        cmocka_unit_test(reasons_read_as_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
