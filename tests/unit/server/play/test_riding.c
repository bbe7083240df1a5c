#include "evaluator.h"

#include "world/components/body.h"

static void define_helpers(test_stage *stage) {
    RUN("var place = a => Object.values(a.position).map(n => +n.toFixed(2)),"
        "horse = at => spawn(at, {body: {width: 0.9, height: 1, weight: 300}, health: {}}),"
        "named = name => vx.level.actors().find(a => a.name == name)");
}

static vx_client *start(test_stage *stage, uint32_t delay_ms) {
    evaluator_start(stage);
    vx_client *ann = stage_player(stage, "Ann", (vx_network_conditions){.delay_ms = delay_ms});
    stage_teleport(stage, "Ann", 0.5, 0, 0.5);
    stage_run(stage, 90);
    define_helpers(stage);
    RUN("var ann = who('Ann'), h = horse([3.5, 0, 0.5])");
    return ann;
}

static void run_outside_blocks(test_stage *stage, int steps) {
    const vx_level *level = vx_game_level(stage->server->worlds->main);
    for (int step = 0; step < steps; step++) {
        stage_run(stage, 1);
        VX_EACH (actor, &level->actors)
            assert_true(vx_motion_fits(level->world, &vx_body_of(level, *actor)->physique,
                                       &(*actor)->motion));
    }
}

TEST(a_player_steers_a_mount_and_is_never_corrected) {
    for (uint32_t delay_ms = 0; delay_ms <= 200; delay_ms += 200) {
        test_stage *stage = stage_open(NULL);
        vx_client *ann = start(stage, delay_ms);
        stage_fill(stage, vx_i3(8, 0, -3), vx_i3(12, 0, 3), "base:stone");
        vx_client_steer(ann, &(vx_controls){.move = {1, 0, 0}});
        EXPECT("[ann.ride(h), ann.carrier() == h, h.riders()[0] == ann, place(ann)]",
               "true,true,true,3.5,1,0.5");
        RUN("vx.on('step', () => { const [rider] = h.riders(), wish = rider?.intent();"
            "h.steer(wish?.move ?? [0, 0, 0]); if (wish?.jump) rider.dismount(); })");
        run_outside_blocks(stage, 200);
        EXPECT_TRUE("h.position.x > 14 && ann.position.x == h.position.x && ann.position.y == 1");

        /* The client shows the player on the mount as it shows that. */
        vx_client_player player;
        vx_client_actor mount;
        assert_true(vx_client_get_player(ann, &player));
        assert_true(vx_client_next_actor(ann, &(size_t){0}, &mount));
        assert_float_equal(player.feet[0], mount.feet[0], 0.05);

        vx_client_steer(ann, &(vx_controls){.jump = true});
        UNTIL("!ann.carrier()");
        vx_client_steer(ann, &(vx_controls){.move = {0, 0, 1}});
        const uint64_t checked = vx_client_get_stats(ann).steps_checked;
        run_outside_blocks(stage, 120);
        EXPECT_TRUE("ann.position.z > 4 && !ann.component('rider')");
        assert_true(vx_client_get_stats(ann).steps_checked > checked + 50);
        assert_int_equal(vx_client_get_stats(ann).corrections, 0);
        stage_close(stage);
    }
}

TEST(rings_and_high_piles_are_refused) {
    test_stage *stage = stage_open(NULL);
    start(stage, 0);
    assert_contains(evaluate(stage, "h.ride(h)"), "would be riding itself");
    RUN("var pile = [h]; for (let i = 0; i < 8; i++) pile.push(horse([3.5, 0, 0.5]));"
        "for (let i = 8; i > 0; i--) if (!pile[i].ride(pile[i - 1])) throw Error('not seated')");
    assert_contains(evaluate(stage, "h.ride(pile[8])"), "would be riding itself");
    assert_contains(evaluate(stage, "ann.ride(pile[8])"), "at most 8 riders");
    assert_contains(evaluate(stage, "h.ride(ann)"), "at most 8 riders");
    assert_contains(evaluate(stage, "ann.ride(h, [9, 0, 0])"), "use at most 8");
    RUN("h.steer([0, 0, 1])");
    stage_run(stage, 30);
    EXPECT_TRUE("h.position.z > 2 && pile.every((a, i) => a.position.y == i &&"
                "a.position.z == h.position.z)");
    /* Nor does switching a ride off and on again make a ring. */
    RUN("pile[1].enable('rider', false); h.ride(pile[1]); pile[1].enable('rider', true)");
    stage_run(stage, 1);
    EXPECT_TRUE("!h.carrier() || !pile[1].carrier()");
    stage_close(stage);
}

