#include "proto/link.h"

#include "core/random.h"
#include "support/test.h"
#include "wire.h"

typedef struct party {
    wire_end *end;
    vx_keypair keys;
    vx_link *link;
    vx_writer heard[VX_CHANNEL_COUNT];
} party;

typedef struct pair {
    wire net;
    party server, client;
} pair;

static void collect(party *self) {
    vx_channel channel;
    vx_bytes plaintext;
    while (vx_link_next(self->link, &channel, &plaintext))
        vx_write_raw(&self->heard[channel], plaintext.data, plaintext.size);
}

static vx_err receive(party *self, const vx_transport_event *event) {
    VX_TRY(vx_link_receive(self->link, event->channel, event->message));
    collect(self);
    return VX_OK;
}

static void receive_all(party *self) {
    VX_EACH (event, &self->end->messages)
        assert_ok(receive(self, event));
    wire_forget_messages(self->end);
}

/* Leaves the messages with the receiving end, for the test to hand over. */
static vx_transport_event *transmit(pair *both, party *from, party *to) {
    assert_ok(vx_link_flush(from->link));
    wire_run(&both->net, 2);
    return to->end->messages.items;
}

static void start_party(party *self, wire_end *end, vx_link_role role) {
    *self = (party){.end = end};
    vx_keypair_generate(&self->keys);
    self->link = vx_link_create(end->transport, end->peer, role, &self->keys);
}

static void start(pair *both) {
    wire_open_memory(&both->net, (vx_network_conditions){0}, 3);
    start_party(&both->server, &both->net.server, VX_LINK_SERVER);
    start_party(&both->client, &both->net.client, VX_LINK_CLIENT);
}

static void advance_handshake(pair *both, int from_message, int to_message) {
    for (int number = from_message; number <= to_message; number++) {
        party *sender = number % 2 ? &both->client : &both->server;
        party *receiver = number % 2 ? &both->server : &both->client;
        transmit(both, sender, receiver);
        receive_all(receiver);
        assert_ok(vx_link_handshake(receiver->link));
    }
}

static void finish(pair *both) {
    vx_link_destroy(both->server.link);
    vx_link_destroy(both->client.link);
    for (vx_channel channel = 0; channel < VX_CHANNEL_COUNT; channel++) {
        vx_writer_free(&both->server.heard[channel]);
        vx_writer_free(&both->client.heard[channel]);
    }
    wire_close(&both->net);
}

static void say(party *self, vx_channel channel, uint32_t number) {
    vx_write_u32(vx_link_outbox(self->link, channel), number);
    assert_ok(vx_link_flush(self->link));
}

TEST(the_handshake_exchanges_keys_and_the_server_never_says_more_than_it_heard) {
    pair both;
    start(&both);
    assert_null(vx_link_remote_key(both.client.link));
    advance_handshake(&both, 1, 2);
    const vx_transport_counts *counts = &both.net.server.transport->counts;
    assert_true(counts->bytes_sent <= counts->bytes_received);
    assert_true(
        vx_public_key_equal(vx_link_remote_key(both.client.link), &both.server.keys.public_key));
    wire_run(&both.net, 5);
    assert_int_equal(both.net.server.messages.count, 0);
    advance_handshake(&both, 3, 3);
    assert_true(
        vx_public_key_equal(vx_link_remote_key(both.server.link), &both.client.keys.public_key));
    finish(&both);
}

TEST(messages_wait_while_the_server_puts_off_the_handshake) {
    pair both;
    start(&both);
    advance_handshake(&both, 1, 2);
    say(&both.client, VX_CHANNEL_MAIN, 1);
    say(&both.client, VX_CHANNEL_BULK, 2);
    say(&both.client, VX_CHANNEL_MAIN, 3);
    transmit(&both, &both.client, &both.server);
    receive_all(&both.server);
    assert_true(vx_link_handshake_due(both.server.link));
    assert_false(vx_link_ready(both.server.link));
    assert_ok(vx_link_handshake(both.server.link));
    collect(&both.server);
    assert_int_equal(both.server.heard[VX_CHANNEL_MAIN].size, 8);
    assert_int_equal(both.server.heard[VX_CHANNEL_BULK].size, 4);
    finish(&both);
}

TEST(only_a_few_messages_may_wait_and_none_may_come_sooner) {
    pair both;
    start(&both);
    vx_bytes junk = wire_numbered(1, 64);
    vx_link *link = both.server.link;
    assert_fails(vx_link_receive(link, VX_CHANNEL_BULK, junk), VX_ERR_INVALID, "interrupts");
    assert_fails(vx_link_receive(link, VX_CHANNEL_MAIN, junk), VX_ERR_INVALID, "instead of 96");
    advance_handshake(&both, 1, 1);
    for (int i = 0; i < 9; i++)
        assert_ok(vx_link_receive(link, VX_CHANNEL_MAIN, junk));
    assert_fails(vx_link_receive(link, VX_CHANNEL_MAIN, junk), VX_ERR_LIMIT, "more than 8");
    assert_int_equal(vx_link_close_reason(link), VX_CLOSE_HANDSHAKE);
    finish(&both);
}

TEST(a_changed_byte_in_any_handshake_message_fails_the_handshake) {
    vx_random random = {11};
    for (int round = 0; round < 30; round++) {
        pair both;
        start(&both);
        int damaged = 1 + round % 3;
        vx_err err = VX_OK;
        for (int number = 1; number <= 3 && !err; number++) {
            party *sender = number % 2 ? &both.client : &both.server;
            party *receiver = number % 2 ? &both.server : &both.client;
            vx_bytes message = transmit(&both, sender, receiver)->message;
            if (number == damaged)
                ((uint8_t *)message.data)[vx_random_below(&random, message.size)] ^= 0x10;
            receive_all(receiver);
            err = vx_link_handshake(receiver->link);
        }
        assert_fails(err, VX_ERR_CORRUPT, "handshake message");
        assert_false(vx_link_ready(both.server.link));
        finish(&both);
    }
}

