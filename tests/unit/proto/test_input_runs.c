#include "proto/input_runs.h"

#include "core/random.h"
#include "proto/transport.h"
#include "support/test.h"

static vx_inputs_packet packet_in(const vx_writer *message) {
    vx_reader reader = vx_reader_of(vx_writer_bytes(message));
    vx_packet packet;
    assert_ok(vx_read_packet(&reader, VX_FROM_CLIENT, VX_CHANNEL_STATE, &packet));
    assert_int_equal(packet.kind, VX_PACKET_INPUTS);
    return packet.inputs;
}

static void assert_same(const vx_input_packet *a, const vx_input_packet *b) {
    assert_int_equal(a->step, b->step);
    assert_memory_equal(a->move.v, b->move.v, sizeof a->move.v);
    assert_memory_equal(a->look.v, b->look.v, sizeof a->look.v);
    assert_int_equal(a->buttons, b->buttons);
}

TEST(any_inputs_come_back_as_far_as_they_are_asked_for) {
    vx_random random = {3};
    vx_writer message = {0};
    for (uint32_t round = 0; round < 2000; round++) {
        vx_input_packet sent[VX_MAX_BATCHED_INPUTS], read[VX_MAX_BATCHED_INPUTS], next = {0};
        const size_t count = 1 + round % VX_MAX_BATCHED_INPUTS;
        const uint32_t rarity = 1 + round % 7;
        for (size_t i = 0; i < count; i++) {
            next.step = 1000 - i;
            next.move.v[i % 3] = (int8_t)(next.move.v[i % 3] - !vx_random_below(&random, rarity));
            next.look.v[i % 3] = (int8_t)(next.look.v[i % 3] + !vx_random_below(&random, rarity));
            next.buttons ^= !vx_random_below(&random, rarity);
            sent[i] = next;
        }
        message.size = 0;
        vx_write_input_runs(&message, sent, count);
        const vx_inputs_packet packet = packet_in(&message);
        const size_t wanted = vx_random_below(&random, 40);
        size_t got;
        assert_ok(vx_read_input_runs(&packet, 1000 - wanted, read, &got));
        assert_int_equal(got, VX_MIN(count, wanted));
        for (size_t i = 0; i < got; i++)
            assert_same(&read[i], &sent[i]);
    }
    vx_writer_free(&message);
}

TEST(repeats_take_no_room) {
    vx_input_packet inputs[VX_MAX_BATCHED_INPUTS];
    for (size_t i = 0; i < VX_COUNT(inputs); i++)
        inputs[i] = (vx_input_packet){100 - i, {{127, 0, 0}}, {{0, 0, 127}}, 0};
    vx_writer message = {0};
    vx_write_input_runs(&message, inputs, VX_COUNT(inputs));
    const vx_bytes runs = packet_in(&message).runs;
    assert_int_equal(runs.size, 7);
    assert_memory_equal(runs.data, "\x7f\x7f\0\0\0\0\x7f", 7);
    vx_writer_free(&message);
}

TEST(runs_that_are_too_long_or_cut_short_fail_only_if_they_are_reached) {
    vx_input_packet inputs[VX_MAX_BATCHED_INPUTS];
    size_t count;
    const vx_inputs_packet too_long = {100, {(const uint8_t[]){1, 30}, 2}};
    assert_ok(vx_read_input_runs(&too_long, 98, inputs, &count));
    assert_fails(vx_read_input_runs(&too_long, 97, inputs, &count), VX_ERR_LIMIT, "more than 32");
    const vx_inputs_packet cut_short = {100, {(const uint8_t[]){0, VX_RUN_LOOK, 1}, 3}};
    assert_ok(vx_read_input_runs(&cut_short, 99, inputs, &count));
    assert_int_not_equal(vx_read_input_runs(&cut_short, 0, inputs, &count), VX_OK);
}

TEST(no_run_goes_back_past_the_first_step) {
    vx_input_packet inputs[VX_MAX_BATCHED_INPUTS];
    size_t count;
    assert_ok(
        vx_read_input_runs(&(vx_inputs_packet){3, {(const uint8_t[]){31}, 1}}, 0, inputs, &count));
    assert_int_equal(count, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_inputs_come_back_as_far_as_they_are_asked_for),
        cmocka_unit_test(repeats_take_no_room),
        cmocka_unit_test(runs_that_are_too_long_or_cut_short_fail_only_if_they_are_reached),
        cmocka_unit_test(no_run_goes_back_past_the_first_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