TEST(riding_leads_through_no_wall) {
    test_stage *stage = stage_open(NULL);
    start(stage, 0);
    stage_fill(stage, vx_i3(2, 0, -9), vx_i3(2, 5, 9), "base:stone");
    EXPECT("[ann.ride(h), place(ann), ann.ride(horse([0.5, 0, 30]))]", "false,0.5,0,0.5,false");

    /* A seat that swings beyond the wall. */
    RUN("ann.teleport([5.5, 0, 0.5]); h.look = [0, 0, 1]");
    EXPECT("[ann.ride(h, [0, 0, 2.5]), place(ann)]", "true,3.5,0,3");
    RUN("h.look = [-1, 0, 0]");
    run_outside_blocks(stage, 3);
    EXPECT_TRUE("ann.position.x > 3 && !ann.carrier()");
    RUN("h.look = [0, 0, 1]; ann.ride(h, [0, 0, 2.5]); h.look = [-1, 0, 0];"
        "h.teleport([3.5, 0, 5.5])");
    run_outside_blocks(stage, 3);
    EXPECT_TRUE("ann.position.x > 3 && !ann.carrier()");

    /* A tunnel that only the mount fits. */
    stage_fill(stage, vx_i3(2, 0, 5), vx_i3(2, 0, 5), "base:air");
    EXPECT_TRUE("h.steer([-1, 0, 0]); ann.ride(h)");
    run_outside_blocks(stage, 60);
    EXPECT_TRUE("h.position.x < 0 && ann.position.x > 3 && !ann.carrier()");
    stage_close(stage);
}

TEST(teleports_and_deaths_end_a_ride_or_take_it_along) {
    test_stage *stage = stage_open(NULL);
    const vx_client *ann = start(stage, 0);
    RUN("ann.ride(h); h.teleport([20.5, 0, 9.5])");
    stage_run(stage, 4);
    EXPECT("[ann.carrier() == h, place(ann)]", "true,20.5,1,9.5");
    EXPECT("ann.teleport([0.5, 0, 0.5]); [ann.carrier(), h.riders().length]", ",0");
    stage_run(stage, 4);
    EXPECT("place(ann)", "0.5,0,0.5");

    RUN("h.teleport([3.5, 0, 0.5]); ann.ride(h); h.teleport([5000, 0, 0])");
    stage_run(stage, 40);
    EXPECT("[ann.carrier(), place(ann)]", ",3.5,0,0.5");
    RUN("h = horse([9.5, 0, 0.5]); ann.ride(h); h.hurt(100)");
    stage_run(stage, 40);
    EXPECT("[ann.carrier(), place(ann)]", ",9.5,0,0.5");

    RUN("h = horse([9.5, 0, 9.5]); var pet = spawn([9.5, 0, 0.5], {body: {weight: 5}});"
        "ann.setRespawn([-20.5, 0, 0.5]); ann.ride(h); pet.ride(ann); ann.hurt(100)");
    stage_run(stage, 80);
    EXPECT("[ann.carrier(), pet.carrier(), place(ann), pet.distanceTo(h) < 2]",
           ",,-20.5,0,0.5,true");
    assert_int_equal(vx_client_get_stats(ann).corrections, 0);
    stage_close(stage);
}

TEST(a_spectator_neither_rides_nor_carries_nor_is_hurt) {
    test_stage *stage = stage_open(NULL);
    start(stage, 0);
    RUN("var pet = spawn([0.5, 0, 2.5]); ann.ride(h); pet.ride(ann); vx.on('damage', e => "
        "heard.push(e))");
    EXPECT("h.riders().length + ann.riders().length", "2");
    OPERATOR("mode Ann spectator", "", "");
    stage_run(stage, 2);
    EXPECT("ann.hurt(1); [ann.carrier(), pet.carrier(), ann.ride(h), pet.ride(ann), heard.length]",
           ",,false,false,0");
    stage_close(stage);
}

TEST(a_ride_outlasts_unloading_and_a_restart_but_not_a_players_visit) {
    test_stage *stage = stage_open(NULL);
    evaluator_start(stage);
    const test_guest *guest = guest_login(stage, NULL, "Ann");
    define_helpers(stage);
    /* The two are in different chunks. */
    RUN("var ann = who('Ann'), h = horse([15.5, 0, 0.5]), r = spawn([18, 0, 0]),"
        "mount = horse([-5, 0, 0]), pet = spawn([0, 0, 5]);"
        "h.name = 'h'; r.name = 'r'; pet.name = 'pet'; mount.name = 'mount'; h.look = [1, 0, 0];"
        "r.ride(h, [0, 2, 1]); ann.teleport([0, 0, 0]); ann.ride(mount); pet.ride(ann)");
    stage_run(stage, 4);
    EXPECT_TRUE("!!(r.carrier() && ann.carrier() && pet.carrier())");
    stage_restart(stage);
    guest_login(stage, &guest->keys, "Ann");
    define_helpers(stage);
    for (int round = 0; round < 2; round++) {
        UNTIL("!!named('r')?.carrier()");
        stage_run(stage, 60);
        EXPECT("[named('r').carrier().name, place(named('r')), who('Ann').carrier()]",
               "h,16.5,2,0.5,");
        EXPECT("[named('pet').carrier(), named('pet').position.y]", ",0");
        RUN("who('Ann').teleport([900, 0, 0])");
        UNTIL("!named('r') && !named('h')");
        RUN("who('Ann').teleport([0, 0, 9])");
    }
    UNTIL("!!named('r')?.carrier()");
    stage_run(stage, 30);
    RUN("named('h').destroy()");
    UNTIL("named('r').position.y == 0 && !named('r').component('rider')");
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_player_steers_a_mount_and_is_never_corrected),
        cmocka_unit_test(rings_and_high_piles_are_refused),
        cmocka_unit_test(riding_leads_through_no_wall),
        cmocka_unit_test(teleports_and_deaths_end_a_ride_or_take_it_along),
        cmocka_unit_test(a_spectator_neither_rides_nor_carries_nor_is_hurt),
        cmocka_unit_test(a_ride_outlasts_unloading_and_a_restart_but_not_a_players_visit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
