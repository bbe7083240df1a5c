/* Knock-back, flying, the field's strength, and the place of a respawn. */
#include "evaluator.h"

static const uint32_t DELAYS_MS[] = {0, 100, 200}; /* each way */

static double metres(const test_stage *stage, int axis) {
    return vx_pos_metres(stage_actor(stage, "Ann")->motion.position, axis);
}

static vx_client *start(test_stage *stage, uint32_t delay_ms) {
    evaluator_start(stage);
    vx_client *ann =
        stage_player(stage, "Ann", (vx_network_conditions){delay_ms, .jitter_ms = delay_ms / 20});
    stage_run(stage, 120);
    RUN("var ann = who('Ann')");
    return ann;
}

static void expect_no_correction(const vx_client *client) {
    assert_true(vx_client_get_stats(client).steps_checked > 300);
    assert_int_equal(vx_client_get_stats(client).corrections, 0);
}

static double highest_in(test_stage *stage, int steps) {
    double highest = -INFINITY;
    for (int step = 0; step < steps; step++) {
        stage_run(stage, 1);
        highest = VX_MAX(highest, metres(stage, 1));
    }
    return highest;
}

TEST(a_knock_back_comes_once_after_a_round_trip_and_is_predicted) {
    for (size_t i = 0; i < VX_COUNT(DELAYS_MS); i++) {
        test_stage *stage = stage_open(NULL);
        const vx_client *ann = start(stage, DELAYS_MS[i]);
        for (int round = 0; round < 4; round++) {
            const double from = metres(stage, 0);
            RUN("ann.knockBack([4, 5, 0]); ann.knockBack([0, 3, 0])");
            uint32_t waited_ms = 0;
            for (; metres(stage, 1) == 0 && waited_ms < 1000; waited_ms += VX_STEP_MS)
                stage_run(stage, 1);
            assert_in_range(waited_ms, 2 * DELAYS_MS[i], 2 * DELAYS_MS[i] + 112);
            assert_float_equal(highest_in(stage, 70 + round), 1.54, 0.02);
            assert_float_equal(metres(stage, 0) - from, 3.25, 0.1);
        }
        expect_no_correction(ann);
        stage_close(stage);
    }
}

TEST(a_storm_of_changes_needs_no_correction) {
    for (size_t i = 0; i < VX_COUNT(DELAYS_MS); i++) {
        test_stage *stage = stage_open(NULL);
        vx_client *ann = start(stage, DELAYS_MS[i]);
        vx_client_steer(ann, &(vx_controls){.move = {0.6f, -0.2f, 0.3f}, .jump = true});
        RUN("var r = Math.random, off = vx.on('step', () => {"
            "if (r() < 0.2) ann.knockBack([r() * 6 - 3, r() * 3, r() * 6 - 3]);"
            "if (r() < 0.04) ann.setFlying(!ann.flying());"
            "if (r() < 0.1) ann.setFieldStrength(r() < 0.2 ? 0 : r() * 3);"
            "if (r() < 0.05) ann.speed = r() * 6; })");
        stage_run(stage, 400);
        RUN("off()");
        stage_run(stage, 60);
        assert_true(vx_client_get_stats(ann).distance_moved > 10);
        expect_no_correction(ann);
        stage_close(stage);
    }
}

TEST(flying_and_a_weaker_field_do_what_they_say) {
    test_stage *stage = stage_open(NULL);
    vx_client *ann = start(stage, 100);
    EXPECT("ann.setFieldStrength(0.5); [ann.fieldStrength(), ann.flying()]", "0.5,false");
    stage_run(stage, 40);
    vx_client_steer(ann, &(vx_controls){.jump = true});
    vx_client_steer(ann, &(vx_controls){0});
    assert_float_equal(highest_in(stage, 140), 2.57, 0.02);

    EXPECT("ann.setFlying(true); [ann.flying(), ann.speed]", "true,12");
    vx_client_steer(ann, &(vx_controls){.move = {0, 1, 0}});
    stage_until(stage, metres(stage, 1) > 4);
    vx_client_steer(ann, &(vx_controls){0});
    stage_run(stage, 60);
    const double height = metres(stage, 1);
    stage_run(stage, 30);
    assert_true(metres(stage, 1) == height);
    vx_client_player player;
    assert_true(vx_client_get_player(ann, &player) && player.flying);
    RUN("ann.setFlying(false)");
    stage_until(stage, metres(stage, 1) == 0);
    expect_no_correction(ann);

    EXPECT("ann.setFieldStrength(11)", "the factor is 11; use 0 to 10");
    assert_contains(evaluate(stage, "ann.knockBack([61, 0, 0])"), "over 60 m/s");
    assert_contains(evaluate(stage, "ann.knockBack([NaN, 0, 0])"), "finite");
    assert_contains(evaluate(stage, "ann.setFlying(1)"), "flying must be");
    stage_close(stage);
}

