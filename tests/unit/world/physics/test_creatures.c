#include "arena.h"

static const vx_ivec3 origin = {{0, 0, 0}};

static const vx_controller *controller_of(const arena *a, const vx_actor *actor) {
    return vx_component_get(a->level, actor, VX_CONTROLLER);
}

static void tune(const arena *a, vx_actor *actor, const char *name, const char *text) {
    assert_ok(arena_set(a, actor, VX_CONTROLLER, name, text));
}

static void expect_state(const arena *a, const vx_actor *actor, const char *name, int seconds) {
    for (int i = 0; i < seconds * SECOND && strcmp(controller_of(a, actor)->state, name) != 0; i++)
        arena_run(a, 1);
    assert_string_equal(controller_of(a, actor)->state, name);
}

static void expect_unaware(const arena *a, const vx_actor *actor) {
    for (int i = 0; i < 6 * SECOND; i++) {
        arena_run(a, 1);
        assert_int_equal(controller_of(a, actor)->target, 0);
    }
}

static void move_to(const arena *a, vx_actor *actor, vx_vec3 at) {
    vx_motion motion = {.position = scene_pos(&a->scene, at), .up = VX_SIDE_POS_Y};
    vx_level_warp(a->level, actor, &motion);
}

static vx_block glass(const arena *a) {
    vx_block_type type = vx_block_type_default(&(vx_id){"test:glass"});
    type.flags &= ~(uint32_t)VX_BLOCK_OPAQUE;
    uint16_t number = 0;
    assert_ok(vx_block_types_define(a->scene.types, &type, &number));
    return number;
}

/* Returns where the creature ends. */
static vx_vec3 chase_halt_and_flee(vx_ivec3 chunk, bool floats) {
    arena *a = arena_flat(chunk, 30);
    vx_actor *player = arena_player(a, vx_v3(-15, 0, 3));
    vx_actor *creature =
        floats ? arena_floater(a, vx_v3(10, 12, 0)) : arena_walker(a, vx_v3(10, 0, 0));
    expect_state(a, creature, "chase", 2);
    assert_int_equal(controller_of(a, creature)->target, player->id);
    expect_state(a, creature, "halt", 9);
    arena_run(a, SECOND);
    assert_near(distance_between(creature, player), 4.6f, 0.4f);
    assert_near(vx_v3_length(creature->motion.velocity), 0, 0);
    vx_vec3 toward = vx_pos_delta(creature->motion.position, player->motion.position);
    assert_vector_near(creature->look, vx_v3_unit(toward), 0.01f);

    vx_vec3 at = arena_place(a, creature);
    move_to(a, player, vx_v3(at.x - 1, 0, at.z));
    expect_state(a, creature, "flee", 1);
    expect_state(a, creature, "halt", 2);
    assert_near(distance_between(creature, player), 4.4f, 0.6f);
    at = arena_place(a, creature);
    vx_level_destroy_actor(a->level, player);
    expect_state(a, creature, "idle", 1);
    assert_int_equal(controller_of(a, creature)->target, 0);
    arena_close(a);
    return at;
}

TEST(creatures_chase_halt_and_flee_alike_all_over_the_world) {
    for (int floats = 0; floats < 2; floats++) {
        vx_vec3 near = chase_halt_and_flee(origin, floats);
        vx_vec3 far = chase_halt_and_flee(vx_i3(62000000, -62000000, 62000000), floats);
        assert_vector_near(near, far, 0);
    }
}

TEST(a_player_in_the_open_is_noticed_from_every_side_at_any_moment) {
    arena *a = arena_flat(origin, 30);
    vx_random random = {1};
    vx_actor *creature = arena_walker(a, vx_v3(0, 0, 0));
    for (int round = 0; round < 40; round++) {
        move_to(a, creature, vx_v3(0, 0, 0));
        arena_run(a, (int)vx_random_below(&random, 6 * SECOND) + VX_THINK_STEPS);
        vx_vec3 way = random_vector(&random, 1);
        a->players = 0;
        vx_actor *player = arena_player(a, vx_v3_scale(vx_v3_unit(vx_v3(way.x, 0, way.z)), 20));
        expect_state(a, creature, "chase", 4);
        vx_level_destroy_actor(a->level, player);
    }
    arena_close(a);
}

