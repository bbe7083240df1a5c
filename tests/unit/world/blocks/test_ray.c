#include "support/test.h"

#include "core/random.h"
#include "scene.h"
#include "world/blocks/ray.h"

static const vx_ivec3 origin = {{0, 0, 0}};

static vx_pos point(float x, float y, float z) {
    return vx_pos_move(vx_pos_of_block(origin), vx_v3(x, y, z));
}

static vx_ray_outcome cast(const vx_world *world, vx_pos from, vx_vec3 delta) {
    return vx_world_ray(world, from, delta, VX_BLOCK_SOLID, NULL);
}

TEST(a_ray_reports_face_and_distance_from_all_six_sides) {
    vx_world *world = scene_create(origin);
    scene_set(world, origin, SCENE_STONE);
    for (vx_side side = 0; side < VX_SIDE_COUNT; side++) {
        vx_ivec3 normal = vx_side_normal(side);
        vx_pos from = vx_pos_of_block_centre(vx_i3_scale(normal, 5));
        vx_ray_hit hit;
        assert_int_equal(
            vx_world_ray(world, from, vx_v3_scale(vx_i3_to_v3(normal), -9), VX_BLOCK_SOLID, &hit),
            VX_RAY_HIT);
        assert_true(vx_i3_equal(hit.at, origin));
        assert_int_equal(hit.side, side);
        assert_float_equal(hit.distance, 4.5, 1e-6);
        assert_int_equal(cast(world, from, vx_v3_scale(vx_i3_to_v3(normal), -4.5f)), VX_RAY_CLEAR);
    }
    scene_destroy(world);
}

TEST(shapes_and_flags_decide_what_stops_a_ray) {
    vx_world *world = scene_create(origin);
    const vx_vec3 along = vx_v3(6, 0, 0);
    scene_set(world, origin, SCENE_SLAB);
    assert_int_equal(cast(world, point(-3, 0.75f, 0.5f), along), VX_RAY_CLEAR);
    scene_set(world, origin, vx_block_make(SCENE_SLAB, 4));
    assert_int_equal(cast(world, point(-3, 0.75f, 0.5f), along), VX_RAY_HIT);
    scene_set(world, origin, SCENE_GLASS);
    assert_int_equal(cast(world, point(-3, 0.75f, 0.5f), along), VX_RAY_HIT);
    assert_int_equal(vx_world_ray(world, point(-3, 0.75f, 0.5f), along, VX_BLOCK_OPAQUE, NULL),
                     VX_RAY_CLEAR);
    scene_destroy(world);
}

TEST(a_ray_may_leave_a_surface_but_finds_no_crack) {
    vx_world *world = scene_create(origin);
    scene_set(world, vx_i3(1, 0, 0), SCENE_STONE);
    scene_set(world, vx_i3(0, 1, 0), SCENE_STONE);
    assert_int_equal(cast(world, point(0.5f, 0.5f, 0.5f), vx_v3(3, 3, 0)), VX_RAY_HIT);
    assert_int_equal(cast(world, point(1, 0.5f, 0.5f), vx_v3(-3, 0, 0)), VX_RAY_CLEAR);
    assert_int_equal(cast(world, point(2, 0.5f, 0.5f), vx_v3(-0.1f, 0, 0)), VX_RAY_HIT);
    assert_int_equal(cast(world, point(1.5f, 0.5f, 0.5f), vx_v3(0, 0, 0)), VX_RAY_HIT);
    assert_int_equal(cast(world, point(0.5f, 0.5f, 0.5f), vx_v3(0, 0, 0)), VX_RAY_CLEAR);
    scene_destroy(world);
}

