/* What players may count on in the base game's terrains. */
#include "game.h"
#include "world/field/emitters.h"
#include "world/physics/physics.h"
#include "world/terrain/planetoids.h"

enum { FAR = 1000000000 };

static const test_mod no_mod = {0};

/* The 27 chunks round one, with fields in the middle one at least. */
static vx_world *world_around(const test_game *game, vx_ivec3 middle) {
    vx_world *world = vx_world_create(game->types);
    vx_fields *fields = vx_fields_create(world);
    vx_ivec3 first = vx_i3_sub(middle, vx_i3(1, 1, 1));
    vx_ivec3 low = vx_i3_sub(vx_region_of_chunk(first), vx_i3(1, 1, 1));
    for (int i = 0; i < 64; i++)
        game_load_emitters(game, fields, cube_point(low, 4, i));
    for (int i = 0; i < 27; i++)
        vx_world_put_chunk(world, cube_point(first, 3, i),
                           vx_generate_chunk(game->generator, cube_point(first, 3, i)));
    return world;
}

static void close_world(vx_world *world) {
    vx_fields_destroy(world->fields);
    vx_world_destroy(world);
}

TEST(flat_is_solid_below_zero_and_air_above) {
    test_game game = game_open("flat", 9, no_mod);
    const int32_t far = FAR / VX_CHUNK_SIDE, heights[] = {-far, -7, -2, -1, 0, 1, 9, far};
    for (int32_t x = -far; x <= far; x += far)
        for (size_t i = 0; i < VX_COUNT(heights); i++)
            assert_int_equal(game_count(&game, vx_i3(x, heights[i], -x), VX_AIR),
                             heights[i] < 0 ? 0 : VX_CHUNK_VOLUME);
    assert_int_equal(game_count(&game, vx_i3(0, -1, 0), game_type(&game, "base:grass")), 255);
    assert_int_equal(game_block(&game, vx_i3(-6, -1, 18)), game_type(&game, "base:lamp"));
    vx_pos spawn = vx_pos_move(vx_pos_of_block(vx_i3(0, 0, 0)), vx_v3(0.5f, 0, 0.5f));
    assert_true(vx_pos_equal(vx_generator_spawn(game.generator, 0), spawn));
    game_close(&game);
}

TEST(flat_pulls_straight_down_from_any_depth_to_well_above_the_ground) {
    test_game game = game_open("flat", 9, no_mod);
    const vx_ivec3 places[] = {
        {{0, 0, 0}}, {{-1, 111, 31}}, {{32, -145, -33}}, {{FAR, -FAR, -FAR}}};
    for (size_t i = 0; i < VX_COUNT(places); i++) {
        vx_world *world = world_around(&game, vx_chunk_of_block(places[i]));
        vx_vec3 pull;
        assert_true(vx_field_at(world, vx_pos_of_block_centre(places[i]), &pull));
        assert_true(pull.x == 0 && pull.y == -20 && pull.z == 0);
        close_world(world);
    }
    game_close(&game);
}

TEST(void_is_empty_whatever_the_mods_and_starts_at_the_origin) {
    test_game game =
        game_open("void", 9, (test_mod){.voxels = "{'blocks': {'b': {'generate': [{}]}}}"});
    for (int y = -3; y < 3; y++)
        assert_int_equal(game_count(&game, vx_i3(0, y, 0), VX_AIR), VX_CHUNK_VOLUME);
    assert_true(vx_i3_equal(vx_pos_block(vx_generator_spawn(game.generator, 0)), vx_i3(0, 0, 0)));
    game_close(&game);
}

static int lights_near(const vx_world *world, vx_ivec3 middle) {
    int lights = 0;
    for (int i = 0; i < 25 * 25 * 25; i++) {
        vx_block block = VX_AIR;
        vx_world_block(world, cube_point(vx_i3_sub(middle, vx_i3(12, 12, 12)), 25, i), &block);
        lights += vx_block_type_of(world->types, block)->light_emitted > 0;
    }
    return lights;
}

static void check_start(const test_game *game, uint32_t number) {
    const vx_physique player = vx_player_physique();
    vx_pos hint = vx_generator_spawn(game->generator, number);
    vx_world *world = world_around(game, hint.chunk);
    vx_motion motion;
    vx_vec3 pull;
    assert_ok(vx_physics_find_footing(world, &player, hint, VX_SPAWN_RANGE, &motion));
    vx_pos start = motion.position;
    for (int step = 0; step < 30; step++)
        assert_true(vx_physics_step(world, &player, (vx_intent){0}, &motion));
    assert_true(motion.grounded && vx_pos_equal(motion.position, start));
    assert_true(vx_v3_length(vx_pos_delta(hint, start)) < 5);
    assert_true(vx_field_at(world, vx_motion_centre(&player, &motion), &pull));
    assert_in_range((int)vx_v3_length(pull), 12, 20);
    assert_true(lights_near(world, vx_pos_block(start)) >= 3);
    close_world(world);
}

TEST(new_players_stand_still_on_lit_ground_under_a_firm_pull) {
    for (uint32_t seed = 0; seed < 4; seed++) {
        test_game game = game_open("planetoids", seed, no_mod);
        check_start(&game, 0);
        check_start(&game, 1 + seed * 333);
        game_close(&game);
    }
}

