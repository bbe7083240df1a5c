#include "game.h"
#include "world/terrain/surface.h"

enum { EDGE = VX_WORLD_LIMIT / VX_CHUNK_SIDE };

/* No turn or mirror maps it onto itself. All else is above its foot. */
static const char gallows[] =
    "{'blocks': {'size': [7, 6, 5], 'palette': [{'id': 'air'}, {'id': 'extra:foot'},"
    "{'id': 'planks'}, {'id': 'stair', 'orientation': 9}], 'layers': ["
    "['7*0', '7*0', '3*0 1 3*0', '7*0', '7*0'], ['7*0', '7*0', '3*0 2 3*0', '7*0', '7*0'],"
    "['7*0', '7*0', '3*0 2 3*0', '7*0', '7*0'], ['7*0', '7*0', '3*0 2 3*0', '7*0', '7*0'],"
    "['7*0', '7*0', '3*0 2 3*0', '7*0', '7*0'], ['6*0 3', '6*0 2', '3*0 4*2', '7*0', '7*0']]}}";
static const vx_ivec3 planks[] = {{{0, 1, 0}}, {{0, 2, 0}}, {{0, 3, 0}}, {{0, 4, 0}}, {{0, 5, 0}},
                                  {{1, 5, 0}}, {{2, 5, 0}}, {{3, 5, 0}}, {{3, 5, -1}}};
static const char foot[] = "{'blocks': {'foot': {'shape': 'base:slab'}}}";

#define BODIES                                                                            \
    "{'layout': 'bodies', 'spacing': 112, 'relief': 4, 'solidity': {'waves': [[32, 4]]}," \
    "'humidity': {'waves': [[32, 1]]}, 'caves': {'waves': [[32, 1]]}, 'cave_width': 0.3," \
    "'open_share': 0.5, 'sizes': [{'radius': 16, 'core': 'base:core_20'},"                \
    "{'radius': 40, 'core': 'base:core_40', 'major': true}]"
#define HILLS                                                                                   \
    "{'layout': 'plane', 'relief': 9, 'solidity': {'waves': [[32, 9]]}, 'humidity': {'waves': " \
    "[[32, 1]]},"                                                                               \
    "'caves': {'waves': [[32, 1]]}, 'cave_width': 0.3"
#define WITH(keys) ", 'structures': {'s': {'levels': ['build'], " keys "}}}"

typedef struct survey {
    test_game game;
    vx_ivec3 first;
    int side;
    vx_voxels *chunks;
    VX_ARRAY(vx_ivec3) feet; /* except in the outermost chunks */
} survey;

static vx_block block_at(const survey *land, vx_ivec3 at) {
    const vx_ivec3 chunk = vx_i3_sub(vx_chunk_of_block(at), land->first);
    if (!vx_coordinates_within(chunk, 0, land->side))
        return VX_AIR;
    return vx_voxels_get(&land->chunks[(chunk.z * land->side + chunk.y) * land->side + chunk.x],
                         vx_block_index(at));
}

/* Also checks what a region's scan claims. */
static survey survey_of(const char *terrain, vx_ivec3 first, int side) {
    survey land = {
        game_open("extra:land", 3, (test_mod){foot, .terrain = terrain, .level = gallows}), first,
        side, .chunks = vx_alloc((size_t)side * side * side, sizeof(vx_voxels))};
    const uint16_t type = game_type(&land.game, "extra:foot");
    uint64_t types[VX_MAX_BLOCK_TYPES / 64] = {0};
    types[type / 64] = (uint64_t)1 << type % 64;
    vx_ivec3 region = vx_i3(0, 1000, 0);
    vx_chunk_set empty = {{0}}, with = {{0}};
    for (int i = 0; i < side * side * side; i++) {
        const vx_ivec3 chunk = cube_point(first, side, i);
        land.chunks[i] = vx_generate_chunk(land.game.generator, chunk);
        if (vx_voxels_are_air(&land.chunks[i]))
            continue;
        if (!vx_i3_equal(region, vx_region_of_chunk(chunk))) {
            region = vx_region_of_chunk(chunk);
            empty = vx_generator_empty_chunks(land.game.generator, NULL, region);
            with = vx_generator_chunks_with(land.game.generator, NULL, region, types);
        }
        assert_false(vx_chunk_set_has(&empty, vx_chunk_index(chunk)));
        for (unsigned index = 0; index < VX_CHUNK_VOLUME; index++) {
            if (vx_block_type_number(vx_voxels_get(&land.chunks[i], index)) != type)
                continue;
            assert_true(vx_chunk_set_has(&with, vx_chunk_index(chunk)));
            if (vx_coordinates_within(vx_i3_sub(chunk, first), 1, side - 1))
                vx_array_push(&land.feet, vx_block_at_index(chunk, index));
        }
    }
    return land;
}

