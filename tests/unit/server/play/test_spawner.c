#include "server/game/game.h"
#include "server/game/spawning.h"
#include "server/parts.h"
#include "stage.h"
#include "world/components/body.h"
#include "world/light/light.h"

static vx_err load_rules(test_stage *stage, const char *text) {
    vx_server *server = stage->server;
    const char *folder = test_scratch_dir();
    test_write_file(folder, "spawns.json", text);
    assert_ok(vx_vfs_mount(stage->vfs, folder, "game/wild"));
    vx_err err = vx_spawn_rules_load(&server->worlds->main->common->spawn_rules, stage->vfs, "wild",
                                     server->worlds->main->engine->factory,
                                     server->worlds->main->generator, NULL);
    vx_vfs_unmount(stage->vfs, "game/wild");
    return err;
}

static void use_rules(test_stage *stage, const char *list) {
    char *text = vx_format("{\"spawns\": [%s]}", list);
    vx_spawn_rules_free(&stage->server->worlds->main->common->spawn_rules);
    assert_ok(load_rules(stage, text));
    free(text);
}

static void join(test_stage *stage, const char *name) {
    guest_login(stage, NULL, name);
    stage_until(stage, stage_avatar(stage, name));
}

static size_t population(const test_stage *stage) {
    return stage->server->worlds->main->spawner.creatures.count;
}

/* Runs the spawner alone, so that the creatures stay where they appeared. */
static void run_spawner(test_stage *stage, int steps) {
    assert_ok(vx_config_set(stage->config, "spawner.enabled", "true"));
    for (int i = 0; i < steps; i++) {
        vx_game_level(stage->server->worlds->main)->tick++;
        vx_spawning_step(stage->server->worlds->main);
    }
    assert_ok(vx_config_set(stage->config, "spawner.enabled", "false"));
}

static test_stage *open_with_player(const char *setting) {
    test_stage *stage = stage_open("server.view_distance=4", setting);
    join(stage, "ada");
    stage_run(stage, 2);
    stage_until(stage, vx_loader_stats_of(stage->server->worlds->main->loader).waiting == 0);
    return stage;
}

static void assert_well_placed(const test_stage *stage, const vx_actor *creature) {
    const vx_level *level = vx_game_level(stage->server->worlds->main);
    float distance = vx_v3_length(
        vx_pos_delta(stage_actor(stage, "ada")->motion.position, creature->motion.position));
    assert_true(distance >= VX_SPAWN_CLEARANCE && distance <= VX_SPAWN_REACH);
    assert_true(
        vx_motion_fits(level->world, &vx_body_of(level, creature)->physique, &creature->motion));
    assert_false(creature->persistent);
}

TEST(the_base_rules_fill_both_terrains_with_both_kinds_up_to_the_cap) {
    const char *terrains[] = {"world.terrain=base:flat", "world.terrain=base:planetoids"};
    for (size_t i = 0; i < VX_COUNT(terrains); i++) {
        test_stage *stage = open_with_player(terrains[i]);
        run_spawner(stage, 4000);
        assert_int_equal(population(stage), 12);
        size_t walkers = 0;
        VX_EACH (creature, &stage->server->worlds->main->spawner.creatures) {
            bool walks = strcmp(creature->actor->type->id.text, "base:walker") == 0;
            assert_well_placed(stage, creature->actor);
            assert_int_equal(creature->actor->motion.grounded, walks);
            walkers += walks;
        }
        assert_in_range(walkers, 1, 11);
        stage_close(stage);
    }
}

TEST(creatures_appear_only_in_their_biome_and_light) {
    test_stage *stage = open_with_player("spawner.max_per_player=30");
    use_rules(stage, "{\"class\": \"base:walker\", \"biomes\": [\"base:desert\"]},"
                     "{\"class\": \"base:walker\", \"light\": 0}");
    run_spawner(stage, 800);
    assert_int_equal(population(stage), 0);
    use_rules(stage, "{\"class\": \"base:walker\", \"biomes\": [\"base:meadow\"],"
                     " \"light\": [9, 11], \"group\": [2, 4]}");
    run_spawner(stage, 4000);
    assert_int_equal(population(stage), 30);
    VX_EACH (creature, &stage->server->worlds->main->spawner.creatures)
        assert_in_range(vx_light_at(stage->server->worlds->main->world,
                                    vx_pos_block(creature->actor->motion.position)),
                        9, 11);
    stage_close(stage);
}

TEST(weights_share_out_the_tries_and_groups_come_together) {
    test_stage *stage = open_with_player("spawner.max_per_player=100");
    use_rules(stage, "{\"class\": \"base:walker\", \"weight\": 1},"
                     "{\"class\": \"base:floater\", \"weight\": 10000, \"group\": 4}");
    while (population(stage) == 0)
        run_spawner(stage, 1);
    assert_in_range(population(stage), 2, 4);
    run_spawner(stage, 200);
    VX_EACH (creature, &stage->server->worlds->main->spawner.creatures)
        assert_string_equal(creature->actor->type->id.text, "base:floater");
    stage_close(stage);
}

