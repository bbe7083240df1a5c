/* The client against a peer that says whatever the test writes. */
#include "support/test.h"

#include "client/client.h"
#include "client/properties.h"
#include "proto/content.h"
#include "proto/link.h"
#include "proto/memory_transport.h"
#include "proto/packets.h"
#include "world/level/property.h"

typedef struct rig {
    vx_transport *server, *wire;
    vx_link *link;
    vx_client *client;
    uint64_t now_ms;
    unsigned packets[VX_PACKET_KINDS], longest_message;
    uint64_t batch_step;
} rig;

static void hear(rig *test, const vx_transport_event *event) {
    assert_ok(vx_link_receive(test->link, event->channel, event->message));
    if (vx_link_handshake_due(test->link))
        assert_ok(vx_link_handshake(test->link));
    vx_channel channel;
    vx_bytes message;
    while (vx_link_next(test->link, &channel, &message)) {
        vx_reader reader = vx_reader_of(message);
        for (unsigned count = 1; vx_reader_left(&reader); count++) {
            vx_packet packet;
            assert_ok(vx_read_packet(&reader, VX_FROM_CLIENT, channel, &packet));
            test->packets[packet.kind]++;
            if (packet.kind == VX_PACKET_INPUTS)
                test->batch_step = packet.inputs.step;
            test->longest_message = VX_MAX(test->longest_message, count);
        }
    }
}

static void run(rig *test, unsigned steps) {
    for (unsigned i = 0; i < steps; i++) {
        test->now_ms += 16;
        vx_transport_event event;
        while (vx_transport_poll(test->server, test->now_ms, &event)) {
            if (event.kind == VX_TRANSPORT_CONNECT) {
                vx_keypair keys;
                vx_keypair_generate(&keys);
                test->link = vx_link_create(test->server, event.peer, VX_LINK_SERVER, &keys);
            } else if (event.kind == VX_TRANSPORT_MESSAGE) {
                hear(test, &event);
            }
        }
        if (test->link)
            assert_ok(vx_link_flush(test->link));
        vx_transport_flush(test->server, test->now_ms);
        vx_client_update(test->client, test->now_ms);
    }
}

static rig open_rig(const char *user_dir) {
    rig test = {.server = vx_memory_server_create(1, 1)};
    test.wire = vx_memory_client_create(test.server, (vx_network_conditions){0});
    vx_client_def def = vx_client_def_default();
    def.name = "ada";
    def.server = "127.0.0.1:1";
    def.user_dir = user_dir;
    def.transport = test.wire;
    def.content = true;
    assert_ok(vx_client_create(&def, 0, &test.client));
    run(&test, 8);
    return test;
}

static vx_writer *outbox(rig *test) {
    return vx_link_outbox(test->link, VX_CHANNEL_MAIN);
}

static rig joined_rig(void) {
    rig test = open_rig(NULL);
    vx_write_join(outbox(&test), &(vx_join_packet){.tick = 50, .name = "ada"});
    vx_write_view(outbox(&test), &(vx_view_packet){.distance = 2});
    run(&test, 2);
    assert_int_equal(vx_client_phase_of(test.client), VX_CLIENT_ARRIVING);
    return test;
}

/* An empty `cause` means that the client must still be connected. */
static void close_rig(rig *test, const char *cause, const char *words) {
    run(test, 2);
    assert_string_equal(vx_client_close_cause(test->client), cause);
    assert_non_null(strstr(vx_client_close_reason(test->client), words));
    vx_client_destroy(test->client);
    vx_link_destroy(test->link);
    vx_transport_destroy(test->wire);
    vx_transport_destroy(test->server);
}

TEST(a_login_without_an_answer_times_out) {
    rig test = open_rig(NULL);
    run(&test, 1000);
    close_rig(&test, "timeout", "no answer to the login");
}

TEST(a_changed_server_key_stops_the_login) {
    const char *user_dir = test_scratch_dir();
    rig first = open_rig(user_dir), second = open_rig(user_dir);
    assert_int_equal(first.packets[VX_PACKET_LOGIN], 1);
    assert_false(vx_link_ready(second.link));
    close_rig(&first, "", "");
    close_rig(&second, "server_key", "known_servers");
}

TEST(unknown_packets_are_skipped) {
    rig test = joined_rig();
    vx_write_varint(outbox(&test), 9999);
    vx_write_string(outbox(&test), "from a later version");
    vx_write_goodbye(outbox(&test), &(vx_goodbye_packet){"stopping", "back soon"});
    close_rig(&test, "stopping", "back soon");
}

