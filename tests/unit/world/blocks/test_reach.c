#include "support/test.h"

#include "scene.h"
#include "world/blocks/reach.h"

static const vx_ivec3 origin = {{0, 0, 0}};

static vx_err check(const vx_world *world, vx_ivec3 eye_block, vx_ivec3 at) {
    return vx_check_reach(world, vx_pos_of_block_centre(eye_block), at, 6);
}

TEST(reach_ends_at_the_nearest_point_on_all_six_sides_anywhere_in_the_world) {
    const vx_ivec3 places[] = {origin, vx_i3(VX_WORLD_LIMIT - 9, 9 - VX_WORLD_LIMIT, 0)};
    for (size_t i = 0; i < VX_COUNT(places); i++) {
        vx_world *world = scene_create(places[i]);
        const vx_pos eye = vx_pos_of_block_centre(places[i]);
        for (vx_side side = 0; side < VX_SIDE_COUNT; side++) {
            vx_ivec3 at = vx_i3_add(places[i], vx_i3_scale(vx_side_normal(side), 6));
            assert_ok(vx_check_reach(world, eye, at, 5.5f));
            scene_set(world, at, SCENE_STONE);
            assert_ok(vx_check_reach(world, eye, at, 5.5f));
            assert_fails(vx_check_reach(world, eye, at, 5.49f), VX_ERR_REFUSED, "out of reach");
            assert_fails(vx_check_reach(world, eye, at, NAN), VX_ERR_REFUSED, "out of reach");
        }
        assert_fails(check(world, places[i], vx_i3(INT32_MIN, 0, 0)), VX_ERR_REFUSED, "outside");
        scene_destroy(world);
    }
}

static vx_ivec3 in_wall(vx_side side, int depth, int u, int v) {
    vx_ivec3 at = vx_i3_scale(vx_side_normal(side), depth);
    at.v[(side / 2 + 1) % 3] = u;
    at.v[(side / 2 + 2) % 3] = v;
    return at;
}

TEST(a_wall_is_in_sight_and_hides_what_is_behind_it_until_it_has_a_hole) {
    for (vx_side side = 0; side < VX_SIDE_COUNT; side++) {
        vx_world *world = scene_create(origin);
        for (int i = 0; i < 15 * 15; i++)
            scene_set(world, in_wall(side, 2, i % 15 - 7, i / 15 - 7),
                      side % 2 ? SCENE_STONE : SCENE_GLASS);
        for (int i = 0; i < 7 * 7; i++) {
            assert_ok(check(world, origin, in_wall(side, 2, i % 7 - 3, i / 7 - 3)));
            assert_fails(check(world, origin, in_wall(side, 3, i % 7 - 3, i / 7 - 3)),
                         VX_ERR_REFUSED, "out of sight");
        }
        scene_set(world, in_wall(side, 2, 0, 0), VX_AIR);
        assert_ok(check(world, origin, in_wall(side, 5, 0, 0)));
        scene_destroy(world);
    }
}

TEST(a_block_covered_on_its_six_faces_is_hidden_from_everywhere) {
    vx_world *world = scene_create(origin);
    for (vx_side side = 0; side < VX_SIDE_COUNT; side++)
        scene_set(world, vx_side_normal(side), SCENE_STONE);
    for (int i = 0; i < 7 * 7 * 7; i++) {
        vx_ivec3 eye = vx_i3(i % 7 - 3, i / 7 % 7 - 3, i / 49 - 3);
        if (!vx_i3_equal(eye, origin))
            assert_fails(check(world, eye, origin), VX_ERR_REFUSED, "out of sight");
    }
    scene_destroy(world);
}

TEST(a_block_partly_hidden_by_a_slab_is_in_sight) {
    vx_world *world = scene_create(origin);
    const vx_pos eye = vx_pos_move(vx_pos_of_block(origin), vx_v3(0.5f, 0.25f, 0.5f));
    scene_set(world, vx_i3(2, 0, 0), SCENE_SLAB);
    assert_ok(vx_check_reach(world, eye, vx_i3(3, 0, 0), 6));
    scene_destroy(world);
}

TEST(nobody_reaches_into_unloaded_space) {
    vx_world *world = scene_create(origin);
    assert_fails(check(world, vx_i3(30, 0, 0), vx_i3(33, 0, 0)), VX_ERR_NOT_LOADED, "33 0 0");
    scene_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reach_ends_at_the_nearest_point_on_all_six_sides_anywhere_in_the_world),
        cmocka_unit_test(a_wall_is_in_sight_and_hides_what_is_behind_it_until_it_has_a_hole),
        cmocka_unit_test(a_block_covered_on_its_six_faces_is_hidden_from_everywhere),
        cmocka_unit_test(a_block_partly_hidden_by_a_slab_is_in_sight),
        cmocka_unit_test(nobody_reaches_into_unloaded_space),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