TEST(a_weak_key_is_refused) {
    pair both;
    start(&both);
    assert_ok(vx_link_receive(both.server.link, VX_CHANNEL_MAIN, wire_numbered(0, 96)));
    assert_fails(vx_link_handshake(both.server.link), VX_ERR_INVALID, "weak");
    finish(&both);
}

TEST(reliable_messages_cannot_be_repeated_reordered_moved_or_reflected) {
    pair both;
    start(&both);
    advance_handshake(&both, 1, 3);
    say(&both.client, VX_CHANNEL_MAIN, 1);
    say(&both.client, VX_CHANNEL_MAIN, 2);
    const vx_transport_event *sent = transmit(&both, &both.client, &both.server);
    assert_fails(receive(&both.server, &sent[1]), VX_ERR_CORRUPT, "not authentic");
    assert_fails(vx_link_receive(both.server.link, VX_CHANNEL_BULK, sent[0].message),
                 VX_ERR_CORRUPT, "channel 2");
    assert_fails(receive(&both.client, &sent[0]), VX_ERR_CORRUPT, "not authentic");
    assert_ok(receive(&both.server, &sent[0]));
    assert_fails(receive(&both.server, &sent[0]), VX_ERR_CORRUPT, "not authentic");
    assert_fails(vx_link_receive(both.server.link, VX_CHANNEL_MAIN, wire_numbered(1, 15)),
                 VX_ERR_TRUNCATED, "too few");
    assert_int_equal(both.server.heard[VX_CHANNEL_MAIN].size, 4);
    assert_int_equal(vx_link_close_reason(both.server.link), VX_CLOSE_MALFORMED);
    finish(&both);
}

TEST(a_state_message_counts_once_and_only_inside_the_window) {
    enum { COUNT = 600 };
    pair both;
    start(&both);
    advance_handshake(&both, 1, 3);
    for (uint32_t i = 0; i < COUNT; i++)
        say(&both.client, VX_CHANNEL_STATE, i);
    const vx_transport_event *sent = transmit(&both, &both.client, &both.server);
    /* A forgery with a high counter must not move the window. */
    assert_fails(vx_link_receive(both.server.link, VX_CHANNEL_STATE, wire_numbered(0x7fffff, 30)),
                 VX_ERR_CORRUPT, "not authentic");
    bool seen[COUNT] = {0};
    int highest = -1;
    vx_random random = {4};
    for (int i = 0; i < 2000; i++) {
        int pick = i / 4 + (int)vx_random_below(&random, 100);
        both.server.heard[VX_CHANNEL_STATE].size = 0;
        assert_ok(receive(&both.server, &sent[pick]));
        bool expected = !seen[pick] && pick > highest - 64;
        assert_int_equal(both.server.heard[VX_CHANNEL_STATE].size, expected ? 4 : 0);
        seen[pick] = true;
        highest = VX_MAX(highest, pick);
    }
    finish(&both);
}

TEST(the_largest_message_is_the_largest_that_noise_allows) {
    pair both;
    start(&both);
    advance_handshake(&both, 1, 3);
    const size_t size = vx_link_max_plaintext(both.server.link, VX_CHANNEL_BULK);
    vx_write_raw(vx_link_outbox(both.server.link, VX_CHANNEL_BULK), wire_numbered(0, size).data,
                 size);
    assert_ok(vx_link_flush(both.server.link));
    assert_int_equal(vx_link_queued(both.server.link), 65535);
    finish(&both);
}

TEST(a_full_outbox_is_cut_between_packets) {
    pair both;
    start(&both);
    advance_handshake(&both, 1, 3);
    for (vx_channel channel = 0; channel < VX_CHANNEL_COUNT; channel++) {
        size_t half = vx_link_max_plaintext(both.server.link, channel) / 2;
        for (uint32_t i = 0; i < 5; i++)
            vx_write_raw(vx_link_outbox(both.server.link, channel), wire_numbered(i, half).data,
                         half);
        assert_int_equal(vx_link_queued(both.server.link), 5 * half);
        transmit(&both, &both.server, &both.client);
        assert_int_equal(both.net.client.messages.count, 3);
        receive_all(&both.client);
        assert_int_equal(both.client.heard[channel].size, 5 * half);
        for (uint32_t i = 0; i < 5; i++)
            assert_int_equal(
                wire_number_of((vx_bytes){both.client.heard[channel].data + i * half, half}), i);
    }
    size_t too_many = VX_MAX_CLIENT_PLAINTEXT + 1;
    vx_write_raw(vx_link_outbox(both.client.link, VX_CHANNEL_MAIN), wire_numbered(0, too_many).data,
                 too_many);
    assert_fails(vx_link_flush(both.client.link), VX_ERR_LIMIT, "4097 bytes");
    finish(&both);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_handshake_exchanges_keys_and_the_server_never_says_more_than_it_heard),
        cmocka_unit_test(messages_wait_while_the_server_puts_off_the_handshake),
        cmocka_unit_test(only_a_few_messages_may_wait_and_none_may_come_sooner),
        cmocka_unit_test(a_changed_byte_in_any_handshake_message_fails_the_handshake),
        cmocka_unit_test(a_weak_key_is_refused),
        cmocka_unit_test(reliable_messages_cannot_be_repeated_reordered_moved_or_reflected),
        cmocka_unit_test(a_state_message_counts_once_and_only_inside_the_window),
        cmocka_unit_test(the_largest_message_is_the_largest_that_noise_allows),
        cmocka_unit_test(a_full_outbox_is_cut_between_packets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