static void survey_free(survey *land) {
    for (int i = 0; i < land->side * land->side * land->side; i++)
        vx_voxels_free(&land->chunks[i]);
    free(land->chunks);
    vx_array_free(&land->feet);
    game_close(&land->game);
}

static vx_block part_of(const survey *land, vx_ivec3 root, vx_ivec3 offset) {
    return block_at(land, vx_i3_add(root, vx_orientation_apply(
                                              vx_block_orientation(block_at(land, root)), offset)));
}

/* Returns a bit for each orientation that it saw. */
static uint32_t check_whole(const survey *land) {
    uint32_t seen = 0;
    VX_EACH (root, &land->feet) {
        const unsigned orientation = vx_block_orientation(block_at(land, *root));
        seen |= 1u << orientation;
        for (size_t i = 0; i < VX_COUNT(planks); i++)
            assert_int_equal(part_of(land, *root, planks[i]),
                             game_type(&land->game, "base:planks"));
        const vx_block stair = part_of(land, *root, vx_i3(3, 5, -2));
        assert_int_equal(vx_block_type_number(stair), game_type(&land->game, "base:stair"));
        const vx_ivec3 any = vx_i3(1, 2, 3);
        assert_true(vx_i3_equal(vx_orientation_apply(vx_block_orientation(stair), any),
                                vx_orientation_apply(orientation, vx_orientation_apply(9, any))));
    }
    return seen;
}

TEST(they_stand_whole_on_every_side_of_a_planetoid_in_every_turn) {
    const vx_ivec3 firsts[] = {{{-7, -4, -4}}, {{EDGE - 18, 10 - EDGE, EDGE - 18}}};
    for (size_t i = 0; i < VX_COUNT(firsts); i++) {
        survey land = survey_of(BODIES WITH("'spacing': 12, 'apart': 12"), firsts[i], 9);
        const uint32_t seen = check_whole(&land);
        assert_true(__builtin_popcount(seen) >= 20);
        VX_EACH (root, &land.feet) {
            assert_int_not_equal(part_of(&land, *root, vx_i3(0, -1, 0)), VX_AIR);
            assert_true(
                vx_i3_equal(vx_side_normal(vx_generator_up(land.game.generator, *root)),
                            vx_orientation_apply(vx_block_orientation(block_at(&land, *root)),
                                                 vx_i3(0, 1, 0))));
        }
        survey_free(&land);
    }
}

TEST(none_is_cut_by_the_edge_of_the_world) {
    survey land = survey_of(HILLS WITH("'spacing': 7, 'apart': 7, 'turn': false"),
                            vx_i3(EDGE - 4, -2, -EDGE - 1), 5);
    assert_int_equal(check_whole(&land), 1);
    int32_t most = 0;
    VX_EACH (root, &land.feet) {
        assert_true(vx_block_in_world(vx_i3_add(*root, vx_i3(3, 0, -3))));
        most = VX_MAX(most, root->x);
    }
    assert_true(most > VX_WORLD_LIMIT - 12);
    survey_free(&land);
}