TEST(what_a_ray_cannot_know_is_not_called_clear) {
    vx_world *world = scene_create(origin);
    const vx_pos from = point(0.5f, 0.5f, 0.5f);
    assert_int_equal(cast(world, from, vx_v3(40, 0, 0)), VX_RAY_UNLOADED);
    assert_int_equal(cast(world, from, vx_v3(NAN, 0, 0)), VX_RAY_UNLOADED);
    for (int x = 2; x < 40; x++)
        vx_world_put_chunk(world, vx_i3(x, 0, 0), (vx_voxels){0});
    assert_int_equal(cast(world, from, vx_v3(VX_MAX_RAY_LENGTH, 0, 0)), VX_RAY_CLEAR);
    assert_int_equal(cast(world, from, vx_v3(VX_MAX_RAY_LENGTH + 1, 0, 0)), VX_RAY_UNLOADED);
    assert_int_equal(cast(world, from, vx_v3(3e38f, 0, 0)), VX_RAY_UNLOADED);
    scene_destroy(world);
}

static bool inside_shape(const vx_world *world, vx_pos pos) {
    vx_block block = VX_AIR;
    assert_true(vx_world_block(world, vx_pos_block(pos), &block));
    const vx_shape *shape = vx_block_shape(world->types, block);
    bool inside = shape->count > 0; /* the scene's shapes have one box at most */
    for (int axis = 0; axis < 3; axis++) {
        int cell = pos.offset.v[axis] % VX_UNITS_PER_BLOCK * VX_SHAPE_GRID / VX_UNITS_PER_BLOCK;
        inside &= cell >= shape->boxes[0].min[axis] && cell < shape->boxes[0].max[axis];
    }
    return inside;
}

static vx_vec3 random_vector(vx_random *random, float size) {
    vx_vec3 vector;
    for (int axis = 0; axis < 3; axis++)
        vector.v[axis] = vx_random_between(random, -size, size);
    return vector;
}

enum { RAYS = 300 };

/* Checks random rays against points along them. A clear ray's distance is -1. */
static void cast_among_slabs(vx_ivec3 centre, float distances[RAYS]) {
    vx_world *world = scene_create(centre);
    const vx_pos middle = vx_pos_of_block(centre);
    vx_random random = {4};
    for (unsigned i = 0; i < 600; i++)
        scene_set(world, vx_pos_block(vx_pos_move(middle, random_vector(&random, 8))),
                  vx_block_make(SCENE_SLAB, i % VX_ORIENTATIONS));
    for (int i = 0; i < RAYS; i++) {
        vx_pos from = vx_pos_move(middle, random_vector(&random, 4));
        vx_vec3 delta = random_vector(&random, 8), unit = vx_v3_unit(delta);
        vx_ray_hit hit = {.distance = vx_v3_length(delta)};
        bool met = vx_world_ray(world, from, delta, VX_BLOCK_SOLID, &hit) == VX_RAY_HIT;
        distances[i] = met ? hit.distance : -1;
        for (int cm = 0; (float)(cm + 1) / 100 < hit.distance; cm++)
            assert_false(
                inside_shape(world, vx_pos_move(from, vx_v3_scale(unit, (float)cm / 100))));
        if (met && hit.distance > 0) {
            vx_vec3 inward = vx_v3_scale(vx_i3_to_v3(vx_side_normal(hit.side)), -0.01f);
            assert_true(inside_shape(
                world, vx_pos_move(from, vx_v3_add(vx_v3_scale(unit, hit.distance), inward))));
        }
    }
    scene_destroy(world);
}

TEST(random_rays_stop_at_the_first_shape_and_alike_at_the_worlds_corner) {
    float near[RAYS], far[RAYS];
    cast_among_slabs(origin, near);
    cast_among_slabs(vx_i3(VX_WORLD_LIMIT - 16, 16 - VX_WORLD_LIMIT, VX_WORLD_LIMIT - 16), far);
    assert_memory_equal(near, far, sizeof near);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ray_reports_face_and_distance_from_all_six_sides),
        cmocka_unit_test(shapes_and_flags_decide_what_stops_a_ray),
        cmocka_unit_test(a_ray_may_leave_a_surface_but_finds_no_crack),
        cmocka_unit_test(what_a_ray_cannot_know_is_not_called_clear),
        cmocka_unit_test(random_rays_stop_at_the_first_shape_and_alike_at_the_worlds_corner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
