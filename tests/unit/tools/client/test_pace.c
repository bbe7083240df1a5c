#include "support/test.h"

#include "client/pace.h"
#include "core/random.h"
#include "world/blocks/position.h"

enum { RUN_MS = 60000, SETTLE_MS = 5000 };

typedef struct network {
    uint32_t round_trip_ms, jitter_ms;
    uint32_t lost_percent;
    double rate; /* of the server's clock to the client's */
    int ahead;   /* steps by which the server's starts */
} network;

/* Of the reports once it has settled. */
typedef struct outcome {
    int32_t least_lead, most_lead;
    uint32_t reports, misses;
    double mean_lead;
} outcome;

/* A client that adapts also sends only in even steps, after which the server reports. The whole
 * round trip is put on the way there, which the client cannot tell. */
static outcome run(network net, bool adapts) {
    int32_t *arrivals = vx_alloc(RUN_MS + net.round_trip_ms + net.jitter_ms + 1, sizeof *arrivals);
    vx_pace pace = vx_pace_start(0, net.round_trip_ms, adapts);
    vx_random random = {1};
    outcome seen = {.least_lead = INT32_MAX, .most_lead = INT32_MIN};
    int32_t step = 0, tick = net.ahead, newest = 0, lead = 0;
    for (uint32_t now = 0; now < RUN_MS; now++) {
        const int32_t due = (int32_t)vx_pace_steps_due(&pace, now);
        if (due)
            vx_pace_took(&pace, now, (uint64_t)due);
        step += due;
        if (due > (adapts ? step % 2 : 0) && vx_random_below(&random, 100) >= net.lost_percent)
            arrivals[now + net.round_trip_ms + vx_random_below(&random, net.jitter_ms + 1)] = step;
        if (arrivals[now] > newest) {
            newest = arrivals[now];
            lead = newest - tick - 1;
        }
        if (tick == net.ahead + (int32_t)(now * net.rate / VX_STEP_MS) || ++tick % 2)
            continue;
        if (vx_random_below(&random, 100) < net.lost_percent) {
            vx_pace_note_loss(&pace, now);
        } else {
            if (newest < tick)
                vx_pace_note_miss(&pace, now);
            vx_pace_hear(&pace, now, lead);
        }
        if (now <= SETTLE_MS)
            continue;
        seen.least_lead = VX_MIN(seen.least_lead, lead);
        seen.most_lead = VX_MAX(seen.most_lead, lead);
        seen.mean_lead += (lead - seen.mean_lead) / ++seen.reports;
        seen.misses += newest < tick;
    }
    free(arrivals);
    return seen;
}

TEST(inputs_come_just_early_whatever_the_delay_offset_and_drift) {
    const uint32_t round_trips[] = {1, 50, 200, 400};
    const int offsets[] = {-20, -3, 0, 5, 40};
    for (size_t i = 0; i < VX_COUNT(round_trips); i++)
        for (size_t k = 0; k < VX_COUNT(offsets); k++)
            for (int drift = -1; drift <= 1; drift++) {
                const network net = {round_trips[i], .rate = 1 + drift * 0.005,
                                     .ahead = offsets[k]};
                const outcome fixed = run(net, false), adapted = run(net, true);
                assert_true(fixed.least_lead >= 0 && fixed.most_lead <= 4);
                assert_true(adapted.least_lead >= -1 && adapted.most_lead <= 3);
                assert_true(drift > 0 || adapted.misses == 0);
            }
}

TEST(a_steady_network_needs_no_lead) {
    for (uint32_t round_trip_ms = 1; round_trip_ms < 300; round_trip_ms += 37) {
        const outcome seen = run((network){round_trip_ms, .jitter_ms = 4, .rate = 1}, true);
        assert_true(seen.mean_lead < 0.02);
        assert_int_equal(seen.misses, 0);
    }
}

TEST(jitter_and_loss_get_the_lead_that_hides_them) {
    const network poor[] = {{50, .jitter_ms = 30, .rate = 1},
                            {50, .lost_percent = 5, .rate = 1},
                            {200, .jitter_ms = 20, .lost_percent = 5, .rate = 1}};
    for (size_t i = 0; i < VX_COUNT(poor); i++) {
        const outcome seen = run(poor[i], true);
        assert_true(seen.mean_lead > 0.5 && seen.mean_lead < 3.5);
        assert_true(seen.misses * 100 <= seen.reports);
    }
}

TEST(a_stall_is_made_up_once) {
    vx_pace pace = vx_pace_start(0, 20, true);
    vx_pace_took(&pace, 0, vx_pace_steps_due(&pace, 0));
    assert_int_equal(vx_pace_steps_due(&pace, 800), 50);
    vx_pace_took(&pace, 800, 50);
    vx_pace_hear(&pace, 810, -48);
    assert_int_equal(vx_pace_steps_due(&pace, 816), 1);
}

TEST(a_late_join_is_made_up_before_the_server_gives_up_on_inputs) {
    const uint64_t tick = 1000;
    for (uint32_t round_trip_ms = 0; round_trip_ms <= 800; round_trip_ms += 40) {
        vx_pace pace = vx_pace_start(0, round_trip_ms, true);
        uint64_t tick_on_arrival = tick + round_trip_ms / VX_STEP_MS;
        assert_in_range(vx_pace_overdue_step(&pace, tick), tick_on_arrival - 4, tick_on_arrival);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inputs_come_just_early_whatever_the_delay_offset_and_drift),
        cmocka_unit_test(a_steady_network_needs_no_lead),
        cmocka_unit_test(jitter_and_loss_get_the_lead_that_hides_them),
        cmocka_unit_test(a_stall_is_made_up_once),
        cmocka_unit_test(a_late_join_is_made_up_before_the_server_gives_up_on_inputs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