TEST(conditions_choose_the_ground_and_sinking_buries_the_foot) {
    static const char *const terrains[] = {
        HILLS WITH("'spacing': 8, 'apart': 8, 'ground': ['base:moss']"),
        HILLS WITH("'spacing': 8, 'apart': 8, 'biomes': ['base:marsh'], 'sink': 2"),
        HILLS WITH("'spacing': 8, 'apart': 8, 'humidity': [0.45, null], 'slope': 1")};
    size_t counts[3];
    for (int i = 0; i < 3; i++) {
        survey land = survey_of(terrains[i], vx_i3(-5, -5, -5), 10);
        check_whole(&land);
        VX_EACH (root, &land.feet) {
            vx_spot spot;
            assert_true(vx_generator_surface(land.game.generator, *root, &spot));
            assert_int_equal(root->y, spot.at.y - (i == 1 ? 2 : 0));
            assert_string_equal(spot.biome->text, "base:marsh");
            assert_true(i != 0 || part_of(&land, *root, vx_i3(0, -1, 0)) ==
                                      game_type(&land.game, "base:moss"));
            assert_true(i != 2 || (vx_generator_surface(land.game.generator,
                                                        vx_i3_add(*root, vx_i3(3, 0, -3)), &spot) &&
                                   abs(spot.at.y - root->y) <= 1));
        }
        counts[i] = land.feet.count;
        survey_free(&land);
    }
    assert_true(counts[0] > 10 && counts[0] <= counts[1] && counts[2] > 0 && counts[2] < counts[1]);
}

TEST(they_stand_on_the_floors_of_caves_at_the_depth_given) {
    survey land = survey_of(HILLS WITH("'spacing': 8, 'apart': 8, 'place': 'caves', 'solidity': "
                                       "[30, 40], 'soft': ['base:planks', 'base:stair']"),
                            vx_i3(-3, -5, -3), 6);
    assert_true(land.feet.count > 3);
    VX_EACH (root, &land.feet) {
        assert_in_range(-root->y, 20, 50);
        assert_int_not_equal(part_of(&land, *root, vx_i3(0, -1, 0)), VX_AIR);
    }
    survey_free(&land);
}

TEST(air_and_soft_blocks_replace_the_ground_only_when_told) {
#define BURIED(keys) \
    "{'layout': 'plane', 'richness': {'base': -1}" WITH("'near_spawn': [[8, 8]], 'sink': 14" keys)
    const struct {
        const char *terrain;
        unsigned air, planks;
    } rows[] = {{BURIED(""), 0, 9},
                {BURIED(", 'air': true"), 7 * 6 * 5 - 11, 9},
                {BURIED(", 'soft': ['base:planks']"), 0, 0}};
    for (size_t i = 0; i < VX_COUNT(rows); i++) {
        test_game game = game_open("extra:land", 1,
                                   (test_mod){foot, .terrain = rows[i].terrain, .level = gallows});
        assert_int_equal(game_count(&game, vx_i3(0, -1, 0), VX_AIR), rows[i].air);
        assert_int_equal(game_count(&game, vx_i3(0, -1, 0), game_type(&game, "base:planks")),
                         rows[i].planks);
        game_close(&game);
    }
}

TEST(a_mod_adds_to_anothers_terrain_by_weight_and_chance) {
    const test_mod mod = {
        .structures =
            "{'structures': {'s': {'terrains': ['base:flat'], 'spacing': 1, 'chance': 0.5,"
            "'levels': [{'block': 'base:brick', 'weight': 3}, {'block': 'base:glass', 'weight': "
            "1}]}}}"};
    test_game flat = game_open("flat", 1, mod), forest = game_open("forest", 1, mod);
    unsigned brick = 0, glass = 0;
    for (int x = 1; x <= 32; x++) {
        brick += game_count(&flat, vx_i3(x, 0, 0), game_type(&flat, "base:brick"));
        glass += game_count(&flat, vx_i3(x, 0, 0), game_type(&flat, "base:glass"));
        assert_int_equal(game_count(&forest, vx_i3(x, 0, 0), game_type(&forest, "base:brick")), 0);
    }
    assert_in_range(brick, 2900, 3250);
    assert_in_range(glass, 900, 1150);
    for (int i = 0; i < 81; i++)
        assert_int_equal(game_block(&flat, vx_i3(i % 9 - 4, 0, i / 9 - 4)), VX_AIR);
    game_close(&flat);
    game_close(&forest);
}

