#include "arena.h"

static const vx_ivec3 origin = {{0, 0, 0}};

static vx_route *send(const arena *a, vx_actor *actor, vx_vec3 to) {
    vx_route *errand;
    const vx_errand_def def = {.place = scene_pos(&a->scene, to), .within = 1, .speed = 4};
    assert_ok(vx_errand_start(&a->engine->routes, a->level, actor, &def, &errand));
    return errand;
}

/* Fails the test unless the errand ends within that time. */
static bool await(const arena *a, vx_route *errand, int seconds) {
    for (int step = 0; step < seconds * SECOND && vx_errand_state_of(errand) == VX_ERRAND_RUNS;
         step++)
        arena_run(a, 1);
    const vx_errand_state state = vx_errand_state_of(errand);
    assert_int_not_equal(state, VX_ERRAND_RUNS);
    vx_errand_release(&a->engine->routes, a->level, errand);
    return state == VX_ERRAND_ARRIVED;
}

static void expect_arrival(const arena *a, vx_actor *actor, vx_vec3 to, int seconds) {
    assert_true(await(a, send(a, actor, to), seconds));
    assert_vector_near(arena_place(a, actor), to, 1.001f);
}

static vx_physique *physique_of(const arena *a, const vx_actor *actor) {
    return &vx_body_of(a->level, actor)->physique;
}

static vx_block glass(const arena *a) {
    vx_block_type type = vx_block_type_default(&(vx_id){"test:glass"});
    type.flags &= ~(uint32_t)VX_BLOCK_OPAQUE;
    uint16_t number = 0;
    assert_ok(vx_block_types_define(a->scene.types, &type, &number));
    return number;
}

enum { ROOMS = 8 };

