#include "core/random.h"
#include "scene.h"
#include "support/test.h"
#include "world/light/light.h"

enum { LAMP = SCENE_GLASS + 1, EMBER, MIST, TYPES, SIDE = 48, VOLUME = SIDE * SIDE * SIDE };

static const vx_ivec3 ORIGIN = {{0, 0, 0}};

static void define(vx_world *world, const vx_id *id, uint8_t emitted, uint8_t blocked) {
    vx_block_type type = vx_block_type_default(id);
    type.light_emitted = emitted;
    type.light_blocked = blocked;
    assert_ok(vx_block_types_define(world->types, &type, NULL));
}

static vx_world *open_scene(vx_ivec3 centre) {
    vx_world *world = scene_create(centre);
    define(world, &(vx_id){"base:glass"}, 0, 0);
    define(world, &(vx_id){"base:lamp"}, 15, 15);
    define(world, &(vx_id){"base:ember"}, 6, 1);
    define(world, &(vx_id){"base:mist"}, 0, 2);
    return world;
}

/* Block `number` of the scene about the origin. */
static vx_ivec3 nth_block(int number) {
    return vx_i3(number % SIDE - 16, number / SIDE % SIDE - 16, number / SIDE / SIDE - 16);
}

/* The rule itself, applied to every block until nothing changes. */
static void work_out_plainly(const vx_world *world, int8_t *levels) {
    static int8_t losses[VOLUME];
    for (int i = 0; i < VOLUME; i++) {
        vx_block block = SCENE_STONE;
        vx_world_block(world, nth_block(i), &block);
        levels[i] = (int8_t)vx_block_type_of(world->types, block)->light_emitted;
        losses[i] = (int8_t)(1 + vx_block_type_of(world->types, block)->light_blocked);
    }
    for (int level = VX_MAX_LIGHT; level > 1; level--) {
        for (int i = 0; i < VOLUME; i++) {
            for (int stride = 1; levels[i] == level && stride < VOLUME; stride *= SIDE) {
                int along = i / stride % SIDE;
                int sides[] = {along > 0 ? i - stride : i, along < SIDE - 1 ? i + stride : i};
                for (int n = 0; n < 2; n++)
                    if (level - losses[sides[n]] > levels[sides[n]])
                        levels[sides[n]] = (int8_t)(level - losses[sides[n]]);
            }
        }
    }
}

static void assert_all_levels_right(vx_world *world) {
    static int8_t expected[VOLUME];
    work_out_plainly(world, expected);
    for (int i = 0; i < VOLUME; i++) {
        vx_ivec3 at = nth_block(i);
        if (vx_light_at(world, at) != expected[i])
            fail_msg("%d %d %d has %d, not %d", at.x, at.y, at.z, vx_light_at(world, at),
                     expected[i]);
    }
}

static vx_ivec3 random_point(vx_random *random, int low, uint32_t size) {
    vx_ivec3 at;
    for (int axis = 0; axis < 3; axis++)
        at.v[axis] = low + (int)vx_random_below(random, size);
    return at;
}

/* Most edits crowd round a corner of eight chunks, so that they meet. */
static void edit_at_random(vx_world *world, vx_random *random) {
    vx_ivec3 at =
        vx_random_below(random, 8) ? random_point(random, -2, 4) : random_point(random, -16, SIDE);
    vx_block block = vx_random_below(random, TYPES);
    if (vx_world_chunk(world, vx_chunk_of_block(at)))
        scene_set(world, at, block);
}

TEST(a_lamp_at_a_corner_lights_eight_chunks_until_it_is_removed) {
    const int far = VX_WORLD_LIMIT - 16;
    const vx_ivec3 corners[] = {ORIGIN, {{far, -far, far}}};
    for (size_t n = 0; n < VX_COUNT(corners); n++) {
        vx_world *world = open_scene(corners[n]);
        for (int lit = 1; lit >= 0; lit--) {
            scene_set(world, corners[n], lit ? LAMP : VX_AIR);
            for (int i = 0; i < 8; i++) {
                vx_ivec3 back = vx_i3(i & 1, i >> 1 & 1, i >> 2);
                assert_int_equal(vx_light_at(world, vx_i3_sub(corners[n], back)),
                                 lit * (15 - back.x - back.y - back.z));
            }
            assert_int_equal(vx_light_at(world, vx_i3_add(corners[n], vx_i3(14, 0, 0))), lit);
            assert_int_equal(vx_light_at(world, vx_i3_add(corners[n], vx_i3(15, 0, 0))), 0);
        }
        assert_true(vx_light_is_known(world, vx_i3_add(corners[n], vx_i3(15, 0, 0))));
        scene_destroy(world);
    }
}