TEST(impossible_packets_end_the_connection_with_their_name) {
    rig test = joined_rig();
    vx_write_uniform_chunks(outbox(&test), &(vx_uniform_chunks_packet){{{40, 0, 0}}, 1, 0});
    close_rig(&test, "protocol", "`uniform_chunks`: chunk 40 0 0 is out of view");
    test = joined_rig();
    vx_write_uniform_chunks(outbox(&test), &(vx_uniform_chunks_packet){.which = 1, .block = 9});
    close_rig(&test, "protocol", "no known type");
    test = joined_rig();
    vx_write_block_change(outbox(&test), &(vx_block_change_packet){0});
    close_rig(&test, "protocol", "was not sent");
    test = joined_rig();
    vx_write_verdict(outbox(&test), &(vx_verdict_packet){.request = 1});
    close_rig(&test, "protocol", "awaits no verdict");
    test = joined_rig();
    vx_write_physique(outbox(&test), &(vx_physique_packet){.width = 1e9f});
    close_rig(&test, "protocol", "`physique`");
}

TEST(chunks_are_forgotten_when_the_view_moves_on) {
    rig test = joined_rig();
    vx_write_uniform_chunks(outbox(&test), &(vx_uniform_chunks_packet){.which = 3});
    vx_write_view(outbox(&test), &(vx_view_packet){{{4, 0, 0}}, 2});
    run(&test, 2);
    assert_null(vx_client_block(test.client, (int32_t[]){15, 0, 0}, NULL));
    assert_string_equal(vx_client_block(test.client, (int32_t[]){16, 0, 0}, NULL), "base:air");
    close_rig(&test, "", "");
}

TEST(the_first_state_is_no_correction) {
    rig test = open_rig(NULL);
    vx_write_join(outbox(&test), &(vx_join_packet){.features = VX_FEATURE_PREDICTION, .tick = 50});
    vx_write_self(vx_link_outbox(test.link, VX_CHANNEL_STATE),
                  &(vx_self_packet){.step = 50, .chunk = {{3, 0, 0}}});
    run(&test, 2);
    vx_client_player player;
    assert_true(vx_client_get_player(test.client, &player) && player.feet[0] == 48);
    assert_int_equal(vx_client_get_stats(test.client).corrections, 0);
    close_rig(&test, "", "");
}

/* The server confirms every step, and shows every second one. */
static rig play(uint32_t features, uint64_t first_tick, unsigned snapshots) {
    rig test = open_rig(NULL);
    vx_write_join(outbox(&test), &(vx_join_packet){.features = features, .tick = first_tick});
    run(&test, 2);
    for (uint32_t number = 1; number <= snapshots; number++) {
        const uint64_t tick = first_tick + 2 * (uint64_t)number;
        vx_writer *state = vx_link_outbox(test.link, VX_CHANNEL_STATE);
        vx_write_snapshot(state, &(vx_snapshot_packet){.number = number, .tick = tick});
        vx_write_self(state, &(vx_self_packet){.step = tick, .lead = features ? 0 : 2});
        run(&test, 2);
        if (features && number > 1)
            assert_int_equal(test.batch_step % 2, tick % 2);
    }
    return test;
}

TEST(a_batch_goes_out_for_each_snapshot_and_ends_with_its_step) {
    for (uint64_t first_tick = 50; first_tick <= 51; first_tick++) {
        rig test = play(VX_FEATURE_BATCHES, first_tick, 100);
        assert_in_range(test.packets[VX_PACKET_INPUTS], 99, 102);
        assert_int_equal(test.packets[VX_PACKET_INPUT], 0);
        /* A server that has gone silent may have lost the last one. */
        run(&test, 200);
        assert_in_range(test.packets[VX_PACKET_INPUTS], 198, 202);
        close_rig(&test, "", "");
    }
}

TEST(a_server_without_batches_gets_inputs_in_every_step) {
    rig test = play(0, 50, 100);
    assert_int_equal(test.packets[VX_PACKET_INPUTS], 0);
    assert_in_range(test.packets[VX_PACKET_ACK], 198, 200);
    assert_true(test.packets[VX_PACKET_INPUT] > 400);
    close_rig(&test, "", "");
}

TEST(requests_are_bounded_and_followed_to_the_disk) {
    rig test = joined_rig();
    const int32_t at[3] = {0};
    for (int i = 0; i < VX_CLIENT_MAX_UNANSWERED; i++)
        assert_ok(vx_client_remove(test.client, at, NULL));
    assert_fails(vx_client_remove(test.client, at, NULL), VX_ERR_BUSY, "unanswered");
    for (uint32_t request = 1; request <= VX_CLIENT_MAX_UNANSWERED; request++)
        vx_write_verdict(outbox(&test), &(vx_verdict_packet){request, request != 2, "too far"});
    vx_write_saved(outbox(&test), &(vx_saved_packet){3});
    run(&test, 100);
    assert_int_equal(test.packets[VX_PACKET_REMOVE], VX_CLIENT_MAX_UNANSWERED);
    assert_true(test.longest_message <= VX_MAX_PACKETS_PER_MESSAGE);
    assert_int_equal(vx_client_request_fate(test.client, 2), VX_REQUEST_REFUSED);
    assert_int_equal(vx_client_request_fate(test.client, 3), VX_REQUEST_SAVED);
    assert_int_equal(vx_client_request_fate(test.client, 4), VX_REQUEST_ACCEPTED);
    assert_false(vx_client_all_saved(test.client));
    vx_write_saved(outbox(&test), &(vx_saved_packet){VX_CLIENT_MAX_UNANSWERED});
    run(&test, 2);
    assert_true(vx_client_all_saved(test.client));
    close_rig(&test, "", "");
}

