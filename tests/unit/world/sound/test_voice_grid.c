#include "support/test.h"
#include "world/sound/voice_grid.h"

/* Within 100 m, and sometimes far away. */
static vx_pos somewhere(uint64_t seed) {
    uint64_t bits = vx_mix64(seed);
    vx_vec3 metres = vx_v3((float)(bits & 1023) / 10 - 50, (float)(bits >> 10 & 15),
                           (float)(bits >> 20 & 1023) / 10 - 50);
    if ((bits >> 40 & 7) == 0)
        metres.x += 512;
    return vx_pos_move(vx_pos_of_block(vx_i3(0, 0, 0)), metres);
}

static void check_against_a_plain_search(const vx_voice_grid *voice_grid, vx_pos listener) {
    vx_audible found = {.limit = 5};
    vx_voice_grid_search(voice_grid, listener, &found);
    unsigned in_range = 0, nearer_than[VX_MAX_AUDIBLE] = {0};
    VX_EACH (voice, &voice_grid->voices) {
        vx_vec3 way = vx_pos_delta(listener, voice->position);
        if (vx_v3_dot(way, way) > voice->range * voice->range)
            continue;
        in_range++;
        for (unsigned i = 0; i < found.count; i++)
            nearer_than[i] += vx_v3_dot(way, way) < found.items[i].distance_squared;
    }
    assert_int_equal(found.count, VX_MIN(in_range, found.limit));
    for (unsigned i = 0; i < found.count; i++)
        assert_int_equal(nearer_than[i], i);
}

TEST(the_nearest_voices_in_range_are_found_in_order) {
    static const float ranges[] = {3, 16, 16, 17, 32, 33, 90};
    vx_voice_grid voice_grid = {0};
    uint64_t seed = 1;
    for (size_t count = 240; count > 0; count /= 2) {
        voice_grid.voices.count = 0;
        for (size_t i = 0; i < count; i++)
            vx_array_push(&voice_grid.voices, (vx_voice){.position = somewhere(seed++),
                                                         .range = ranges[i % VX_COUNT(ranges)]});
        vx_voice_grid_build(&voice_grid);
        for (int listener = 0; listener < 100; listener++)
            check_against_a_plain_search(&voice_grid, somewhere(seed++));
    }
    vx_voice_grid_free(&voice_grid);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_nearest_voices_in_range_are_found_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