TEST(blocks_stop_dim_or_pass_light) {
    vx_world *world = open_scene(ORIGIN);
    scene_set(world, ORIGIN, LAMP);
    for (vx_side side = 0; side < VX_SIDE_COUNT; side++)
        scene_set(world, vx_side_normal(side), SCENE_STONE);
    assert_int_equal(vx_light_at(world, vx_i3(2, 0, 0)), 0);
    scene_set(world, vx_i3(1, 0, 0), SCENE_GLASS);
    assert_int_equal(vx_light_at(world, vx_i3(2, 0, 0)), 13);
    scene_set(world, vx_i3(1, 0, 0), MIST);
    assert_int_equal(vx_light_at(world, vx_i3(2, 0, 0)), 11);
    define(world, &(vx_id){"base:lamp"}, 10, 15);
    assert_int_equal(vx_light_at(world, vx_i3(2, 0, 0)), 6);
    scene_destroy(world);
}

TEST(edits_followed_in_place_match_a_full_computation) {
    vx_world *world = open_scene(ORIGIN);
    vx_random random = {1};
    assert_all_levels_right(world);
    for (int round = 0; round < 16; round++) {
        for (int i = 0; i < 12; i++) {
            vx_light_step(world);
            edit_at_random(world, &random);
        }
        assert_all_levels_right(world);
    }
    assert_int_equal(vx_light_stats_of(world).computed, VX_LIGHT_CHUNKS);
    scene_destroy(world);
}

TEST(light_stays_right_through_floods_of_edits_and_chunks_that_come_and_go) {
    vx_world *world = open_scene(ORIGIN);
    vx_random random = {2};
    for (int round = 0; round < 16; round++) {
        vx_ivec3 chunk = random_point(&random, -1, 2);
        if (round % 4 == 1)
            vx_world_remove_chunk(world, chunk);
        else if (round % 4)
            vx_world_put_chunk(world, chunk, (vx_voxels){.uniform = round % 4 == 2 ? EMBER : MIST});
        vx_light_step(world);
        for (uint32_t edits = round % 4 ? vx_random_below(&random, 4) : 40; edits > 0; edits--) {
            vx_light_at(world, random_point(&random, -16, 32));
            edit_at_random(world, &random);
        }
        assert_all_levels_right(world);
    }
    scene_destroy(world);
}

TEST(the_border_of_a_computed_chunk_agrees_with_its_neighbours) {
    vx_world *world = open_scene(ORIGIN);
    vx_random random = {3};
    for (int i = 0; i < 200; i++)
        edit_at_random(world, &random);
    scene_set(world, vx_i3(30, 16, 16), LAMP); /* the furthest that reaches the border */
    const vx_voxels *around[VX_LIGHT_CHUNKS];
    for (int i = 0; i < VX_LIGHT_CHUNKS; i++)
        around[i] = &vx_world_chunk(world, vx_light_chunk_offset(i))->voxels;
    vx_light_traits *table = vx_light_table_create(world->types);
    vx_light_scratch *scratch = vx_light_scratch_create();
    uint8_t levels[VX_LIGHT_VOLUME];
    assert_true(vx_light_compute(table, around, scratch, levels));
    for (int z = -1; z <= 16; z++)
        for (int y = -1; y <= 16; y++)
            for (int x = -1; x <= 16; x++)
                assert_int_equal(levels[vx_light_index(x, y, z)],
                                 vx_light_at(world, vx_i3(x, y, z)));
    vx_light_scratch_destroy(scratch);
    free(table);
    scene_destroy(world);
}

TEST(light_is_kept_only_where_and_while_it_is_asked_for) {
    vx_world *world = open_scene(ORIGIN);
    scene_set(world, ORIGIN, LAMP);
    assert_int_equal(vx_light_stats_of(world).computed, 0);
    vx_light_at(world, vx_i3(-1, 0, 0));
    for (int step = 0; step < 2 * VX_LIGHT_KEPT_STEPS; step++) {
        vx_light_at(world, ORIGIN);
        vx_light_step(world);
    }
    assert_int_equal(vx_light_stats_of(world).computed, 2);
    assert_int_equal(vx_light_stats_of(world).kept, 1);
    scene_destroy(world);
}

TEST(a_level_is_known_once_the_chunks_in_reach_are_loaded) {
    vx_world *world = open_scene(ORIGIN);
    assert_true(vx_light_is_known(world, vx_i3(17, 0, 0)));
    assert_false(vx_light_is_known(world, vx_i3(18, 0, 0)));
    assert_false(vx_light_is_known(world, vx_i3(INT32_MAX, 0, 0)));
    scene_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lamp_at_a_corner_lights_eight_chunks_until_it_is_removed),
        cmocka_unit_test(blocks_stop_dim_or_pass_light),
        cmocka_unit_test(edits_followed_in_place_match_a_full_computation),
        cmocka_unit_test(light_stays_right_through_floods_of_edits_and_chunks_that_come_and_go),
        cmocka_unit_test(the_border_of_a_computed_chunk_agrees_with_its_neighbours),
        cmocka_unit_test(light_is_kept_only_where_and_while_it_is_asked_for),
        cmocka_unit_test(a_level_is_known_once_the_chunks_in_reach_are_loaded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
