#include "game.h"

enum { EDGE = VX_WORLD_LIMIT / VX_CHUNK_SIDE };

static const test_mod no_mod = {0};
static const char plane[] = "{'layout': 'plane'}";

/* Uses every feature, and nothing of the base game, whose data is free to change. */
static const test_mod frozen = {
    .alone = true,
    .voxels =
        "{'blocks': {'core': {}, 'post': {},"
        "'rock': {'generate': [{'solidity': [2, null]}, {'solidity': [0, 2], 'weight': 9}]},"
        "'wet': {'generate': [{'solidity': [0, 3], 'humidity': [0.1, null]}]},"
        "'cold': {'generate': [{'solidity': [-1, 2], 'temperature': [null, -0.2]}]},"
        "'ore': {'generate': [{'solidity': [3, 30], 'richness': [0.3, 0.8], 'weight': 65535}]}}}",
    .terrain = "{'layout': 'bodies', 'spacing': 112, 'jitter': 6, 'gap': 7, 'link_share': 0.6,"
               "'sizes': [{'radius': 12, 'core': 'core'}, {'radius': 22, 'core': 'post'},"
               "{'radius': 30, 'core': 'core', 'major': true},"
               "{'radius': 40, 'core': 'core', 'major': true}], 'relief': 4,"
               "'solidity': {'spread': 0.3, 'grain': 0.5, 'waves': [[64, 5], [16, 2]]},"
               "'humidity': {'base': 0.1, 'spread': 0.5, 'waves': [[4096, 0.2], [32, 0.5]]},"
               "'temperature': {'spread': 0.5, 'waves': [[128, 0.5]]}, 'richness': {'grain': 0.7},"
               "'caves': {'waves': [[32, 1]]}, 'cave_width': 0.2, 'cave_swell': 0.3,"
               "'cave_roof': 3, 'open_share': 0.5,"
               "'fixtures': [{'block': 'post', 'at': [1, 2, 3], 'spacing': [50, 70, 9]}]}",
};

static void check_hash(const char *terrain, test_mod mod, vx_ivec3 first, uint64_t pinned) {
    test_game game = game_open(terrain, 7, mod);
    for (const char *const *path = vx_vector_path_names; *path; path++) {
        if (vx_vector_path_force(*path) == VX_ERR_REFUSED)
            continue;
        assert_string_equal(vx_vector_path(), *path);
        assert_int_equal(game_hash(&game, first, 7), pinned);
    }
    assert_ok(vx_vector_path_force("auto"));
    game_close(&game);
}

/* Saved worlds depend on these. A change of arithmetic needs a new generator version instead. */
TEST(version_1_gives_its_pinned_blocks_on_every_vector_path) {
    check_hash("extra:land", frozen, vx_i3(-3, -3, -3), 0x8607d6f20f7af051u);
    check_hash("extra:land", frozen, vx_i3(EDGE - 7, -EDGE, EDGE - 7), 0x38c5a3827f5f79ecu);
}

TEST(the_base_terrains_give_their_pinned_blocks) {
    check_hash("planetoids", no_mod, vx_i3(-1, -3, -3), 0xb620136d3499245bu);
    check_hash("forest", no_mod, vx_i3(-3, -3, -3), 0x482d730887cf41d2u);
    check_hash("flat", no_mod, vx_i3(-3, -3, -3), 0xfda5632951236382u);
}

/* What a world explored before there were structures has: the same bytes, up to the terrain's name.
 */
TEST(a_version_1_recipe_gives_the_planetoids_bare) {
    test_game game = game_open("planetoids", 7, no_mod);
    const char name[] = "base:planetoids";
    const uint8_t *end = memmem(game.recipe.data, game.recipe.size, name, strlen(name));
    assert_non_null(end);
    game.recipe.data[0] = 1;
    vx_generator_destroy(game.generator);
    assert_ok(vx_generator_create(
        (vx_bytes){game.recipe.data, (size_t)(end - 1 - game.recipe.data)}, &game.generator));
    assert_int_equal(game_hash(&game, vx_i3(-1, -3, -3), 7), 0x4c3fb527b96d5eaau);
    game_close(&game);
}

