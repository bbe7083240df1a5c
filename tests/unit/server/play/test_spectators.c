#include "digger.h"

#include "server/game/drops.h"
#include "server/game/modes.h"
#include "world/components/controller.h"
#include "world/components/damage.h"
#include "world/components/health.h"

static void set_mode(test_stage *stage, const char *name, vx_mode mode) {
    vx_avatar_set_mode(stage->server->worlds->main, stage_avatar(stage, name), mode);
}

static bool sees(const vx_client *client, const char *name) {
    vx_client_actor actor;
    for (size_t cursor = 0; vx_client_next_actor(client, &cursor, &actor);)
        if (strcmp(actor.name, name) == 0)
            return true;
    return false;
}

static bool flies(const vx_client *client) {
    vx_client_player player;
    return vx_client_get_player(client, &player) && player.flying;
}

TEST(a_spectator_vanishes_flies_and_comes_back) {
    test_stage *stage = digger_stage("", NULL);
    vx_client *ann = digger_join(stage, "Ann", 0.5, 0.5),
              *bob = digger_join(stage, "Bob", 3.5, 0.5);
    for (int round = 0; round < 3; round++) {
        stage_until(stage, sees(bob, "Ann") && !flies(ann));
        stage_run(stage, round);
        set_mode(stage, "Ann", VX_SPECTATOR);
        stage_until(stage, !sees(bob, "Ann") && flies(ann));
        stage_run(stage, 50);
        assert_true(!sees(bob, "Ann") && sees(ann, "Bob"));
        set_mode(stage, "Ann", VX_SURVIVAL);
    }
    stage_until(stage, sees(bob, "Ann"));
    set_mode(stage, "Ann", VX_SPECTATOR); /* there and back within a step */
    set_mode(stage, "Ann", VX_SURVIVAL);
    stage_run(stage, 60);
    assert_true(sees(bob, "Ann") && !flies(ann));
    stage_close(stage);
}

TEST(one_who_joins_as_a_spectator_is_never_seen_or_heard) {
    test_stage *stage = stage_open(NULL);
    test_guest *bob = guest_login(stage, NULL, "Bob");
    assert_ok(vx_config_set(stage->config, "players.mode", "spectator"));
    vx_client *ann = digger_join(stage, "Ann", 3.5, 0.5);
    assert_true(flies(ann));
    assert_non_null(vx_client_property(ann, stage_actor(stage, "Ann")->id, "base:health.health"));
    vx_client_steer(ann, &(vx_controls){.move = {0, -0.5f, 0.2f}});
    stage_run(stage, 100);
    assert_int_equal(bob->counts[VX_PACKET_ACTOR_ENTER] + bob->counts[VX_PACKET_MINOR_SOUND], 0);
    stage_close(stage);
}

TEST(a_spectator_touches_nothing_and_nothing_touches_them) {
    test_stage *stage =
        digger_stage("let entries = 0; vx.on('overlap', e => entries += +e.entered);"
                     "vx.on('chat', () => console.log('entries', entries, 'ray',"
                     "  vx.world.ray([0.5, 1, -3], [0, 0, 1], 6, {actors: true})?.actor));",
                     NULL);
    vx_client *ann = digger_join(stage, "Ann", 0.5, 0.5),
              *bob = digger_join(stage, "Bob", 3.5, 0.5);
    vx_level *level = vx_game_level(stage->server->worlds->main);
    vx_actor *ghost = stage_actor(stage, "Ann");
    digger_put(stage, "Ann", 0, "sand", 5);
    digger_put(stage, "Bob", 0, "sand", 5);
    set_mode(stage, "Ann", VX_SPECTATOR);
    uint32_t requests[7];
    const int32_t beside[] = {1, 0, 2}, inside[] = {0, 0, 0};
    assert_int_equal(vx_client_place(ann, beside, "sand", 0, &requests[0]), 0);
    assert_int_equal(vx_client_remove(ann, (int32_t[]){1, -1, 2}, &requests[1]), 0);
    assert_int_equal(vx_client_hit(ann, stage_actor(stage, "Bob")->id, &requests[2]), 0);
    assert_int_equal(vx_client_use(ann, stage_actor(stage, "Bob")->id, &requests[3]), 0);
    assert_int_equal(vx_client_use_item(ann, NULL, 0, &requests[4]), 0);
    assert_int_equal(vx_client_drop_item(ann, 0, 1, &requests[5]), 0);
    for (size_t i = 0; i < 6; i++)
        assert_contains(digger_verdict(stage, ann, requests[i]), "spectator");
    assert_int_equal(vx_client_hit(bob, ghost->id, &requests[6]), 0);
    assert_contains(digger_verdict(stage, bob, requests[6]), "not within reach");
    assert_ok(vx_damage_deal(level, (vx_blow){ghost, .cause = "script", .damage = 5}));
    assert_true(vx_health_of(level, ghost)->health == 20);

    const vx_stack gem = digger_stack(stage, "demo:gem", 1);
    vx_drop_stack(stage->server->worlds->main, ghost->motion.position, vx_v3(0, 0, 0), &gem);
    OPERATOR("spawn trigger 0.5 1 0.5", "", "");
    stage_run(stage, 30);
    assert_int_equal(digger_items_lying(stage), 1);
    assert_int_equal(vx_client_say(bob, "count"), 0);
    stage_expect_log(stage, "entries 0 ray undefined");

    const vx_pos before = ghost->motion.position;
    stage_teleport(stage, "Bob", 0.6, 0, 0.5);
    stage_run(stage, 20);
    assert_true(vx_pos_equal(ghost->motion.position, before));
    stage_teleport(stage, "Bob", 3.5, 0, 0.5);
    assert_int_equal(vx_client_place(bob, inside, "sand", 0, &requests[6]), 0);
    assert_string_equal(digger_verdict(stage, bob, requests[6]), "accepted");
    stage_close(stage);
}

TEST(creatures_forget_a_spectator_and_none_are_spawned_for_one) {
    test_stage *stage = digger_stage("", NULL);
    digger_join(stage, "Ann", 0.5, 0.5);
    OPERATOR("spawn walker 8.5 0 0.5", "", "");
    const vx_level *level = vx_game_level(stage->server->worlds->main);
    const vx_controller *walker = vx_component_data(&level->stores[VX_CONTROLLER], 1);
    stage_until(stage, walker->target);
    set_mode(stage, "Ann", VX_SPECTATOR);
    assert_ok(vx_config_set(stage->config, "spawner.enabled", "true"));
    stage_run(stage, 10);
    for (int i = 0; i < 600; i++) {
        assert_int_equal(walker->target, 0);
        stage_run(stage, 1);
    }
    assert_int_equal(level->actors.count, 2);
    set_mode(stage, "Ann", VX_SURVIVAL);
    stage_until(stage, level->actors.count > 2);
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spectator_vanishes_flies_and_comes_back),
        cmocka_unit_test(one_who_joins_as_a_spectator_is_never_seen_or_heard),
        cmocka_unit_test(a_spectator_touches_nothing_and_nothing_touches_them),
        cmocka_unit_test(creatures_forget_a_spectator_and_none_are_spawned_for_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
