#include "support/test.h"

#include "client/pace.h"
#include "world/blocks/position.h"

enum { RUN_MS = 20000, SETTLE_MS = 5000 };

/* The server's clock runs at `rate` times the client's, and starts `ahead` steps on. Inputs take
 * half the round trip to get there, and the reports of their lead as long to come back. */
static void assert_settles(uint32_t round_trip_ms, double rate, int ahead) {
    int32_t *reports = vx_alloc(RUN_MS + round_trip_ms, sizeof *reports);
    vx_pace pace = vx_pace_start(0, round_trip_ms);
    int32_t step = 0, lead = 0;
    for (uint32_t now = 0; now < RUN_MS; now++) {
        if (now % (2 * VX_STEP_MS) == 0)
            vx_pace_hear(&pace, now, reports[now]);
        uint32_t due = vx_pace_steps_due(&pace, now);
        if (due) {
            vx_pace_took(&pace, now, due);
            step += (int32_t)due;
            lead = step - (ahead + (int32_t)((now + round_trip_ms) * rate / VX_STEP_MS)) - 1;
        }
        reports[now + round_trip_ms] = lead;
        if (now > SETTLE_MS)
            assert_in_range(lead, 0, 4);
    }
    free(reports);
}

TEST(inputs_come_just_early_whatever_the_delay_offset_and_drift) {
    const uint32_t round_trips[] = {1, 50, 200, 400};
    const int offsets[] = {-20, -3, 0, 5, 40};
    for (size_t i = 0; i < VX_COUNT(round_trips); i++)
        for (size_t k = 0; k < VX_COUNT(offsets); k++)
            for (int drift = -1; drift <= 1; drift++)
                assert_settles(round_trips[i], 1 + drift * 0.005, offsets[k]);
}

TEST(a_stall_is_made_up_once) {
    vx_pace pace = vx_pace_start(0, 20);
    vx_pace_took(&pace, 0, vx_pace_steps_due(&pace, 0));
    assert_int_equal(vx_pace_steps_due(&pace, 800), 50);
    vx_pace_took(&pace, 800, 50);
    vx_pace_hear(&pace, 810, -48);
    assert_int_equal(vx_pace_steps_due(&pace, 816), 1);
}

TEST(a_late_join_is_made_up_before_the_server_gives_up_on_inputs) {
    const uint64_t tick = 1000;
    for (uint32_t round_trip_ms = 0; round_trip_ms <= 800; round_trip_ms += 40) {
        vx_pace pace = vx_pace_start(0, round_trip_ms);
        uint64_t tick_on_arrival = tick + round_trip_ms / VX_STEP_MS;
        assert_in_range(vx_pace_overdue_step(&pace, tick), tick_on_arrival - 4, tick_on_arrival);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inputs_come_just_early_whatever_the_delay_offset_and_drift),
        cmocka_unit_test(a_stall_is_made_up_once),
        cmocka_unit_test(a_late_join_is_made_up_before_the_server_gives_up_on_inputs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
