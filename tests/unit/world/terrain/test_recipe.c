#include "core/random.h"
#include "game.h"

static void check_refused(const char *terrain, test_mod mod, vx_err code, const char *words) {
    test_game game = {0};
    assert_fails(game_try(&game, terrain, 1, mod), code, words);
    assert_int_equal(game.recipe.size, 0);
    game_close(&game);
}

TEST(an_unknown_terrain_lists_those_that_exist) {
    check_refused("hills", (test_mod){.terrain = "{}"}, VX_ERR_NOT_FOUND,
                  "no terrain base:hills; use one of base:flat, base:forest, base:planetoids, "
                  "base:void, extra:land");
}

TEST(a_bad_terrain_file_is_refused_with_its_place_and_cause) {
#define BODIES "{'layout': 'bodies', 'sizes': [{'radius': 50, 'core': 'base:stone', 'major': true}"
    static const char *const rows[][2] = {
        {"{}", "layout"},
        {"{'layout': 'plane',\n'releif': 2}", "terrains/land.json:2"},
        {"{'layout': 'plane', 'releif': 2}", "relief"},
        {"{'layout': 'plane', 'cave_width': 7}", "cave_width"},
        {"{'layout': 'plane', 'humidity': 3}", "humidity"},
        {"{'layout': 'plane', 'humidity': {'waves': [[48, 1]]}}", "power of two"},
        {"{'layout': 'plane', 'humidity': {'waves': [null]}}", "[size, amplitude]"},
        {"{'layout': 'plane', 'fixtures': [null]}", "fixtures[0]"},
        {"{'layout': 'plane', 'fixtures': [{'block': 'base:lamp'}]}", "at"},
        {"{'layout': 'bodies'}", "major"},
        {BODIES "], 'spacing': 200}", "multiple of 16"},
        {BODIES "], 'spacing': 96}", "need at least 125"},
        {BODIES ", {'radius': 20, 'core': 'base:stone'}]}", "smallest first"},
    };
    for (size_t i = 0; i < VX_COUNT(rows); i++)
        check_refused("extra:land", (test_mod){.terrain = rows[i][0]}, VX_ERR_INVALID, rows[i][1]);
    check_refused("extra:land",
                  (test_mod){.terrain = BODIES ", {'radius': 60, 'core': 'base:ston'}]}"},
                  VX_ERR_NOT_FOUND, "base:stone");
    check_refused("extra:land", (test_mod){.terrain = "{'format': 2}"}, VX_ERR_VERSION,
                  "land.json");
}

TEST(a_bad_biome_is_refused) {
    check_refused("flat", (test_mod){.biomes = "{'biomes': {'base:moor': {}}}"}, VX_ERR_INVALID,
                  "only extra: biomes");
    check_refused("flat", (test_mod){.biomes = "{'biomes': {\n'moor': {'humidity': [1, 0]}}}"},
                  VX_ERR_INVALID, "biomes.json:2");
}

TEST(too_many_generated_types_are_refused) {
    char *voxels = vx_copy_string("{'blocks': {");
    for (int i = 0; i < 225; i++) {
        char *longer = vx_format("%s'b%d': {'generate': [{}]}%s", voxels, i, i < 224 ? "," : "}}");
        free(voxels);
        voxels = longer;
    }
    check_refused("extra:land",
                  (test_mod){.voxels = voxels, .terrain = "{'layout': 'plane'}", .alone = true},
                  VX_ERR_LIMIT, "225 block types have generation ranges; the limit is 224");
    free(voxels);
}

TEST(a_recipe_that_is_cut_short_or_newer_is_refused) {
    test_game game = game_open("planetoids", 1, (test_mod){0});
    vx_generator *generator = NULL;
    for (size_t size = 0; size < game.recipe.size; size++)
        assert_int_not_equal(vx_generator_create((vx_bytes){game.recipe.data, size}, &generator),
                             VX_OK);
    game.recipe.data[0]++;
    assert_fails(vx_generator_create(vx_writer_bytes(&game.recipe), &generator), VX_ERR_VERSION,
                 "generator version 3");
    assert_null(generator);
    game_close(&game);
}

TEST(a_damaged_recipe_is_refused_or_harmless) {
    vx_random random = {1};
    for (int terrain = 0; terrain < 2; terrain++) {
        test_game game = game_open(terrain ? "flat" : "planetoids", 1, (test_mod){0});
        int accepted = 0;
        for (size_t at = 0; at < game.recipe.size; at++) {
            uint8_t change = (uint8_t)(1 + vx_random_below(&random, 255));
            vx_generator *generator = NULL;
            game.recipe.data[at] ^= change;
            if (vx_generator_create(vx_writer_bytes(&game.recipe), &generator) == VX_OK) {
                vx_ivec3 chunk = vx_generator_spawn(generator, (uint32_t)at).chunk;
                vx_voxels voxels = vx_generate_chunk(generator, chunk);
                assert_true(vx_voxels_get(&voxels, 0) < vx_generator_type_count(generator));
                vx_voxels_free(&voxels);
                vx_generator_destroy(generator);
                accepted++;
            }
            game.recipe.data[at] ^= change;
        }
        assert_in_range(accepted, 1, game.recipe.size - 1);
        game_close(&game);
    }
}

TEST(a_generator_outlives_the_game_that_it_was_made_from) {
    test_game game = game_open("flat", 1, (test_mod){0});
    vx_generator *generator = game.generator;
    game.generator = NULL;
    game_close(&game);
    assert_string_equal(vx_generator_biome(generator, vx_i3(0, 0, 0))->text, "base:meadow");
    vx_generator_destroy(generator);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unknown_terrain_lists_those_that_exist),
        cmocka_unit_test(a_bad_terrain_file_is_refused_with_its_place_and_cause),
        cmocka_unit_test(a_bad_biome_is_refused),
        cmocka_unit_test(too_many_generated_types_are_refused),
        cmocka_unit_test(a_recipe_that_is_cut_short_or_newer_is_refused),
        cmocka_unit_test(a_damaged_recipe_is_refused_or_harmless),
        cmocka_unit_test(a_generator_outlives_the_game_that_it_was_made_from),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