TEST(sight_needs_range_and_the_field_of_view) {
    arena *a = arena_flat(origin, 30);
    vx_actor *sentry = arena_walker(a, vx_v3(0, 0, 0));
    tune(a, sentry, "wander_speed", "0");
    tune(a, sentry, "looks_around", "false");
    tune(a, sentry, "field_of_view", "90");
    tune(a, sentry, "sight", "20");
    arena_player(a, vx_v3(20.1f, 0, 0));
    arena_player(a, vx_v3(10, 0, 10.1f));
    arena_player(a, vx_v3(-6, 0, 0));
    expect_unaware(a, sentry);
    vx_actor *inside = arena_player(a, vx_v3(14, 0, -13.9f));
    expect_state(a, sentry, "chase", 1);
    assert_int_equal(controller_of(a, sentry)->target, inside->id);
    arena_close(a);
}

TEST(a_wall_hides_a_player_but_not_another_further_off) {
    arena *a = arena_flat(origin, 30);
    scene_fill(&a->scene, vx_i3(2, 0, -3), vx_i3(2, 3, 3), a->scene.stone);
    vx_actor *creature = arena_walker(a, vx_v3(0, 0, 0));
    tune(a, creature, "wander_speed", "0");
    tune(a, creature, "chase_speed", "0");
    arena_player(a, vx_v3(4, 0, 0));
    expect_unaware(a, creature);
    vx_actor *visible = arena_player(a, vx_v3(-20, 0, 0));
    expect_state(a, creature, "chase", 2);
    assert_int_equal(controller_of(a, creature)->target, visible->id);

    move_to(a, visible, vx_v3(6, 0, 0));
    expect_state(a, creature, "idle", 6);
    assert_int_equal(controller_of(a, creature)->target, 0);
    arena_close(a);
}

TEST(walkers_take_steps_and_both_kinds_get_round_obstacles) {
    static const struct {
        vx_ivec3 min, max;
        bool floats;
    } obstacles[] = {
        {{{0, 0, -30}}, {{1, 0, 29}}, false}, /* a step */
        {{{0, 0, 0}}, {{0, 5, 0}}, false},    /* a pillar */
        {{{0, 0, -4}}, {{0, 2, 4}}, false},   {{{-2, 0, -30}}, {{2, 2, 3}}, false},
        {{{0, 0, -4}}, {{0, 20, 4}}, true},   {{{0, 0, -30}}, {{0, 4, 29}}, true},
    };
    for (size_t i = 0; i < 3 * VX_COUNT(obstacles); i++) {
        arena *a = arena_flat(origin, 30);
        scene_fill(&a->scene, obstacles[i / 3].min, obstacles[i / 3].max, glass(a));
        arena_player(a, vx_v3(12, 0, 0.5f));
        vx_vec3 start = vx_v3(-8, 0, (float)(i % 3) * 3 - 2.5f);
        vx_actor *creature = (obstacles[i / 3].floats ? arena_floater : arena_walker)(a, start);
        expect_state(a, creature, "halt", 10);
        arena_close(a);
    }
}

TEST(a_walker_stays_on_its_island) {
    arena *a = arena_flat(origin, 3);
    scene_set(&a->scene, vx_i3(15, -1, 0), a->scene.stone);
    vx_actor *creature = arena_walker(a, vx_v3(0, 0, 0));
    float furthest = 0;
    for (int second = 0; second < 120; second++) {
        arena_run(a, SECOND);
        furthest = VX_MAX(furthest, vx_v3_length(arena_place(a, creature)));
    }
    assert_true(furthest > 2);
    vx_actor *player = arena_player(a, vx_v3(15.5f, 0, 0.5f));
    expect_state(a, creature, "chase", 4);
    arena_run(a, 30 * SECOND);
    move_to(a, player, vx_v3(0, 0, 0));
    arena_run(a, 30 * SECOND);
    assert_near(arena_place(a, creature).y, 0, 0);
    arena_close(a);
}

