#include "support/test.h"

#include "core/random.h"
#include "proto/snapshot.h"
#include "proto/transport.h"

static vx_err read_one(vx_bytes bytes, vx_sender sender, vx_packet *packet) {
    vx_reader reader = vx_reader_of(bytes);
    return vx_read_packet(&reader, sender, VX_CHANNEL_MAIN, packet);
}

TEST(a_packet_has_these_bytes_and_any_cut_of_them_fails) {
    vx_writer writer = {0};
    vx_write_place(&writer, &(vx_place_packet){300, vx_i3(1, -1, 64), 5});
    assert_int_equal(writer.size, 9);
    assert_memory_equal(writer.data, "\x04\x07\xac\x02\x02\x01\x80\x01\x05", 9);
    vx_packet packet;
    assert_ok(read_one(vx_writer_bytes(&writer), VX_FROM_CLIENT, &packet));
    assert_true(packet.place.request == 300 && vx_i3_equal(packet.place.at, vx_i3(1, -1, 64)));
    for (uint8_t size = 0; size < 7; size++) {
        writer.data[1] = size;
        assert_fails(read_one(vx_writer_bytes(&writer), VX_FROM_CLIENT, &packet), VX_ERR_TRUNCATED,
                     "packet place, field ");
    }
    vx_writer_free(&writer);
}

TEST(later_kinds_and_fields_are_skipped) {
    const uint8_t message[] = {0xf0, 0x01, 2, 9, 9, VX_PACKET_SAVED, 3, 7, 9, 9};
    vx_reader reader = vx_reader_of((vx_bytes){message, sizeof message});
    vx_packet packet;
    assert_fails(vx_read_packet(&reader, VX_FROM_SERVER, VX_CHANNEL_MAIN, &packet),
                 VX_ERR_NOT_FOUND, "unknown kind 240");
    assert_ok(vx_read_packet(&reader, VX_FROM_SERVER, VX_CHANNEL_MAIN, &packet));
    assert_int_equal(packet.saved.request, 7);
    assert_int_equal(vx_reader_left(&reader), 0);
}

/* `writer` holds a packet of zeroes but for one float. */
static void expect_refusal(vx_writer *writer, vx_sender sender, vx_channel channel,
                           const char *field) {
    vx_reader reader = vx_reader_of(vx_writer_bytes(writer));
    vx_packet packet;
    assert_fails(vx_read_packet(&reader, sender, channel, &packet), VX_ERR_INVALID, field);
    writer->size = 0;
}

#define FLOATS_IN(member) _Generic(member, float : 1, vx_vec3 : 3, default : 0)
#define SPOIL_FIELD(type, name, max, help)                                                        \
    for (int i = 0; i < 3 * FLOATS_IN(packet.name); i++, spoiled++) {                             \
        memset(&packet, 0, sizeof packet);                                                        \
        memcpy((char *)&packet + offsetof(__typeof__(packet), name) + i / 3 * 4, &bad[i % 3], 4); \
        write_packet(&writer, &packet);                                                           \
        expect_refusal(&writer, sender, channel, "field " #name);                                 \
    }
#define SPOILER(NAME, name, number, SENDER, CHANNEL, help)     \
    static int spoil_##name(void) {                            \
        vx_##name##_packet packet;                             \
        __auto_type write_packet = vx_write_##name;            \
        const vx_sender sender = VX_FROM_##SENDER;             \
        const vx_channel channel = VX_CHANNEL_##CHANNEL;       \
        vx_writer writer = {0};                                \
        int spoiled = 0;                                       \
        VX_FIELDS_##NAME(SPOIL_FIELD) vx_writer_free(&writer); \
        return spoiled;                                        \
    }
static const float bad[] = {NAN, INFINITY, -INFINITY};
VX_PACKETS(SPOILER)

TEST(nan_and_the_infinities_are_refused_in_every_float_field) {
    int spoiled = 0;
#define SPOIL(NAME, name, ...) spoiled += spoil_##name();
    VX_PACKETS(SPOIL)
    assert_true(spoiled >= 54);
}

static vx_pose vary(vx_pose pose, vx_random *random) {
    for (int axis = 0; axis < 3; axis++) {
        if (vx_random_below(random, 2))
            pose.position[axis] =
                (int64_t)vx_random_next(random) >> (27 + vx_random_below(random, 36));
        if (vx_random_below(random, 4) == 0)
            pose.look.v[axis] = (int8_t)vx_random_next(random);
    }
    if (vx_random_below(random, 2))
        pose.stance = (uint8_t)vx_random_below(random, 6) | VX_STANCE_GROUNDED;
    if (vx_random_below(random, 2)) {
        uint8_t some = (uint8_t)vx_random_next(random), state = some % VX_MAX_STATES;
        pose.animation = (vx_playback){VX_MAX_MODELS, 40000, 900, .now = {7, {some, 2}, state, 9}};
        if (some % 2) {
            pose.animation.from = (vx_frame){60000, {3, some}, .state = 4};
            pose.animation.fade = some;
            pose.animation.faded = 1;
        }
    }
    return pose;
}

static bool same_animation(const vx_pose *a, const vx_pose *b) {
    vx_writer first = {0}, second = {0};
    vx_write_playback(&first, &a->animation);
    vx_write_playback(&second, &b->animation);
    bool same = first.size == second.size && memcmp(first.data, second.data, first.size) == 0;
    vx_writer_free(&first);
    vx_writer_free(&second);
    return same;
}

TEST(snapshot_entries_give_back_the_pose) {
    vx_random random = {1};
    vx_writer writer = {0};
    vx_snapshot_entry entry = {0};
    uint8_t last_age = 0;
    for (uint32_t i = 0; i < 2000; i++) {
        vx_pose baseline = vary((vx_pose){0}, &random), pose = vary(baseline, &random), read;
        uint8_t age = (uint8_t)vx_random_below(&random, 3);
        writer.size = 0;
        vx_write_snapshot_entry(&writer, i, &pose, age ? &baseline : NULL,
                                !same_animation(&pose, age ? &baseline : &(vx_pose){0}), age,
                                &last_age);
        vx_reader reader = vx_reader_of(vx_writer_bytes(&writer));
        vx_read_snapshot_entry(&reader, &entry);
        assert_ok(vx_reader_check(&reader));
        assert_true(entry.handle == i && entry.age == age && vx_reader_left(&reader) == 0);
        assert_true(vx_snapshot_entry_apply(&entry, age ? &baseline : NULL, &read));
        assert_memory_equal(read.position, pose.position, sizeof pose.position);
        assert_memory_equal(read.look.v, pose.look.v, sizeof pose.look.v);
        assert_true(read.stance == pose.stance && same_animation(&read, &pose));
    }
    vx_writer_free(&writer);
}

TEST(an_entry_that_leaves_the_world_is_refused) {
    vx_pose pose, baseline = {.position = {1, 0, 0}};
    assert_false(vx_snapshot_entry_apply(&(vx_snapshot_entry){.change.position = {INT64_MAX, 0, 0}},
                                         &baseline, &pose));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_packet_has_these_bytes_and_any_cut_of_them_fails),
        cmocka_unit_test(later_kinds_and_fields_are_skipped),
        cmocka_unit_test(nan_and_the_infinities_are_refused_in_every_float_field),
        cmocka_unit_test(snapshot_entries_give_back_the_pose),
        cmocka_unit_test(an_entry_that_leaves_the_world_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