TEST(a_teleport_cancels_the_knock_backs_before_it) {
    test_stage *stage = stage_open(NULL);
    const vx_client *ann = start(stage, 100);
    RUN("ann.knockBack([9, 9, 0]); ann.teleport([3.5, 0, 3.5])");
    assert_true(highest_in(stage, 100) == 0);
    RUN("ann.knockBack([9, 9, 0]); ann.teleport([3.5, 0, 3.5]); ann.knockBack([0, 8, 0])");
    assert_true(highest_in(stage, 120) > 1 && metres(stage, 0) == 3.5);
    expect_no_correction(ann);
    stage_close(stage);
}

TEST(a_client_without_the_feature_is_moved_all_the_same_and_told_nothing_new) {
    test_stage *stage = stage_open(NULL);
    evaluator_start(stage);
    RUN("vx.on('join', e => e.player.setFlying(true))");
    const test_guest *guest = guest_login(stage, NULL, "Ann");
    stage_run(stage, 4);
    const vx_physique_packet *physique = &guest->latest[VX_PACKET_PHYSIQUE].physique;
    assert_true(physique->floats);
    assert_int_equal(physique->after_step, guest->latest[VX_PACKET_JOIN].join.tick);
    RUN("var ann = who('Ann'); ann.setFlying(false); ann.setFieldStrength(0.5);"
        "ann.knockBack([0, 8, 0])");
    stage_until(stage, guest->latest[VX_PACKET_SELF].self.offset.y > 3 * VX_UNITS_PER_BLOCK);
    assert_int_equal(guest->counts[VX_PACKET_INFLUENCE], 0);
    stage_close(stage);
}

static void die(test_stage *stage) {
    RUN("var back = false, off = vx.on('respawn', () => back = true); who('Ann').hurt(100)");
    UNTIL("back");
    RUN("off(); var at = who('Ann').position");
}

TEST(a_player_returns_to_their_own_place_or_the_nearest_safe_one) {
    test_stage *stage = stage_open(NULL);
    evaluator_start(stage);
    const test_guest *guest = guest_login(stage, NULL, "Ann");
    EXPECT("who('Ann').respawnPlace()", "undefined");
    RUN("who('Ann').setRespawn([300.5, 0, 0.5])");
    stage_restart(stage);
    guest_login(stage, &guest->keys, "Ann");
    EXPECT("Object.values(who('Ann').respawnPlace())", "300.5,0,0.5");
    die(stage);
    EXPECT("Object.values(at)", "300.5,0,0.5");

    /* A pillar on it, in a room with a roof. */
    stage_fill(stage, vx_i3(296, 2, -4), vx_i3(304, 2, 4), "base:stone");
    stage_fill(stage, vx_i3(300, 0, 0), vx_i3(300, 1, 0), "base:stone");
    die(stage);
    EXPECT("[at.y, Math.hypot(at.x - 300.5, at.z - 0.5)]", "0,1");

    stage_fill(stage, vx_i3(296, 0, -4), vx_i3(304, 9, 4), "base:stone");
    die(stage);
    EXPECT("Object.values(at)", "300.5,10,0.5");

    RUN("who('Ann').setRespawn([300.5, -45, 0.5])");
    RUN("var built = false; vx.world.fill([296, -48, -4], [304, 9, 4], 'base:stone')"
        ".then(() => built = true)");
    UNTIL("built");
    die(stage);
    EXPECT_TRUE("Math.abs(at.x) < 20 && at.y == 0 && who('Ann').respawnPlace().y == -45");

    EXPECT("who('Ann').setRespawn(undefined); who('Ann').respawnPlace()", "undefined");
    assert_contains(evaluate(stage, "who('Ann').setRespawn([2e9, 0, 0])"), "the place");
    stage_close(stage);
}

TEST(a_declared_property_may_hide_a_later_member_but_no_first_one) {
    test_stage *stage = stage_open(NULL);
    stage_run_script(stage,
                     "class A extends vx.Actor { static properties = {carrier: 7}; }"
                     "class B extends vx.Actor { static properties = {hurt: 7}; }"
                     "vx.registerClass('a', A);"
                     "try { vx.registerClass('b', B); } catch (e) { console.log(e.message); }"
                     "vx.on('start', () => console.log('=', vx.level.spawn('a', [0, 0, 0],"
                     "{persistent: false}).carrier));");
    stage_expect_log(stage, "has a member of that name");
    stage_expect_log(stage, "= 7");
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_knock_back_comes_once_after_a_round_trip_and_is_predicted),
        cmocka_unit_test(a_storm_of_changes_needs_no_correction),
        cmocka_unit_test(flying_and_a_weaker_field_do_what_they_say),
        cmocka_unit_test(a_teleport_cancels_the_knock_backs_before_it),
        cmocka_unit_test(a_client_without_the_feature_is_moved_all_the_same_and_told_nothing_new),
        cmocka_unit_test(a_player_returns_to_their_own_place_or_the_nearest_safe_one),
        cmocka_unit_test(a_declared_property_may_hide_a_later_member_but_no_first_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