/* Rooms of `width` blocks from (1, 0, 1) on, with one way between any two. */
static void carve(const arena *a, int width, int x, int z, bool seen[ROOMS][ROOMS],
                  vx_random *random) {
    static const int ways[][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    const uint32_t first = vx_random_below(random, 4);
    seen[x][z] = true;
    for (uint32_t turn = 0; turn < 4; turn++) {
        const int to_x = x + ways[(first + turn) % 4][0], to_z = z + ways[(first + turn) % 4][1];
        if (to_x < 0 || to_x >= ROOMS || to_z < 0 || to_z >= ROOMS || seen[to_x][to_z])
            continue;
        const int pitch = width + 1;
        scene_fill(&a->scene, vx_i3(VX_MIN(x, to_x) * pitch + 1, 0, VX_MIN(z, to_z) * pitch + 1),
                   vx_i3(VX_MAX(x, to_x) * pitch + width, 1, VX_MAX(z, to_z) * pitch + width),
                   VX_AIR);
        carve(a, width, to_x, to_z, seen, random);
    }
}

static arena *maze(vx_ivec3 chunk, int width) {
    arena *a = arena_flat(chunk, 30);
    scene_fill(&a->scene, origin, vx_i3(ROOMS * (width + 1), 2, ROOMS * (width + 1)), glass(a));
    carve(a, width, 0, 0, (bool[ROOMS][ROOMS]){0}, &(vx_random){(uint64_t)width});
    return a;
}

static vx_vec3 cross_maze(vx_ivec3 chunk, int width, bool floats) {
    arena *a = maze(chunk, width);
    const float first = 1 + (float)width / 2,
                last = (float)(ROOMS * (width + 1)) - (float)width / 2;
    vx_actor *actor = (floats ? arena_floater : arena_walker)(a, vx_v3(first + 0.1f, 0, first));
    physique_of(a, actor)->width = (float)width - 0.3f;
    expect_arrival(a, actor, vx_v3(last, 0, last), 50);
    const vx_vec3 end = arena_place(a, actor);
    arena_close(a);
    return end;
}

TEST(narrow_wide_and_flying_bodies_get_through_a_maze_alike_all_over_the_world) {
    const vx_vec3 near = cross_maze(origin, 1, false);
    assert_vector_near(cross_maze(vx_i3(62000000, -62000000, 62000000), 1, false), near, 0);
    cross_maze(origin, 2, false);
    cross_maze(origin, 1, true);
}

TEST(only_a_creature_that_finds_paths_chases_through_a_maze) {
    arena *a = maze(origin, 1);
    const vx_actor *player = arena_player(a, vx_v3(15.5f, 0, 15.5f));
    vx_actor *clever = arena_walker(a, vx_v3(1.5f, 0, 1.5f));
    assert_ok(arena_set(a, clever, VX_CONTROLLER, "flee", "0"));
    assert_ok(arena_set(a, clever, VX_CONTROLLER, "halt", "1.2"));
    arena_run(a, 3 * SECOND);
    assert_null(a->engine->routes.all);
    assert_ok(arena_set(a, clever, VX_CONTROLLER, "pathfinding", "true"));
    for (int second = 0; second < 60 && distance_between(clever, player) > 1.3f; second++)
        arena_run(a, SECOND);
    assert_true(distance_between(clever, player) < 1.3f);
    arena_run(a, SECOND);
    assert_int_equal(a->engine->routes.end, 0);
    arena_close(a);
}

TEST(a_walker_jumps_out_of_a_pit_if_it_can) {
    arena *a = arena_flat(origin, 12);
    scene_fill(&a->scene, vx_i3(-12, 0, -12), vx_i3(11, 1, 11), a->scene.stone);
    scene_fill(&a->scene, vx_i3(0, 0, 0), vx_i3(1, 1, 1), VX_AIR);
    vx_actor *actor = arena_walker(a, vx_v3(0.7f, 0, 0.9f));
    assert_false(await(a, send(a, actor, vx_v3(8.5f, 2, 3.5f)), 2));
    physique_of(a, actor)->jump_speed = 9.5f;
    expect_arrival(a, actor, vx_v3(8.5f, 2, 3.5f), 5);
    expect_arrival(a, actor, vx_v3(0.5f, 0, 0.5f), 5);

    /* Without stepping, by a ledge that leads away from the goal. */
    physique_of(a, actor)->jump_speed = 7.25f;
    physique_of(a, actor)->step_height = 0;
    scene_set(&a->scene, vx_i3(-1, 1, 0), VX_AIR);
    expect_arrival(a, actor, vx_v3(8.5f, 2, 3.5f), 8);
    arena_close(a);
}

TEST(a_walker_jumps_a_gap_and_never_off_a_cliff) {
    for (int gap = 1; gap <= 4; gap++) {
        arena *a = arena_flat(origin, 12);
        scene_fill(&a->scene, vx_i3(0, -1, -12), vx_i3(gap - 1, -1, 11), VX_AIR);
        vx_actor *actor = arena_walker(a, vx_v3(-8, 0, 3));
        assert_int_equal(await(a, send(a, actor, vx_v3(9, 0, -3)), 9), gap <= 2);
        assert_near(arena_place(a, actor).y, 0, 0);
        arena_close(a);
    }
}

TEST(a_goal_on_the_very_corner_of_a_ledge_is_reached) {
    arena *a = arena_flat(origin, 3);
    expect_arrival(a, arena_walker(a, vx_v3(0, 0, 0)), vx_v3(3.28f, 0, 3.28f), 3);
    arena_close(a);
}

TEST(it_finds_another_way_when_the_world_changes_or_it_is_moved) {
    arena *a = arena_flat(origin, 20);
    vx_actor *actor = arena_walker(a, vx_v3(-10, 0, 0));
    vx_route *errand = send(a, actor, vx_v3(10, 0, 0));
    arena_run(a, SECOND);
    scene_fill(&a->scene, vx_i3(0, 0, -6), vx_i3(0, 3, 6), a->scene.stone);
    arena_run(a, 3 * SECOND);
    vx_knock_back(a->level, actor, vx_v3(-8, 6, 0));
    arena_run(a, 2 * SECOND);
    vx_level_warp(a->level, actor,
                  &(vx_motion){scene_pos(&a->scene, vx_v3(-5, 3, 0)), .up = VX_SIDE_POS_Y});
    assert_true(await(a, errand, 10));
    arena_close(a);
}

enum { RADIUS = 14, SIDE = 2 * RADIUS + 1 };

static arena *planetoid(bool cubic) {
    arena *a = arena_void(origin);
    for (int i = 0; i < SIDE * SIDE * SIDE; i++) {
        const vx_ivec3 at =
            vx_i3(i % SIDE - RADIUS, i / SIDE % SIDE - RADIUS, i / SIDE / SIDE - RADIUS);
        if (cubic ? vx_coordinates_within(at, -RADIUS / 2, RADIUS / 2 + 1)
                  : vx_i3_length_squared(at) < (int64_t)RADIUS * RADIUS)
            scene_set(&a->scene, at, a->scene.stone);
    }
    const vx_emission core = {VX_EMITS_RADIAL, .strength = 20, .full_reach = 30, .reach = 40};
    scene_set(&a->scene, origin, scene_emitter(&a->scene, core));
    return a;
}

TEST(a_walker_gets_round_a_ball_and_over_the_edges_of_a_cube) {
    for (int cubic = 0; cubic < 2; cubic++) {
        arena *a = planetoid(cubic);
        vx_actor *actor = arena_walker(a, vx_v3(0.5f, cubic ? RADIUS / 2 + 1 : RADIUS, 0.5f));
        vx_random random = {3};
        unsigned sides = 0;
        for (int round = 0; round < 16; round++) {
            /* The first is on the far side. */
            const vx_vec3 way = round ? vx_v3_unit(random_vector(&random, 1)) : vx_v3(0, -1, 0);
            vx_motion goal;
            assert_ok(vx_physics_find_footing(a->scene.world, physique_of(a, actor),
                                              scene_pos(&a->scene, vx_v3_scale(way, RADIUS + 3)),
                                              20, &goal));
            expect_arrival(a, actor,
                           vx_pos_delta(scene_pos(&a->scene, vx_v3(0, 0, 0)), goal.position), 25);
            sides |= 1u << actor->motion.up;
        }
        assert_true(__builtin_popcount(sides) >= 5);
        arena_close(a);
    }
}

TEST(searches_share_a_budget_and_hopeless_ones_hold_up_no_easy_one) {
    enum { HOPELESS = 20, PLACES = 60 * 60 };
    arena *a = arena_flat(origin, 30);
    vx_route *hopeless[HOPELESS];
    for (int i = 0; i < HOPELESS; i++)
        hopeless[i] = send(a, arena_walker(a, vx_v3((float)i - 9.5f, 0, 9.5f)),
                           vx_v3((float)i - 9.5f, 9, 9.5f));
    arena_run(a, 25);
    expect_arrival(a, arena_walker(a, vx_v3(0, 0, 0)), vx_v3(5, 0, 0), 2);
    for (int i = 0; i < HOPELESS; i++)
        assert_false(await(a, hopeless[i], 30));
    /* Each has tried eight strides from every place. */
    assert_true(a->level->tick > HOPELESS * PLACES * 8 / VX_MAX_PATH_WORK);
    arena_close(a);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(narrow_wide_and_flying_bodies_get_through_a_maze_alike_all_over_the_world),
        cmocka_unit_test(only_a_creature_that_finds_paths_chases_through_a_maze),
        cmocka_unit_test(a_walker_jumps_out_of_a_pit_if_it_can),
        cmocka_unit_test(a_walker_jumps_a_gap_and_never_off_a_cliff),
        cmocka_unit_test(a_goal_on_the_very_corner_of_a_ledge_is_reached),
        cmocka_unit_test(it_finds_another_way_when_the_world_changes_or_it_is_moved),
        cmocka_unit_test(a_walker_gets_round_a_ball_and_over_the_edges_of_a_cube),
        cmocka_unit_test(searches_share_a_budget_and_hopeless_ones_hold_up_no_easy_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