TEST(entries_keep_to_their_terrains_and_a_terrain_to_the_mods_it_accepts) {
    const test_mod mod = {
        "{'blocks': {'own': {'generate': [{'solidity': [0, null], 'terrains': ['land']}]}}}",
        "{'biomes': {'moor': {'terrains': ['land', 'absent:land']}}}",
        .terrain = "{'layout': 'plane', 'accepts': []}"};
    test_game land = game_open("extra:land", 1, mod), flat = game_open("flat", 1, mod);
    assert_int_equal(game_count(&land, vx_i3(0, -1, 0), game_type(&land, "extra:own")),
                     VX_CHUNK_VOLUME);
    assert_int_equal(game_count(&flat, vx_i3(0, -1, 0), game_type(&flat, "extra:own")), 0);
    assert_string_equal(vx_generator_biome(land.generator, vx_i3(0, 0, 0))->text, "extra:moor");
    assert_string_equal(vx_generator_biome(flat.generator, vx_i3(0, 0, 0))->text, "base:meadow");
    assert_ok(vx_generator_check_biome(flat.generator, &(vx_id){"extra:moor"}));
    game_close(&land);
    game_close(&flat);
}

TEST(an_unknown_vector_path_is_refused) {
    assert_fails(vx_vector_path_force("mmx"), VX_ERR_INVALID, "portable");
}

TEST(blocks_follow_the_seed_and_not_the_numbers_of_types) {
    test_game game = game_open("planetoids", 3, no_mod), other = game_open("planetoids", 4, no_mod);
    test_game renumbered = {.types = vx_block_types_create()};
    for (size_t i = game.types->all.count - 1; i > 0; i--) {
        uint16_t number = 0;
        assert_ok(vx_block_types_reserve(renumbered.types, &game.types->all.items[i]->id, &number));
    }
    assert_ok(game_try(&renumbered, "planetoids", 3, no_mod));
    uint64_t hash = game_hash(&game, vx_i3(3, -2, -2), 4);
    assert_int_equal(game_hash(&renumbered, vx_i3(3, -2, -2), 4), hash);
    assert_int_not_equal(game_hash(&other, vx_i3(3, -2, -2), 4), hash);
    assert_int_equal(vx_generator_type_count(game.generator), game_type(&game, "base:core_80") + 1);
    game_close(&game);
    game_close(&other);
    game_close(&renumbered);
}

static void check_shares(int common_weight, int rare_weight) {
    char *voxels = vx_format("{'blocks': {'common': {'generate': [{'weight': %d}]},"
                             "'rare': {'generate': [{'weight': %d}]}}}",
                             common_weight, rare_weight);
    test_game game =
        game_open("extra:land", 1, (test_mod){.voxels = voxels, .terrain = plane, .alone = true});
    unsigned rare = 0, common = 0;
    for (int x = 0; x < 50; x++) {
        rare += game_count(&game, vx_i3(x, -2, 0), game_type(&game, "extra:rare"));
        common += game_count(&game, vx_i3(x, -2, 0), game_type(&game, "extra:common"));
    }
    assert_int_equal(rare + common, 50 * VX_CHUNK_VOLUME);
    double expected = 50.0 * VX_CHUNK_VOLUME * rare_weight / (common_weight + rare_weight);
    assert_true(fabs(rare - expected) < 4 * sqrt(expected));
    game_close(&game);
    free(voxels);
}

TEST(qualifying_types_share_by_weight) {
    check_shares(3, 1);
    check_shares(1000, 5);
    check_shares(65535, 30000);
}

TEST(ranges_include_their_lower_end_and_air_fills_the_rest) {
    const test_mod mod = {.voxels =
                              "{'blocks': {'cloud': {'generate': [{'solidity': [-5.5, -3.5]}]}}}"};
    test_game game = game_open("flat", 1, mod);
    for (int y = 0; y < 40; y++)
        assert_int_equal(game_block(&game, vx_i3(3, y, -9)),
                         y == 4 || y == 5 ? game_type(&game, "extra:cloud") : VX_AIR);
    game_close(&game);
}

