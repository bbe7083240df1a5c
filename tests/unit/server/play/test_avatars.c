#include "stage.h"

#include "proto/memory_transport.h"
#include "server/game/game.h"
#include "server/parts.h"
#include "world/components/body.h"
#include "world/components/controller.h"
#include "world/components/health.h"

static vx_client_player seen_by(const vx_client *client) {
    vx_client_player seen;
    assert_true(vx_client_get_player(client, &seen));
    return seen;
}

static double east_of(const test_stage *stage, const char *name) {
    return vx_pos_metres(stage_actor(stage, name)->motion.position, 0);
}

static void halt_a_runner(bool by_stopping, vx_network_conditions conditions) {
    test_stage *stage = stage_open(NULL);
    vx_engine *engine = stage->server->worlds->main->engine;
    vx_client *client = stage_player(stage, "Ann", conditions);
    vx_client_steer(client, &(vx_controls){.move = {1, 0, 0}, .jump = true});
    stage_run(stage, 70);
    if (by_stopping)
        vx_engine_stop(engine);
    else
        assert_ok(vx_engine_pause(engine, true));
    double halted_at = east_of(stage, "Ann");
    stage_run(stage, 30);
    vx_client_stats before = vx_client_get_stats(client);
    for (int i = 0; i < 100; i++) {
        stage_run(stage, 1);
        assert_true(seen_by(client).feet[0] == halted_at && east_of(stage, "Ann") == halted_at);
    }
    assert_true(vx_client_get_stats(client).steps_blind > before.steps_blind + 90);
    assert_int_equal(vx_client_get_stats(client).corrections, 0);

    vx_engine_start(engine);
    assert_ok(vx_engine_pause(engine, false));
    stage_run(stage, 100);
    assert_true(east_of(stage, "Ann") > halted_at + 3);
    assert_true(vx_client_get_stats(client).steps_checked > before.steps_checked + 20);
    assert_int_equal(vx_client_get_stats(client).corrections, 0);
    stage_close(stage);
}

TEST(a_player_can_enter_a_paused_game) {
    test_stage *stage = stage_open(NULL);
    assert_ok(vx_engine_pause(stage->server->worlds->main->engine, true));
    vx_client *client = stage_player(stage, "Ann", (vx_network_conditions){0});
    assert_int_equal(vx_client_phase_of(client), VX_CLIENT_PLAYING);
    stage_close(stage);
}

TEST(a_client_does_not_predict_while_the_game_is_paused) {
    halt_a_runner(false, (vx_network_conditions){0});
    halt_a_runner(false, (vx_network_conditions){.delay_ms = 80});
}

TEST(a_client_does_not_predict_while_the_game_is_stopped) {
    halt_a_runner(true, (vx_network_conditions){.delay_ms = 80});
}

TEST(a_player_keeps_body_and_controller_whoever_asks) {
    test_stage *stage = stage_open(NULL);
    vx_level *level = vx_game_level(stage->server->worlds->main);
    test_guest *guest = guest_login(stage, NULL, "Ann");
    const vx_component_kind kinds[] = {VX_BODY, VX_CONTROLLER};
    for (size_t i = 0; i < VX_COUNT(kinds); i++) {
        vx_component_enable(level, stage_actor(stage, "Ann"), kinds[i], false);
        vx_component_detach(level, stage_actor(stage, "Ann"), kinds[i]);
        stage_run(stage, 10);
    }
    vx_keypair keys = guest->keys;
    stage_restart(stage);
    guest_login(stage, &keys, "Ann");
    stage_teleport(stage, "Ann", 0.5, 2, 0.5);
    stage_until(stage, stage_actor(stage, "Ann")->motion.grounded);
    stage_close(stage);
}

TEST(a_player_whose_actor_is_destroyed_is_told_and_can_return) {
    test_stage *stage = stage_open(NULL);
    test_guest *guest = guest_login(stage, NULL, "Ann");
    guest_login(stage, NULL, "Bob");
    vx_actor_id id = stage_actor(stage, "Ann")->id;
    vx_level_destroy_actor(vx_game_level(stage->server->worlds->main), stage_actor(stage, "Ann"));
    guest_expect_goodbye(stage, guest, "removed", "destroyed");
    guest_login(stage, &guest->keys, "Ann");
    assert_int_equal(stage_actor(stage, "Ann")->id, id);
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_player_can_enter_a_paused_game),
        cmocka_unit_test(a_client_does_not_predict_while_the_game_is_paused),
        cmocka_unit_test(a_client_does_not_predict_while_the_game_is_stopped),
        cmocka_unit_test(a_player_keeps_body_and_controller_whoever_asks),
        cmocka_unit_test(a_player_whose_actor_is_destroyed_is_told_and_can_return),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