static void offer(rig *test, vx_content_packet entry) {
    static const vx_hash hash = {{1}};
    entry.hash = vx_hash_bytes(&hash);
    vx_write_content(vx_link_outbox(test->link, VX_CHANNEL_BULK), &entry);
    run(test, 4);
}

TEST(content_is_held_to_its_limits) {
    rig test = joined_rig();
    offer(&test, (vx_content_packet){.id = "a:huge", .size = UINT32_MAX});
    offer(&test, (vx_content_packet){.id = "a:future", .kind = VX_FILE_KINDS, .size = 1});
    assert_int_equal(test.packets[VX_PACKET_FETCH], 0);
    for (int letter = 'a'; letter <= 'q'; letter++)
        offer(&test, (vx_content_packet){
                         .id = {'a', ':', (char)letter}, .kind = VX_FILE_SOUND, .size = 16 << 20});
    vx_content_progress progress = vx_client_content_progress(test.client);
    assert_int_equal(progress.bytes_wanted, VX_MAX_CONTENT_BYTES);
    assert_int_equal(progress.files_failed, 2);
    offer(&test, (vx_content_packet){.id = "a:../../up", .size = 1});
    close_rig(&test, "protocol", "packet `content`");
}

TEST(a_piece_must_fit_a_file_that_was_asked_for) {
    static const struct {
        uint8_t hash, offset, size;
    } pieces[] = {{2, 0, 1}, {1, 1, 1}, {1, 0, 5}};
    for (size_t i = 0; i < VX_COUNT(pieces); i++) {
        rig test = joined_rig();
        offer(&test, (vx_content_packet){.id = "a:b", .size = 4});
        vx_hash hash = {{pieces[i].hash}};
        vx_write_piece(vx_link_outbox(test.link, VX_CHANNEL_BULK),
                       &(vx_piece_packet){
                           vx_hash_bytes(&hash), pieces[i].offset, {hash.bytes, pieces[i].size}});
        close_rig(&test, "protocol", "packet `piece`");
    }
}

/* Each value takes 1,532 bytes as JSON. */
static void send_properties(rig *test, uint64_t actor, unsigned count) {
    vx_value value = {.type = VX_VALUE_TEXT};
    memset(value.text, 1, VX_VALUE_TEXT_SIZE - 1);
    vx_writer encoded = {0};
    vx_write_value(&encoded, &value);
    for (unsigned i = 0; i < count; i++) {
        vx_property_packet property = {
            .actor = actor, .component = "a:b", .value = vx_writer_bytes(&encoded)};
        snprintf(property.name, sizeof property.name, "p%u", i);
        vx_write_property(outbox(test), &property);
        if (i % 16 == 15)
            run(test, 1);
    }
    vx_writer_free(&encoded);
}

TEST(properties_are_bounded_over_all_actors_and_freed_with_them) {
    enum { EACH = 64, TOO_MANY = VX_CLIENT_MAX_PROPERTY_BYTES / (EACH * 1532) + 1 };
    static const uint8_t plain_entry[2];
    for (int leaving = 0; leaving < 2; leaving++) {
        rig test = joined_rig();
        for (uint32_t handle = 1; handle <= TOO_MANY && !*vx_client_close_cause(test.client);
             handle++) {
            vx_write_actor_enter(outbox(&test),
                                 &(vx_actor_enter_packet){
                                     .handle = handle, .id = handle, .state = {plain_entry, 2}});
            send_properties(&test, handle, EACH);
            if (leaving)
                vx_write_actor_leave(outbox(&test), &(vx_actor_leave_packet){handle});
        }
        close_rig(&test, leaving ? "" : "protocol", leaving ? "" : "MiB");
    }
}

TEST(an_actor_with_the_most_properties_may_still_change_them) {
    rig test = joined_rig();
    send_properties(&test, 0, VX_CLIENT_MAX_PROPERTIES);
    send_properties(&test, 0, 1);
    close_rig(&test, "", "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_login_without_an_answer_times_out),
        cmocka_unit_test(a_changed_server_key_stops_the_login),
        cmocka_unit_test(unknown_packets_are_skipped),
        cmocka_unit_test(impossible_packets_end_the_connection_with_their_name),
        cmocka_unit_test(chunks_are_forgotten_when_the_view_moves_on),
        cmocka_unit_test(the_first_state_is_no_correction),
        cmocka_unit_test(a_batch_goes_out_for_each_snapshot_and_ends_with_its_step),
        cmocka_unit_test(a_server_without_batches_gets_inputs_in_every_step),
        cmocka_unit_test(requests_are_bounded_and_followed_to_the_disk),
        cmocka_unit_test(content_is_held_to_its_limits),
        cmocka_unit_test(a_piece_must_fit_a_file_that_was_asked_for),
        cmocka_unit_test(properties_are_bounded_over_all_actors_and_freed_with_them),
        cmocka_unit_test(an_actor_with_the_most_properties_may_still_change_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
