#include "core/buffer.h"
#include "core/file.h"
#include "support/test.h"
#include "view/audio/recorder.h"
#include "world/sound/decoder.h"

enum { TONE_RATE = 8000, TONE_HERTZ = 200, TENTH = VX_MIXER_RATE / 10 };

/* Half as loud as can be, and shared between the ears: 16384 / sqrt(2). */
#define CENTRED_PEAK 11585
/* The most that a centred tone changes from one frame to the next, with a margin. */
#define SMOOTH (1.25 * CENTRED_PEAK * 2 * M_PI * TONE_HERTZ / VX_MIXER_RATE)

static const vx_listener facing_north = {.forward = {{0, 0, -1}}, .up = {{0, 1, 0}}};
static const vx_client_sound plain = {.volume = 1, .pitch = 1, .range = 32, .spatial = true};

static vx_mixer *mixer;
static vx_writer tone;
static double actor_x;
static vx_stereo previous;

/* A second of a cosine, which would click at both ends if it were played as it is. */
static void make_tone(unsigned sample_size, unsigned channels) {
    tone.size = 0;
    unsigned frame_size = sample_size * channels;
    vx_write_raw(&tone, "RIFF", 4);
    vx_write_u32(&tone, 36 + TONE_RATE * frame_size);
    vx_write_raw(&tone, "WAVEfmt \x10\0\0\0\1\0", 14);
    vx_write_u16(&tone, (uint16_t)channels);
    vx_write_u32(&tone, TONE_RATE);
    vx_write_u32(&tone, TONE_RATE * frame_size);
    vx_write_u16(&tone, (uint16_t)frame_size);
    vx_write_u16(&tone, (uint16_t)(8 * sample_size));
    vx_write_raw(&tone, "data", 4);
    vx_write_u32(&tone, TONE_RATE * frame_size);
    for (unsigned i = 0; i < TONE_RATE * channels; i++) {
        unsigned frame = i / channels; /* a second channel is silent */
        double level = i % channels ? 0 : cos(2 * M_PI * TONE_HERTZ * frame / TONE_RATE);
        uint32_t bits = (uint32_t)(int32_t)(level * 0x40000000) ^ (sample_size == 1 ? 1u << 31 : 0);
        for (unsigned byte = 4 - sample_size; byte < 4; byte++)
            vx_write_u8(&tone, (uint8_t)(bits >> 8 * byte));
    }
}

static vx_bytes find_sound(void *user, const char *id) {
    (void)user;
    return tone.size && strcmp(id, "test:tone") == 0 ? vx_writer_bytes(&tone) : (vx_bytes){0};
}

static bool find_actor(void *user, uint64_t actor, double position[3]) {
    (void)user;
    position[0] = actor_x;
    position[1] = position[2] = 0;
    return actor == 7;
}

static void begin(void) {
    vx_mixer_destroy(mixer);
    mixer = vx_mixer_create((vx_mixer_host){.find_sound = find_sound, .find_actor = find_actor});
    vx_mixer_listen(mixer, &facing_north);
    make_tone(2, 1);
    previous = (vx_stereo){0};
}

static void tell(vx_client_event_kind kind, vx_client_sound sound, uint64_t actor) {
    vx_mixer_event(mixer, &(vx_client_event){.kind = kind,
                                             .name = "test:tone",
                                             .sound = &sound,
                                             .actor = actor,
                                             .content = VX_CONTENT_SOUND});
}

static void play_at(double x, double z) {
    vx_client_sound sound = plain;
    sound.position[0] = x;
    sound.position[2] = z;
    tell(VX_EVENT_SOUND, sound, 0);
}

static vx_client_sound looping(void) {
    vx_client_sound sound = plain;
    sound.handle = 1;
    sound.loop = true;
    return sound;
}

typedef struct heard {
    int left, right; /* peaks */
    int steepest, cycles;
} heard;