TEST(a_floater_drifts_about_near_its_home) {
    arena *a = arena_void(origin);
    vx_actor *creature = arena_floater(a, vx_v3(0, 0, 0));
    float furthest = 0;
    for (int second = 0; second < 600; second++) {
        arena_run(a, SECOND);
        furthest = VX_MAX(furthest, vx_v3_length(arena_place(a, creature)));
    }
    assert_near(furthest, 10, 6);
    arena_close(a);
}

TEST(a_walker_chases_round_a_planetoid) {
    enum { RADIUS = 14, SIDE = 2 * RADIUS + 1 };
    arena *a = arena_void(origin);
    vx_block clear = glass(a);
    for (int i = 0; i < SIDE * SIDE * SIDE; i++) {
        vx_ivec3 at = vx_i3(i % SIDE - RADIUS, i / SIDE % SIDE - RADIUS, i / SIDE / SIDE - RADIUS);
        if (vx_i3_length_squared(at) < (int64_t)RADIUS * RADIUS)
            scene_set(&a->scene, at, clear);
    }
    vx_emission core = {.kind = VX_EMITS_RADIAL, .strength = 20, .full_reach = 30, .reach = 40};
    vx_block_type type = *vx_block_type_of(a->scene.types, scene_emitter(&a->scene, core));
    type.flags &= ~(uint32_t)VX_BLOCK_OPAQUE;
    uint16_t number = 0;
    assert_ok(vx_block_types_define(a->scene.types, &type, &number));
    scene_set(&a->scene, origin, number);

    vx_random random = {2};
    vx_actor *creature = arena_walker(a, vx_v3(0, RADIUS + 1, 0));
    vx_actor *player = arena_player(a, vx_v3(RADIUS + 1, 0, 0));
    for (int round = 0; round < 20; round++) {
        move_to(a, player, vx_v3_scale(vx_v3_unit(random_vector(&random, 1)), RADIUS + 3));
        arena_run(a, 2 * SECOND);
        expect_state(a, creature, "halt", 25);
        assert_true(distance_between(creature, player) < 6);
    }
    arena_close(a);
}

TEST(a_creature_stops_when_its_mind_is_taken_away_or_the_game_pauses) {
    for (int way = 0; way < 4; way++) {
        arena *a = arena_flat(origin, 30);
        arena_player(a, vx_v3(25, 0, 0));
        vx_actor *creature = arena_walker(a, vx_v3(0, 0, 0));
        arena_run(a, SECOND);
        if (way == 0)
            tune(a, creature, "ai", "false");
        else if (way == 1)
            vx_component_enable(a->level, creature, VX_CONTROLLER, false);
        else if (way == 2)
            vx_component_detach(a->level, creature, VX_CONTROLLER);
        else
            assert_ok(vx_engine_pause(a->engine, true));
        arena_run(a, 3 * SECOND);
        assert_near(arena_place(a, creature).x, 3, 1.5f);
        arena_close(a);
    }
}

TEST(contradictory_distances_are_refused) {
    arena *a = arena_void(origin);
    vx_actor *creature = arena_floater(a, vx_v3(0, 0, 0));
    assert_fails(arena_set(a, creature, VX_CONTROLLER, "halt", "2"), VX_ERR_INVALID, "flee is 3");
    assert_near(controller_of(a, creature)->traits.halt, 5, 0);
    arena_close(a);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(creatures_chase_halt_and_flee_alike_all_over_the_world),
        cmocka_unit_test(a_player_in_the_open_is_noticed_from_every_side_at_any_moment),
        cmocka_unit_test(sight_needs_range_and_the_field_of_view),
        cmocka_unit_test(a_wall_hides_a_player_but_not_another_further_off),
        cmocka_unit_test(walkers_take_steps_and_both_kinds_get_round_obstacles),
        cmocka_unit_test(a_walker_stays_on_its_island),
        cmocka_unit_test(a_floater_drifts_about_near_its_home),
        cmocka_unit_test(a_walker_chases_round_a_planetoid),
        cmocka_unit_test(a_creature_stops_when_its_mind_is_taken_away_or_the_game_pauses),
        cmocka_unit_test(contradictory_distances_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