TEST(a_chunk_takes_more_kinds_of_block_than_a_byte_can_number) {
    static const char *const ids[] = {"slab",      "stair",     "pane",       "post",
                                      "plate",     "oak_log",   "birch_log",  "poppy",
                                      "buttercup", "starbloom", "tall_grass", "dry_bush"};
    char *entries = vx_copy_string(""), *layers = vx_copy_string("");
    for (int i = 0; i < 288; i++) {
        char *more = vx_format("%s{'id': '%s', 'orientation': %d},", entries, ids[i / 24], i % 24);
        char *rows = vx_format("%s%s%d %s", layers,
                               i % 36 == 0  ? "['"
                               : i % 6 == 0 ? "'"
                                            : "",
                               i,
                               i % 36 == 35 ? "'],"
                               : i % 6 == 5 ? "',"
                                            : "");
        free(entries);
        free(layers);
        entries = more;
        layers = rows;
    }
    char *level = vx_format("{'blocks': {'size': [6, 8, 6], 'palette': [%s], 'layers': [%s]}}",
                            entries, layers);
    test_game game = game_open(
        "extra:land", 1,
        (test_mod){.level = level,
                   .terrain = "{'layout': 'plane'" WITH("'near_spawn': [[3, 3]], 'turn': false")});
    for (int i = 0; i < 288; i++) {
        char *id = vx_format("base:%s", ids[i / 24]);
        assert_int_equal(game_block(&game, vx_i3(i % 6, i / 36, i / 6 % 6)),
                         vx_block_make(game_type(&game, id), (unsigned)i % 24));
        free(id);
    }
    game_close(&game);
    free(level);
    free(layers);
    free(entries);
}

TEST(the_surface_is_where_the_chunks_have_it_on_every_vector_path) {
    survey land = survey_of(BODIES "}", vx_i3(-7, -4, -4), 8);
    for (const char *const *path = vx_vector_path_names; *path; path++) {
        if (vx_vector_path_force(*path) == VX_ERR_REFUSED)
            continue;
        int found = 0;
        for (int i = 0; i < 12 * 12 * 12; i++) {
            vx_spot spot;
            const vx_ivec3 at =
                vx_i3_add(vx_i3(-90, -38, -38), vx_i3_scale(cube_point(vx_i3(0, 0, 0), 12, i), 7));
            if (!vx_generator_surface(land.game.generator, at, &spot) ||
                !vx_coordinates_within(vx_i3_sub(spot.at, vx_i3_scale(land.first, 16)), 1, 127))
                continue;
            found++;
            assert_int_equal(block_at(&land, spot.at), VX_AIR);
            assert_int_equal(
                block_at(&land, vx_i3_sub(spot.at,
                                          vx_orientation_apply(spot.orientation, vx_i3(0, 1, 0)))),
                spot.ground);
        }
        assert_true(found > 800);
    }
    assert_ok(vx_vector_path_force("auto"));
    survey_free(&land);
}

