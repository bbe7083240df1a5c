#include "caller.h"

#include "core/random.h"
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
    uint64_t cheat_step = vx_game_tick(stage->server->game);
    for (int i = 0; i < 200; i++) {
        send_input(honest, vx_game_tick(stage->server->game) + 1, east);
        for (int extra = 0; extra < 10; extra++)
            send_input(cheat, ++cheat_step, (vx_direction){{127, 127, 127}});
        stage_run(stage, 1);
        assert_true(stage_avatar(stage, "cheat")->inputs.step <= vx_game_tick(stage->server->game));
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
    uint64_t silent_from = vx_game_tick(stage->server->game);
    stage_run(stage, 5000 / VX_STEP_MS);
    assert_true(metres(stage, "cheat", 1) == 0);
    uint64_t tick = vx_game_tick(stage->server->game);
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
        uint64_t step = vx_game_tick(stage->server->game);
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
        stage->server->pool = stage->server->game->pool = idle;
        char *line = vx_format("go %d000000.5 %d 0.5", trip, height);
        AS(guest, line, "", "");
        free(line);
        for (int step = 0; step < 40; step++) {
            send_input(guest, vx_game_tick(stage->server->game) + 1, east);
            stage_run(stage, 1);
            assert_true(metres(stage, "Ann", 1) == height);
        }
        stage->server->pool = stage->server->game->pool = stage->pool;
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
        cmocka_unit_test(prediction_is_exact_on_a_planetoid),
        cmocka_unit_test(prediction_is_exact_through_delay_and_loss),
        cmocka_unit_test(prediction_follows_changed_blocks_and_fields),
        cmocka_unit_test(a_slow_client_teleported_far_never_sinks_into_the_ground),
        cmocka_unit_test(no_timing_of_inputs_passes_a_wall),
        cmocka_unit_test(a_player_who_leaves_during_a_teleport_returns_to_solid_ground),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