static heard hear(int tenths) {
    heard found = {0};
    for (int tenth = 0; tenth < tenths; tenth++) {
        vx_stereo frames[TENTH];
        vx_mixer_pull(mixer, frames, TENTH);
        for (size_t i = 0; i < TENTH; previous = frames[i++]) {
            found.left = VX_MAX(found.left, abs(frames[i].left));
            found.right = VX_MAX(found.right, abs(frames[i].right));
            found.steepest = VX_MAX(found.steepest, abs(frames[i].left - previous.left));
            found.cycles += previous.left < 0 && frames[i].left >= 0;
        }
    }
    return found;
}

static heard hear_from(double x, double z) {
    begin();
    play_at(x, z);
    return hear(1);
}

TEST(a_sound_is_louder_in_the_nearer_ear_and_keeps_its_power) {
    heard left = hear_from(-3, 0), right = hear_from(3, 0), ahead = hear_from(0, -3);
    assert_true(left.left > 4 * left.right && left.right > 0);
    assert_true(right.right > 4 * right.left);
    assert_in_range(ahead.left, ahead.right - 1, ahead.right + 1);
    assert_float_equal(hypot(left.left, left.right), hypot(ahead.left, ahead.right), 5);
}

TEST(ears_turn_with_the_listener_however_far_out) {
    begin();
    vx_mixer_listen(mixer, &(vx_listener){{1e9, 0, 0}, {{0, 0, -5}}, {{0, -2, 0}}});
    play_at(1e9 - 2, 0);
    heard upside_down = hear(1);
    assert_true(upside_down.right > 4 * upside_down.left);
}

TEST(a_sound_fades_to_nothing_at_its_range) {
    int nearer = hear_from(0, 0).left;
    assert_in_range(nearer, CENTRED_PEAK - 5, CENTRED_PEAK + 5);
    for (int distance = 4; distance <= 32; distance += 4) {
        int further = hear_from(0, distance).left;
        assert_true(further < nearer);
        nearer = further;
    }
    assert_int_equal(nearer, 0);
}

TEST(only_a_sound_without_a_place_keeps_its_channels) {
    begin();
    make_tone(2, 2);
    play_at(0, 0);
    assert_in_range(hear(11).right, CENTRED_PEAK / 2 - 5, CENTRED_PEAK / 2 + 5);
    tell(VX_EVENT_SOUND, (vx_client_sound){.position = {500}, .volume = 1, .pitch = 1}, 0);
    heard music = hear(1);
    assert_in_range(music.left, CENTRED_PEAK - 5, CENTRED_PEAK + 5);
    assert_int_equal(music.right, 0);
}

TEST(every_sample_size_sounds_the_same) {
    for (unsigned size = 1; size <= 4; size++) {
        begin();
        make_tone(size, 1);
        play_at(0, 0);
        heard found = hear(5);
        assert_in_range(found.left, CENTRED_PEAK - 150, CENTRED_PEAK + 150);
        assert_int_equal(found.cycles, TONE_HERTZ / 2);
    }
}

TEST(pitch_and_offset_shorten_a_sound) {
    begin();
    vx_client_sound sound = plain;
    sound.pitch = 2;
    sound.offset_ms = 600;
    tell(VX_EVENT_SOUND, sound, 0);
    assert_int_equal(hear(2).cycles, 2 * TONE_HERTZ / 5);
    assert_int_equal(hear(1).left, 0);
}

TEST(nothing_clicks_as_it_starts_loops_moves_or_ends) {
    begin();
    play_at(0, 0);
    assert_true(hear(11).steepest < 1.5 * SMOOTH);
    vx_client_sound loop = looping();
    loop.offset_ms = 7500;
    actor_x = 0;
    tell(VX_EVENT_SOUND, loop, 7);
    heard looped = hear(20);
    assert_int_equal(looped.cycles, 2 * TONE_HERTZ);
    assert_true(looped.steepest < SMOOTH);
    actor_x = 5;
    vx_mixer_listen(mixer, &facing_north);
    assert_true(hear(1).steepest < SMOOTH);
    heard moved = hear(1);
    assert_true(moved.right > 4 * moved.left);
    tell(VX_EVENT_SOUND_STOP, loop, 0);
    assert_true(hear(1).steepest < SMOOTH);
    assert_int_equal(hear(1).right, 0);
}