/* A type that qualifies exactly where a biome does shows that the two read the same fields. */
TEST(biomes_agree_with_the_blocks) {
#define WHERE "{'solidity': [1, 20], 'humidity': [0, null], 'richness': [-0.4, 0.3]}"
    const test_mod mod = {"{'blocks': {'mud': {'generate': [" WHERE "]}}}",
                          "{'biomes': {'bog': " WHERE "}}",
                          "{'layout': 'plane', 'relief': 9, 'solidity': {'waves': [[16, 9]]},"
                          "'humidity': {'waves': [[16, 1]]}, 'richness': {'grain': 1}}",
                          .alone = true};
    test_game game = game_open("extra:land", 5, mod);
    int muddy = 0;
    for (int i = 0; i < 1000; i++) {
        vx_ivec3 at = vx_i3(i * 7 - 3000, i % 23 - 20, i * 3 - 999999999);
        const vx_id *biome = vx_generator_biome(game.generator, at);
        assert_int_equal(biome != NULL, game_block(&game, at) != VX_AIR);
        muddy += biome != NULL;
    }
    assert_in_range(muddy, 100, 500);
    game_close(&game);
}

TEST(a_mods_biome_goes_before_the_base_games) {
    test_game game = game_open(
        "flat", 1, (test_mod){.biomes = "{'biomes': {'deep': {'solidity': [50, null]}}}"});
    const struct {
        int y;
        const char *biome;
    } rows[] = {
        {500, "base:space"}, {0, "base:meadow"}, {-20, "base:caves"}, {-9999, "extra:deep"}};
    for (size_t i = 0; i < VX_COUNT(rows); i++)
        assert_string_equal(vx_generator_biome(game.generator, vx_i3(0, rows[i].y, 0))->text,
                            rows[i].biome);
    game_close(&game);
}

/* Neither answer may be wrong, nor so careful as to be useless. */
static void check_region(const char *terrain, test_mod mod, vx_ivec3 region, const char *id) {
    test_game game = game_open(terrain, 11, mod);
    uint16_t type = game_type(&game, id);
    uint64_t types[VX_MAX_BLOCK_TYPES / 64] = {0};
    types[type / 64] = (uint64_t)1 << type % 64;
    vx_chunk_set empty = vx_generator_empty_chunks(game.generator, NULL, region);
    vx_chunk_set with = vx_generator_chunks_with(game.generator, NULL, region, types);
    int air = 0, called_air = 0, found = 0, suspected = 0;
    for (unsigned i = 0; i < VX_REGION_CHUNKS; i++) {
        bool is_air = game_count(&game, vx_chunk_at_index(region, i), VX_AIR) == VX_CHUNK_VOLUME;
        bool has_type = game_count(&game, vx_chunk_at_index(region, i), type) > 0;
        assert_true(is_air || !vx_chunk_set_has(&empty, i));
        assert_true(!has_type || vx_chunk_set_has(&with, i));
        air += is_air;
        called_air += vx_chunk_set_has(&empty, i);
        found += has_type;
        suspected += vx_chunk_set_has(&with, i);
    }
    assert_true(called_air >= air * 2 / 3);
    assert_true(found > 0);
    assert_true(suspected <= found * 4);
    game_close(&game);
}

TEST(a_regions_scan_finds_its_air_and_its_types) {
    check_region("extra:land", frozen, vx_i3(0, 0, 0), "extra:core");
    check_region("extra:land", frozen, vx_i3(-1, -EDGE / VX_REGION_SIDE, 5), "extra:cold");
    check_region("planetoids", no_mod, vx_i3(0, -1, 0), "base:granite");
    check_region("flat", no_mod, vx_i3(-1, -1, 7), "base:anchor");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_1_gives_its_pinned_blocks_on_every_vector_path),
        cmocka_unit_test(the_base_terrains_give_their_pinned_blocks),
        cmocka_unit_test(a_version_1_recipe_gives_the_planetoids_bare),
        cmocka_unit_test(entries_keep_to_their_terrains_and_a_terrain_to_the_mods_it_accepts),
        cmocka_unit_test(an_unknown_vector_path_is_refused),
        cmocka_unit_test(blocks_follow_the_seed_and_not_the_numbers_of_types),
        cmocka_unit_test(qualifying_types_share_by_weight),
        cmocka_unit_test(ranges_include_their_lower_end_and_air_fills_the_rest),
        cmocka_unit_test(biomes_agree_with_the_blocks),
        cmocka_unit_test(a_mods_biome_goes_before_the_base_games),
        cmocka_unit_test(a_regions_scan_finds_its_air_and_its_types),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