/* Saved worlds depend on these, as on those of version 1. */
TEST(version_2_gives_its_pinned_structures_on_every_vector_path) {
    const test_mod mod = {
        "{'blocks': {'core': {}, 'tip': {'texture': {'top': 'a', 'side': 'b'}}, 'rock': "
        "{'generate': [{'solidity': [0, null]}]}}}",
        .level = "{'blocks': {'size': [3, 2, 1], 'layers': [['0 1 0'], ['2 1 1']], 'palette': "
                 "[{'id': 'air'}, {'id': 'extra:core'}, {'id': 'extra:tip', 'orientation': 6}]}}",
        .terrain = "{'layout': 'bodies', 'spacing': 112, 'relief': 4, 'solidity': {'waves': [[32, "
                   "4]]}, 'caves': {'waves': [[32, 1]]}, 'cave_width': 0.3,"
                   "'sizes': [{'radius': 16, 'core': 'core'}, {'radius': 40, 'core': 'core', "
                   "'major': true}], 'structures': {"
                   "'a': {'levels': ['build', {'block': 'tip', 'sink': 1}], 'spacing': 5, "
                   "'chance': 0.7, 'slope': 1, 'near_spawn': [[2, 3]], 'soft': ['core']},"
                   "'b': {'levels': ['build'], 'spacing': 3, 'place': 'caves', 'air': true}}}",
        .alone = true};
    test_game game = game_open("extra:land", 7, mod);
    for (const char *const *path = vx_vector_path_names; *path; path++)
        if (vx_vector_path_force(*path) != VX_ERR_REFUSED)
            assert_int_equal(game_hash(&game, vx_i3(-3, -3, -3), 6), 0xb35c68b5ea6e5ce4u);
    assert_ok(vx_vector_path_force("auto"));
    game_close(&game);
}

TEST(a_bad_entry_is_refused_with_its_place_and_cause) {
#define ENTRY(keys) "{'structures': {\n's': {" keys "}}}"
#define GOOD "'levels': ['build'], 'spacing': 9, "
    static const char *const rows[][2] = {
        {ENTRY("'spacing': 9"), "structures.json:2"},
        {ENTRY("'levels': ['build']"), "spacing"},
        {ENTRY("'levels': ['built'], 'spacing': 9"), "levels/built.json"},
        {ENTRY("'levels': [null], 'spacing': 9"), "not null"},
        {ENTRY("'levels': [{'weight': 1}], 'spacing': 9"), "either a level or a block"},
        {ENTRY("'levels': ['build'], 'spacing': 2"), "at least 3, half the width"},
        {ENTRY(GOOD "'apart': 10"), "apart"},
        {ENTRY(GOOD "'ground': ['base:gras']"), "base:grass"},
        {ENTRY(GOOD "'biomes': ['base:medow']"), "base:meadow"},
        {ENTRY(GOOD "'terrains': ['flat']"), "no terrain extra:flat"},
        {ENTRY(GOOD "'near_spawn': [null]"), "[x, z]"},
        {ENTRY(GOOD "'place': 'caves', 'slope': 1"), "only for the surface"},
        {"{'structures': {'base:s': {}}}", "only extra: structures"},
    };
    for (size_t i = 0; i < VX_COUNT(rows); i++) {
        test_game game = {0};
        assert_int_not_equal(game_try(&game, "flat", 1,
                                      (test_mod){foot, .structures = rows[i][0], .level = gallows}),
                             VX_OK);
        if (!strstr(vx_error_message(), rows[i][1]))
            fail_msg("\"%s\" lacks \"%s\"", vx_error_message(), rows[i][1]);
        game_close(&game);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(they_stand_whole_on_every_side_of_a_planetoid_in_every_turn),
        cmocka_unit_test(none_is_cut_by_the_edge_of_the_world),
        cmocka_unit_test(conditions_choose_the_ground_and_sinking_buries_the_foot),
        cmocka_unit_test(they_stand_on_the_floors_of_caves_at_the_depth_given),
        cmocka_unit_test(air_and_soft_blocks_replace_the_ground_only_when_told),
        cmocka_unit_test(a_mod_adds_to_anothers_terrain_by_weight_and_chance),
        cmocka_unit_test(a_chunk_takes_more_kinds_of_block_than_a_byte_can_number),
        cmocka_unit_test(the_surface_is_where_the_chunks_have_it_on_every_vector_path),
        cmocka_unit_test(version_2_gives_its_pinned_structures_on_every_vector_path),
        cmocka_unit_test(a_bad_entry_is_refused_with_its_place_and_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
