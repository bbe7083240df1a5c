#include "support/test.h"

#include "client/actors.h"
#include "world/blocks/position.h"

enum { HANDLE = 3, ENTER_TICK = 100 };

static vx_pose at_metres(int64_t x) {
    return (vx_pose){.position = {x * VX_POSE_UNITS_PER_METRE}, .stance = VX_SIDE_POS_Y};
}

static vx_err enter(vx_actors *actors, vx_pose pose) {
    vx_writer state = {0};
    vx_write_snapshot_entry(&state, HANDLE, &pose, NULL, false, 0, &(uint8_t){0});
    vx_actor_enter_packet packet = {
        .handle = HANDLE, .id = 7, .tick = ENTER_TICK, .state = vx_writer_bytes(&state)};
    vx_err err = vx_actors_enter(actors, &packet);
    vx_writer_free(&state);
    return err;
}

/* Snapshot n shows tick ENTER_TICK + 2n, and arrives at once. */
static void snapshot(vx_actors *actors, uint32_t number, int64_t x, uint8_t age, int64_t old_x) {
    vx_writer entries = {0};
    vx_pose pose = at_metres(x), baseline = at_metres(old_x);
    vx_write_snapshot_entry(&entries, HANDLE, &pose, age ? &baseline : NULL, false, age,
                            &(uint8_t){0});
    vx_snapshot_packet packet = {number, ENTER_TICK + 2 * number, vx_writer_bytes(&entries)};
    assert_ok(vx_actors_apply(actors, &packet, packet.tick * VX_STEP_MS, &(uint64_t){0}));
    vx_writer_free(&entries);
}

/* Where the actor is drawn when the picture shows `tick`. */
static double shown(const vx_actors *actors, uint64_t tick) {
    uint64_t now_ms = tick * VX_STEP_MS + VX_CLIENT_INTERPOLATION_MS;
    return vx_actors_describe(actors, vx_actors_find(actors, HANDLE), now_ms).feet[0];
}

TEST(actors_move_evenly_across_a_lost_snapshot_and_stop_at_the_last) {
    vx_actors actors = {0};
    assert_ok(enter(&actors, at_metres(0)));
    snapshot(&actors, 1, 2, 0, 0);
    snapshot(&actors, 3, 6, 2, 2);
    for (uint64_t ticks = 0; ticks < 10; ticks++)
        assert_float_equal(shown(&actors, ENTER_TICK + ticks), VX_MIN(ticks, 6), 1e-6);
    assert_int_equal(actors.understood, 3);
    vx_actors_free(&actors);
}

TEST(a_teleport_is_not_smoothed) {
    vx_actors actors = {0};
    assert_ok(enter(&actors, at_metres(0)));
    snapshot(&actors, 1, 1000000000, 0, 0);
    assert_true(shown(&actors, ENTER_TICK + 1) == 1e9);
    vx_actors_free(&actors);
}

TEST(a_snapshot_with_an_unknown_actor_or_baseline_is_not_acknowledged) {
    vx_actors actors = {0};
    snapshot(&actors, 1, 1, 0, 0);
    assert_int_equal(actors.understood, 0);
    assert_ok(enter(&actors, at_metres(0)));
    snapshot(&actors, 2, 2, 0, 0);
    snapshot(&actors, 4, 4, 1, 3);
    assert_int_equal(actors.understood, 2);
    snapshot(&actors, 2 + VX_MAX_BASELINE_AGE, 9, VX_MAX_BASELINE_AGE, 2);
    assert_int_equal(actors.understood, 2 + VX_MAX_BASELINE_AGE);
    assert_true(shown(&actors, 1000) == 9);
    vx_actors_free(&actors);
}

TEST(any_of_the_last_snapshots_may_be_the_baseline) {
    for (int age = 1; age <= VX_MAX_BASELINE_AGE; age++) {
        vx_actors actors = {0};
        assert_ok(enter(&actors, at_metres(0)));
        for (uint32_t number = 1; number < 100; number++)
            snapshot(&actors, number, number, 0, 0);
        snapshot(&actors, 100, 120, (uint8_t)age, 100 - age);
        assert_int_equal(actors.understood, 100);
        assert_true(shown(&actors, 1000) == 120 && shown(&actors, ENTER_TICK + 2 * 90) == 90);
        vx_actors_free(&actors);
    }
}

TEST(an_actor_inherits_no_baseline_from_the_last_one_with_its_handle) {
    vx_actors actors = {0};
    assert_ok(enter(&actors, at_metres(0)));
    snapshot(&actors, 1, 1, 0, 0);
    vx_actors_leave(&actors, HANDLE);
    assert_ok(enter(&actors, at_metres(5)));
    snapshot(&actors, 2, 2, 1, 1);
    assert_int_equal(actors.understood, 1);
    assert_true(shown(&actors, 1000) == 5);
    vx_actors_free(&actors);
}

TEST(a_handle_is_free_again_only_after_its_actor_leaves) {
    vx_actors actors = {0};
    assert_ok(enter(&actors, at_metres(0)));
    assert_fails(enter(&actors, at_metres(5)), VX_ERR_INVALID, "in use");
    vx_actors_leave(&actors, HANDLE);
    assert_ok(enter(&actors, at_metres(5)));
    assert_int_equal(actors.count, 1);
    vx_actors_free(&actors);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(actors_move_evenly_across_a_lost_snapshot_and_stop_at_the_last),
        cmocka_unit_test(a_teleport_is_not_smoothed),
        cmocka_unit_test(a_snapshot_with_an_unknown_actor_or_baseline_is_not_acknowledged),
        cmocka_unit_test(any_of_the_last_snapshots_may_be_the_baseline),
        cmocka_unit_test(an_actor_inherits_no_baseline_from_the_last_one_with_its_handle),
        cmocka_unit_test(a_handle_is_free_again_only_after_its_actor_leaves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
