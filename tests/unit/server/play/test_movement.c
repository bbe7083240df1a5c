#include "caller.h"

#include "core/random.h"
#include "proto/input_runs.h"
#include "proto/link.h"
#include "proto/memory_transport.h"
#include "server/game/game.h"
#include "server/parts.h"

static const vx_direction east = {{127, 0, 0}};

static double metres(const test_stage *stage, const char *name, int axis) {
    return vx_pos_metres(stage_actor(stage, name)->motion.position, axis);
}

static void send_input(test_guest *guest, uint64_t step, vx_direction move) {
    vx_write_input(guest_outbox(guest, VX_CHANNEL_STATE),
                   &(vx_input_packet){.step = step, .move = move});
}

TEST(inputs_ten_times_too_fast_give_no_speed) {
    test_stage *stage = stage_open(NULL);
    test_guest *honest = guest_login(stage, NULL, "honest"),
               *cheat = guest_login(stage, NULL, "cheat");
    stage_teleport(stage, "honest", 0.5, 0, 4.5);
    stage_teleport(stage, "cheat", 0.5, 0, -4.5);
    stage_run(stage, 30);
    uint64_t cheat_step = vx_game_tick(stage->server->worlds->main);
    for (int i = 0; i < 200; i++) {
        send_input(honest, vx_game_tick(stage->server->worlds->main) + 1, east);
        for (int extra = 0; extra < 10; extra++)
            send_input(cheat, ++cheat_step, (vx_direction){{127, 127, 127}});
        stage_run(stage, 1);
        assert_true(stage_avatar(stage, "cheat")->inputs.step <=
                    vx_game_tick(stage->server->worlds->main));
    }
    vx_vec3 gained =
        vx_v3((float)metres(stage, "cheat", 0) - 0.5f, (float)metres(stage, "cheat", 1),
              (float)metres(stage, "cheat", 2) + 4.5f);
    assert_true(metres(stage, "honest", 0) > 10);
    assert_true(vx_v3_length(gained) <= metres(stage, "honest", 0) - 0.49);
    stage_close(stage);
}

TEST(withheld_inputs_neither_hover_nor_pay_out_later) {
    test_stage *stage = stage_open(NULL);
    test_guest *guest = guest_login(stage, NULL, "cheat");
    stage_teleport(stage, "cheat", 0.5, 20, 0.5);
    uint64_t silent_from = vx_game_tick(stage->server->worlds->main);
    stage_run(stage, 5000 / VX_STEP_MS);
    assert_true(metres(stage, "cheat", 1) == 0);
    uint64_t tick = vx_game_tick(stage->server->worlds->main);
    assert_int_equal(tick - stage_avatar(stage, "cheat")->inputs.step, 250 / VX_STEP_MS);

    for (uint64_t step = silent_from; step < tick; step++) {
        send_input(guest, step, east);
        if (step % 32 == 0)
            assert_ok(vx_link_flush(guest->link));
    }
    stage_run(stage, 60);
    double moved = metres(stage, "cheat", 0) - 0.5;
    assert_true(moved > 0 && moved <= vx_player_physique().walk_speed * 0.25);
    stage_close(stage);
}

static void send_batch(test_guest *guest, uint64_t step, size_t count) {
    vx_input_packet inputs[VX_MAX_BATCHED_INPUTS];
    for (size_t i = 0; i < count; i++)
        inputs[i] = (vx_input_packet){.step = step - i, .move = east};
    vx_write_input_runs(guest_outbox(guest, VX_CHANNEL_STATE), inputs, count);
}

TEST(batches_move_a_player_exactly_as_single_inputs_do_however_they_are_timed) {
    test_stage *stage = stage_open(NULL);
    const char *names[] = {"single", "lossy", "hasty"};
    test_guest *guests[3];
    for (int i = 0; i < 3; i++)
        guests[i] = guest_login(stage, NULL, names[i]);
    for (int i = 0; i < 3; i++)
        stage_teleport(stage, names[i], 0.5, 0, 4.5 * i);
    stage_run(stage, 30);
    const uint64_t first = vx_game_tick(stage->server->worlds->main) + 1;
    for (uint64_t taken = 1; taken <= 120; taken++) {
        const uint64_t step = first + taken - 1;
        send_input(guests[0], step, east);
        if (taken % 6 == 0)
            send_batch(guests[1], step, VX_MIN(taken, 20));
        for (uint64_t ahead = 0; ahead < 200; ahead += 10)
            send_batch(guests[2], step + ahead, VX_MIN(taken + ahead, VX_MAX_BATCHED_INPUTS));
        stage_run(stage, 1);
        assert_true(metres(stage, "hasty", 0) == metres(stage, "single", 0));
        assert_true(taken % 6 || metres(stage, "lossy", 0) == metres(stage, "single", 0));
    }
    assert_true(metres(stage, "single", 0) > 5);
    stage_close(stage);
}