TEST(a_source_waits_for_a_good_file_and_follows_its_changes) {
    begin();
    tone.size = 0;
    tell(VX_EVENT_SOUND, looping(), 0);
    play_at(0, 0);
    assert_int_equal(hear(1).left, 0);
    tone.size = 30;
    tell(VX_EVENT_CONTENT, plain, 0);
    assert_int_equal(hear(1).left, 0);
    for (int change = 0; change < 2; change++) {
        make_tone(2, 1);
        tell(VX_EVENT_CONTENT, plain, 0);
        heard found = hear(1);
        assert_in_range(found.left, CENTRED_PEAK - 5, CENTRED_PEAK + 5);
        assert_true(found.steepest < SMOOTH);
    }
}

TEST(a_din_is_turned_down_and_not_clipped) {
    begin();
    for (int i = 0; i < 1000; i++)
        play_at(0, 0);
    hear(1);
    heard din = hear(1);
    assert_in_range(din.left, 30000, INT16_MAX - 1);
    assert_true(din.steepest < SMOOTH * din.left / CENTRED_PEAK);
}

TEST(the_faintest_sounds_give_way_but_loops_do_not) {
    int faint = hear_from(-30, 0).left;
    begin();
    for (int i = 0; i < 1000; i++)
        play_at(-30, 0);
    assert_int_equal((hear(1).left + faint / 2) / faint, VX_MIXER_MAX_VOICES);
    vx_client_sound loop = looping();
    loop.position[0] = 31;
    tell(VX_EVENT_SOUND, loop, 0);
    for (int i = 0; i < 1000; i++)
        play_at(3, 0);
    hear(1);
    heard nearer = hear(1);
    assert_true(nearer.right > 4 * nearer.left);
    hear(15);
    assert_true(hear(1).right > 0);
}

TEST(a_recording_keeps_pace_with_the_clock_and_plays_before_it_is_closed) {
    begin();
    play_at(0, 0);
    char *path = vx_format("%s/heard.wav", test_scratch_dir());
    vx_recorder *recorder;
    assert_ok(vx_recorder_open(path, &recorder));
    for (uint64_t now_ms = 5000; now_ms <= 5700; now_ms += 35)
        vx_recorder_advance(recorder, mixer, now_ms);
    vx_file file;
    vx_sound_info wav;
    assert_ok(vx_file_read(path, VX_SOUND_MAX_SIZE, &file));
    assert_ok(vx_sound_describe(VX_SOUND_WAV, vx_file_bytes(&file), &wav));
    assert_int_equal(wav.frames, 7 * TENTH);
    assert_int_equal(wav.channels, 2);
    assert_int_equal(wav.rate, VX_MIXER_RATE);
    assert_ok(vx_recorder_close(recorder));
    vx_file_free(&file);
    free(path);
}

TEST(a_recording_that_cannot_be_written_is_refused_at_once) {
    vx_recorder *recorder;
    assert_fails(vx_recorder_open("/dev/full", &recorder), VX_ERR_IO, "/dev/full: No space");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sound_is_louder_in_the_nearer_ear_and_keeps_its_power),
        cmocka_unit_test(ears_turn_with_the_listener_however_far_out),
        cmocka_unit_test(a_sound_fades_to_nothing_at_its_range),
        cmocka_unit_test(only_a_sound_without_a_place_keeps_its_channels),
        cmocka_unit_test(every_sample_size_sounds_the_same),
        cmocka_unit_test(pitch_and_offset_shorten_a_sound),
        cmocka_unit_test(nothing_clicks_as_it_starts_loops_moves_or_ends),
        cmocka_unit_test(a_source_waits_for_a_good_file_and_follows_its_changes),
        cmocka_unit_test(a_din_is_turned_down_and_not_clipped),
        cmocka_unit_test(the_faintest_sounds_give_way_but_loops_do_not),
        cmocka_unit_test(a_recording_keeps_pace_with_the_clock_and_plays_before_it_is_closed),
        cmocka_unit_test(a_recording_that_cannot_be_written_is_refused_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