TEST(trees_stand_near_the_spawn_of_any_seed_and_none_on_a_spot) {
    for (uint32_t seed = 0; seed < 24; seed++) {
        test_game game = game_open(seed % 4 ? "planetoids" : "forest", seed, no_mod);
        const vx_pos spawn = vx_generator_spawn(game.generator, 0);
        unsigned logs = 0;
        for (int i = 0; i < 27; i++) {
            const vx_ivec3 chunk = cube_point(vx_i3_sub(spawn.chunk, vx_i3(1, 1, 1)), 3, i);
            logs += game_count(&game, chunk, game_type(&game, "base:oak_log")) +
                    game_count(&game, chunk, game_type(&game, "base:birch_log"));
        }
        assert_true(logs >= 20);
        for (uint32_t number = 0; seed % 4 == 0 && number < 20; number++) {
            const vx_ivec3 at = vx_pos_block(vx_generator_spawn(game.generator, number));
            const vx_block under = game_block(&game, vx_i3_sub(at, vx_i3(0, 1, 0)));
            assert_string_equal(vx_block_type_of(game.types, under)->tags.items[0].text,
                                "base:soil");
            for (int up = 0; up < 4; up++)
                assert_int_equal(game_block(&game, vx_i3_add(at, vx_i3(0, up, 0))), VX_AIR);
        }
        game_close(&game);
    }
}

TEST(crowds_are_spread_evenly) {
    test_game game = game_open("flat", 1, no_mod);
    vx_map seen = {0};
    for (uint32_t number = 0; number < 11 * 11; number++) {
        vx_ivec3 at = vx_pos_block(vx_generator_spawn(game.generator, number));
        assert_true(abs(at.x) <= 5 * 24 && at.y == 0 && abs(at.z) <= 5 * 24);
        assert_null(vx_map_put(&seen, vx_key_ivec3(at), &seen));
    }
    assert_true(vx_pos_valid(vx_generator_spawn(game.generator, UINT32_MAX)));
    vx_map_free(&seen);
    game_close(&game);
}

static float gap_between(const vx_planetoid *a, const vx_planetoid *b) {
    return vx_v3_length(vx_i3_to_v3(vx_i3_sub(a->centre, b->centre))) -
           (float)(a->radius + b->radius);
}

/* Checks a node's bodies against those of all the nodes round it. */
static void check_node(const vx_recipe *recipe, vx_ivec3 node,
                       bool radii[VX_MAX_PLANETOID_RADIUS]) {
    vx_planetoids own, others;
    vx_node_planetoids(recipe, node, &own);
    for (size_t i = 0; i < own.count; i++) {
        int neighbours = 0;
        for (int n = 0; n < 27; n++) {
            vx_node_planetoids(recipe, cube_point(vx_i3_sub(node, vx_i3(1, 1, 1)), 3, n), &others);
            for (size_t j = 0; j < others.count; j++) {
                if (n == 13 && i == j)
                    continue;
                float gap = gap_between(&own.items[i], &others.items[j]);
                assert_true(gap > 8);
                neighbours += gap < 10;
            }
        }
        assert_true(neighbours >= (i == 0 ? 1 : 2));
        radii[own.items[i].radius] = true;
    }
}

TEST(planetoids_never_touch_and_each_is_a_jump_from_another) {
    test_game game = game_open("planetoids", 0, no_mod);
    vx_recipe recipe = {0};
    assert_ok(vx_recipe_read(vx_writer_bytes(&game.recipe), &recipe));
    bool radii[VX_MAX_PLANETOID_RADIUS] = {0};
    for (; recipe.seed < 3000; recipe.seed++) {
        int32_t far = recipe.seed % 2 ? 0 : FAR / (int32_t)recipe.spacing;
        check_node(&recipe, vx_i3(far, -far, far), radii);
        vx_planetoids first;
        vx_node_planetoids(&recipe, vx_i3(0, 0, 0), &first);
        assert_true(first.count > 1 && first.items[1].home);
        assert_true(vx_i3_length_squared(first.items[1].centre) < 10000);
    }
    assert_true(radii[20] && radii[40] && radii[80]);
    vx_recipe_free(&recipe);
    game_close(&game);
}

TEST(planetoids_have_caves_ores_and_glow_as_far_out_as_near) {
    test_game game = game_open("planetoids", 2, no_mod);
    vx_recipe recipe = {0};
    assert_ok(vx_recipe_read(vx_writer_bytes(&game.recipe), &recipe));
    for (int32_t node = 0; node <= 4800000; node += 4800000) {
        vx_planetoids bodies;
        vx_node_planetoids(&recipe, vx_i3(node, -node, node), &bodies);
        const vx_planetoid *body = &bodies.items[0];
        assert_int_equal(game_block(&game, body->centre), body->core);
        vx_ivec3 first = vx_i3_sub(vx_chunk_of_block(body->centre), vx_i3(1, 1, 1));
        const char *const ids[] = {"base:air", "base:gold_ore", "base:crystal"};
        for (size_t id = 0; id < VX_COUNT(ids); id++) {
            unsigned count = 0;
            for (int i = 0; i < 27; i++)
                count += game_count(&game, cube_point(first, 3, i), game_type(&game, ids[id]));
            assert_in_range(count, 50, 27 * VX_CHUNK_VOLUME / 4);
        }
    }
    vx_recipe_free(&recipe);
    game_close(&game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flat_is_solid_below_zero_and_air_above),
        cmocka_unit_test(flat_pulls_straight_down_from_any_depth_to_well_above_the_ground),
        cmocka_unit_test(void_is_empty_whatever_the_mods_and_starts_at_the_origin),
        cmocka_unit_test(new_players_stand_still_on_lit_ground_under_a_firm_pull),
        cmocka_unit_test(trees_stand_near_the_spawn_of_any_seed_and_none_on_a_spot),
        cmocka_unit_test(crowds_are_spread_evenly),
        cmocka_unit_test(planetoids_never_touch_and_each_is_a_jump_from_another),
        cmocka_unit_test(planetoids_have_caves_ores_and_glow_as_far_out_as_near),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