TEST(a_batch_that_is_too_late_still_tells_its_lead) {
    test_stage *stage = stage_open(NULL);
    test_guest *guest = guest_login(stage, NULL, "Ann");
    stage_run(stage, 60);
    const double before = metres(stage, "Ann", 0);
    send_batch(guest, vx_game_tick(stage->server->worlds->main) - 29, 8);
    stage_run(stage, 30);
    assert_int_equal(guest->latest[VX_PACKET_SELF].self.lead, -30);
    assert_true(metres(stage, "Ann", 0) == before);
    stage_close(stage);
}

TEST(a_malformed_batch_ends_the_connection) {
    test_stage *stage = stage_open(NULL);
    test_guest *guest = guest_login(stage, NULL, "Ann");
    vx_write_inputs(guest_outbox(guest, VX_CHANNEL_STATE),
                    &(vx_inputs_packet){vx_game_tick(stage->server->worlds->main) + 1,
                                        {(const uint8_t[]){VX_RUN_MOVE, 127}, 2}});
    guest_expect_goodbye(stage, guest, "protocol", "packet inputs");
    stage_close(stage);
}

/* Two watchers, so that one is sent to in the walker's steps and one between them. */
TEST(a_walker_is_confirmed_within_three_steps_and_others_see_an_even_pace) {
    test_stage *stage = stage_open(NULL);
    vx_client *walker = stage_player(stage, "Ann", (vx_network_conditions){0});
    const vx_client *watchers[] = {stage_player(stage, "Bob", (vx_network_conditions){0}),
                                   stage_player(stage, "Cy", (vx_network_conditions){0})};
    stage_teleport(stage, "Ann", -12.5, 0, 8.5);
    stage_run(stage, 300);
    vx_client_steer(walker, &(vx_controls){.move = {1, 0, 0}});
    const double stride = vx_player_physique().walk_speed * VX_STEP_MS / 1000.0;
    double shown[2] = {0};
    for (int step = 0; step < 200; step++) {
        stage_run(stage, 1);
        vx_client_player player;
        assert_true(vx_client_get_player(walker, &player));
        assert_in_range(player.step - player.confirmed_step, 1, 2);
        for (int i = 0; i < 2; i++) {
            vx_client_actor actor = {0};
            for (size_t cursor = 0; actor.id != player.actor;)
                assert_true(vx_client_next_actor(watchers[i], &cursor, &actor));
            if (step > 40)
                assert_float_equal(actor.feet[0] - shown[i], stride, stride / 10);
            shown[i] = actor.feet[0];
        }
    }
    stage_close(stage);
}

static vx_client_stats wander(const char *terrain, vx_network_conditions conditions) {
    test_stage *stage = stage_open(terrain);
    vx_client *client = stage_player(stage, "Ann", conditions);
    vx_random random = {7};
    for (int leg = 0; leg < 20; leg++) {
        vx_controls controls = {.jump = leg % 3 == 0};
        for (int axis = 0; axis < 3; axis++)
            controls.move[axis] = vx_random_between(&random, -1, 1);
        vx_client_steer(client, &controls);
        stage_run(stage, 100);
    }
    vx_client_stats stats = vx_client_get_stats(client);
    assert_true(stats.distance_moved > 50 && stats.steps_checked > 700);
    stage_close(stage);
    return stats;
}

TEST(prediction_is_exact_on_a_planetoid) {
    assert_int_equal(
        wander("world.terrain=base:planetoids", (vx_network_conditions){0}).corrections, 0);
}

TEST(prediction_is_exact_through_delay_and_loss) {
    vx_network_conditions poor = {
        .delay_ms = 100, .jitter_ms = 20, .loss = 0.05f, .duplicates = 0.05f};
    assert_int_equal(wander("world.terrain=base:planetoids", poor).corrections, 0);
}

TEST(prediction_follows_changed_blocks_and_fields) {
    test_stage *stage = stage_open(NULL);
    vx_client *client = stage_player(stage, "Ann", (vx_network_conditions){0});
    vx_client_steer(client, &(vx_controls){.move = {1, 0, 0}, .jump = true});
    stage_fill(stage, vx_i3(12, 0, -3), vx_i3(12, 5, 3), "stone");
    stage_fill(stage, vx_i3(11, 6, 1), vx_i3(11, 6, 1), "lodestone");
    stage_run(stage, 30);
    uint64_t while_in_flight = vx_client_get_stats(client).corrections;
    stage_run(stage, 300);
    assert_true(metres(stage, "Ann", 0) > 9 && metres(stage, "Ann", 0) < 12);
    assert_int_equal(vx_client_get_stats(client).corrections, while_in_flight);
    stage_close(stage);
}