TEST(a_rule_with_its_own_cap_is_not_crowded_out) {
    test_stage *stage = open_with_player("spawner.max_per_player=5");
    use_rules(stage, "{\"class\": \"base:walker\"}");
    run_spawner(stage, 800);
    assert_int_equal(population(stage), 5);
    use_rules(stage, "{\"class\": \"base:walker\"},"
                     "{\"class\": \"base:critter\", \"most\": 3, \"group\": 2}");
    run_spawner(stage, 800);
    assert_int_equal(population(stage), 8);
    for (size_t i = 5; i < 8; i++)
        assert_string_equal(
            stage->server->worlds->main->spawner.creatures.items[i].actor->type->id.text,
            "base:critter");
    stage_close(stage);
}

TEST(the_caps_of_the_world_and_of_the_level_hold) {
    const char *caps[] = {"spawner.max_in_world=5", "world.max_actors=5"};
    for (size_t i = 0; i < VX_COUNT(caps); i++) {
        test_stage *stage = open_with_player(caps[i]);
        use_rules(stage, "{\"class\": \"base:walker\", \"group\": 4}");
        run_spawner(stage, 800);
        assert_int_equal(population(stage), 5);
        assert_non_null(stage_actor(stage, "ada"));
        stage_close(stage);
    }
}

TEST(creatures_left_behind_are_removed_and_others_stay) {
    test_stage *stage = open_with_player("spawner.max_per_player=3");
    vx_level *level = vx_game_level(stage->server->worlds->main);
    vx_actor_ref pet;
    vx_spawn_def def = vx_spawn_def_at(vx_pos_of_block(vx_i3(5, 0, 5)));
    assert_ok(vx_level_spawn(level, "base:walker", &def, &pet));
    run_spawner(stage, 800);
    assert_int_equal(level->actors.count, 5);
    stage_teleport(stage, "ada", 1000, 0, 0);
    run_spawner(stage, 1);
    assert_int_equal(level->actors.count, 2);
    assert_non_null(vx_actor_deref(pet));
    stage_close(stage);
}

TEST(nothing_appears_while_the_spawner_is_off_or_the_game_is_paused) {
    test_stage *stage = open_with_player("spawner.enabled=false");
    stage_run(stage, 200);
    assert_ok(vx_engine_pause(stage->server->worlds->main->engine, true));
    assert_ok(vx_config_set(stage->config, "spawner.enabled", "true"));
    stage_run(stage, 200);
    assert_int_equal(population(stage), 0);
    assert_ok(vx_engine_pause(stage->server->worlds->main->engine, false));
    stage_until(stage, population(stage) > 0);
    stage_close(stage);
}

TEST(a_bad_file_is_refused_whole_with_its_line_and_cause) {
    static const char *const cases[][2] = {
        {"{}", "class"},
        {"null", "spawns[1]"},
        {"{\"class\": \"base:wakler\"}", "base:walker"},
        {"{\"class\": \"base:player\"}", "log in"},
        {"{\"class\": \"base:walker\", \"biomes\": [\"base:medow\"]}", "base:meadow"},
        {"{\"class\": \"base:walker\", \"light\": [9, 2]}", "least first"},
        {"{\"class\": \"base:walker\", \"light\": 16}", "light"},
        {"{\"class\": \"base:walker\", \"group\": [1]}", "group"},
        {"{\"class\": \"base:walker\", \"place\": \"water\"}", "ground"},
        {"{\"class\": \"base:walker\", \"weight\": 0}", "weight"},
        {"{\"class\": \"base:walker\", \"wieght\": 1}", "wieght"},
    };
    test_stage *stage = stage_open("spawner.enabled=false");
    const size_t before = stage->server->worlds->main->common->spawn_rules.count;
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        char *text = vx_format("{\"spawns\": [{\"class\": \"base:walker\"},\n%s]}", cases[i][0]);
        assert_int_not_equal(load_rules(stage, text), VX_OK);
        assert_contains(vx_error_message(), "/spawns.json:2:");
        assert_contains(vx_error_message(), cases[i][1]);
        assert_int_equal(stage->server->worlds->main->common->spawn_rules.count, before);
        free(text);
    }
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_base_rules_fill_both_terrains_with_both_kinds_up_to_the_cap),
        cmocka_unit_test(creatures_appear_only_in_their_biome_and_light),
        cmocka_unit_test(weights_share_out_the_tries_and_groups_come_together),
        cmocka_unit_test(a_rule_with_its_own_cap_is_not_crowded_out),
        cmocka_unit_test(the_caps_of_the_world_and_of_the_level_hold),
        cmocka_unit_test(creatures_left_behind_are_removed_and_others_stay),
        cmocka_unit_test(nothing_appears_while_the_spawner_is_off_or_the_game_is_paused),
        cmocka_unit_test(a_bad_file_is_refused_whole_with_its_line_and_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