TEST(a_slow_client_teleported_far_never_sinks_into_the_ground) {
    test_stage *stage = stage_open(NULL);
    vx_client *client =
        stage_player(stage, "Ann", (vx_network_conditions){.bytes_per_second = 20000});
    vx_client_steer(client, &(vx_controls){.move = {0, -1, 1}});
    stage_teleport(stage, "Ann", -900000000.5, 2, 900000000.5);
    for (int i = 0; i < 400; i++) {
        stage_run(stage, 1);
        vx_client_player seen;
        assert_true(vx_client_get_player(client, &seen));
        assert_true(metres(stage, "Ann", 1) >= 0 && seen.feet[1] >= 0);
    }
    assert_true(stage_actor(stage, "Ann")->motion.grounded && metres(stage, "Ann", 2) > 900000010);
    stage_close(stage);
}

TEST(no_timing_of_inputs_passes_a_wall) {
    test_stage *stage = stage_open(NULL);
    test_guest *guest = guest_login(stage, NULL, "cheat");
    stage_fill(stage, vx_i3(2, 0, -3), vx_i3(2, 12, 3), "glass");
    const int silences[] = {0, 10, 5000 / VX_STEP_MS};
    for (size_t i = 0; i < VX_COUNT(silences); i++) {
        stage_teleport(stage, "cheat", 1.5, 6, 0.5);
        uint64_t step = vx_game_tick(stage->server->worlds->main);
        stage_run(stage, silences[i]);
        for (int turn = 0; turn < 120; turn++) {
            for (int extra = 0; extra < 10; extra++)
                vx_write_input(guest_outbox(guest, VX_CHANNEL_STATE),
                               &(vx_input_packet){++step, east, .buttons = UINT8_MAX});
            stage_run(stage, 1);
            assert_true(metres(stage, "cheat", 0) < 2);
        }
        assert_true(metres(stage, "cheat", 0) > 1.6);
    }
    stage_close(stage);
}

TEST(a_player_who_leaves_during_a_teleport_returns_to_solid_ground) {
    test_stage *stage = stage_open("server.view_distance=2");
    stage_run_script(stage,
                     "vx.registerCommand('go', {run: (p, to) => p.teleport(to.map(Number))});");
    vx_pool *idle;
    assert_ok(vx_pool_create(0, &idle));
    test_guest *guest = guest_login(stage, NULL, "Ann");
    for (int trip = 1; trip <= 9; trip++) {
        const int height = (int[]){3, -3, -200}[trip % 3];
        /* While the server polls another pool, no chunk is generated. */
        stage->server->pool = stage->server->worlds->main->pool = idle;
        char *line = vx_format("go %d000000.5 %d 0.5", trip, height);
        AS(guest, line, "", "");
        free(line);
        for (int step = 0; step < 40; step++) {
            send_input(guest, vx_game_tick(stage->server->worlds->main) + 1, east);
            stage_run(stage, 1);
            assert_true(metres(stage, "Ann", 1) == height);
        }
        stage->server->pool = stage->server->worlds->main->pool = stage->pool;
        stage_run(stage, (int[]){0, 2, 100}[(trip - 1) / 3]);
        vx_transport_drop(guest->transport, guest->peer, VX_CLOSE_LOST);
        guest->mute = true;
        stage_until(stage, !stage_avatar(stage, "Ann"));
        guest = guest_login(stage, &guest->keys, "Ann");
        assert_true(metres(stage, "Ann", 1) >= 0);
        stage_until(stage, stage_actor(stage, "Ann")->motion.grounded);
        assert_true(metres(stage, "Ann", 1) == 0);
    }
    vx_pool_destroy(idle);
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inputs_ten_times_too_fast_give_no_speed),
        cmocka_unit_test(withheld_inputs_neither_hover_nor_pay_out_later),
        cmocka_unit_test(batches_move_a_player_exactly_as_single_inputs_do_however_they_are_timed),
        cmocka_unit_test(a_batch_that_is_too_late_still_tells_its_lead),
        cmocka_unit_test(a_malformed_batch_ends_the_connection),
        cmocka_unit_test(a_walker_is_confirmed_within_three_steps_and_others_see_an_even_pace),
        cmocka_unit_test(prediction_is_exact_on_a_planetoid),
        cmocka_unit_test(prediction_is_exact_through_delay_and_loss),
        cmocka_unit_test(prediction_follows_changed_blocks_and_fields),
        cmocka_unit_test(a_slow_client_teleported_far_never_sinks_into_the_ground),
        cmocka_unit_test(no_timing_of_inputs_passes_a_wall),
        cmocka_unit_test(a_player_who_leaves_during_a_teleport_returns_to_solid_ground),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
