#include "scene.h"

/* A player in a scene with a floor under the origin, and 20 m/s² toward it. */
typedef struct trial {
    scene scene;
    vx_physique physique;
    vx_motion motion;
} trial;

static const vx_ivec3 origin = {{0, 0, 0}};
static const vx_intent idle = {.jump = false}, leap = {.jump = true}, east = {.move = {{1, 0, 0}}};

static trial in_the_void(vx_ivec3 chunk) {
    trial t = {.scene = scene_create(chunk, 2), .physique = vx_player_physique()};
    t.motion = (vx_motion){scene_pos(&t.scene, vx_v3(0, 0, 0)), .up = VX_SIDE_POS_Y};
    return t;
}

/* Fills the blocks between two corners given in the frame of a turned scene. */
static void fill_turned(const trial *t, unsigned turn, vx_ivec3 min, vx_ivec3 end, vx_block block) {
    vx_ivec3 a = vx_orientation_apply(turn, min), b = vx_orientation_apply(turn, end);
    scene_fill(&t->scene, vx_i3(VX_MIN(a.x, b.x), VX_MIN(a.y, b.y), VX_MIN(a.z, b.z)),
               vx_i3(VX_MAX(a.x, b.x) - 1, VX_MAX(a.y, b.y) - 1, VX_MAX(a.z, b.z) - 1),
               vx_block_make((uint16_t)block, turn));
}

static vx_vec3 turned(unsigned turn, int x, int y, int z) {
    return vx_i3_to_v3(vx_orientation_apply(turn, vx_i3(x, y, z)));
}

static trial on_a_turned_floor(vx_ivec3 chunk, unsigned turn) {
    trial t = in_the_void(chunk);
    fill_turned(&t, turn, vx_i3(-12, -1, -12), vx_i3(12, 0, 12), t.scene.stone);
    scene_pull(&t.scene, vx_i3(30, 30, 30), turned(turn, 0, -20, 0));
    assert_ok(vx_physics_find_footing(t.scene.world, &t.physique,
                                      scene_pos(&t.scene, turned(turn, 0, 3, 0)), 8, &t.motion));
    return t;
}

static trial on_a_floor(void) {
    return on_a_turned_floor(origin, 0);
}

static vx_vec3 feet(const trial *t) {
    return vx_pos_delta(vx_pos_of_block(t->scene.origin), t->motion.position);
}

static void run(trial *t, vx_intent intent, int steps) {
    for (int i = 0; i < steps; i++) {
        assert_true(vx_physics_step(t->scene.world, &t->physique, intent, &t->motion));
        assert_true(vx_motion_fits(t->scene.world, &t->physique, &t->motion));
    }
}

/* Returns the greatest height along `up`. */
static float jump(trial *t, vx_vec3 move, vx_vec3 up) {
    float highest = 0;
    run(t, (vx_intent){move, true}, 1);
    for (int i = 0; i < 100 && !t->motion.grounded; i++) {
        run(t, (vx_intent){move, true}, 1);
        highest = VX_MAX(highest, vx_v3_dot(feet(t), up));
    }
    assert_true(t->motion.grounded);
    return highest;
}

TEST(walking_jumping_and_stepping_work_on_every_side) {
    for (unsigned turn = 0; turn < VX_ORIENTATIONS; turn++) {
        trial t = on_a_turned_floor(origin, turn);
        vx_vec3 up = turned(turn, 0, 1, 0), ahead = turned(turn, 1, 0, 0);
        fill_turned(&t, turn, vx_i3(2, 0, -1), vx_i3(3, 1, 1), t.scene.slab);
        fill_turned(&t, turn, vx_i3(3, 0, -1), vx_i3(9, 1, 1), t.scene.stone);
        fill_turned(&t, turn, vx_i3(4, 1, -1), vx_i3(5, 2, 1), t.scene.stair);
        fill_turned(&t, turn, vx_i3(5, 1, -1), vx_i3(9, 3, 1), t.scene.stone);
        fill_turned(&t, turn, vx_i3(8, 3, -1), vx_i3(9, 5, 1), t.scene.stone);
        assert_vector_near(feet(&t), vx_v3(0, 0, 0), 0);
        assert_near(jump(&t, up, up), 1.25f, 0.02f); /* steering upward adds nothing */
        run(&t, (vx_intent){ahead, false}, 30);
        assert_near(vx_v3_length(t.motion.velocity), 5, 0.001f);
        assert_near(vx_v3_dot(feet(&t), up), 0.5f, 0);
        run(&t, (vx_intent){ahead, false}, 100);
        jump(&t, ahead, up); /* two blocks are too high */
        assert_vector_near(feet(&t), vx_v3_add(vx_v3_scale(ahead, 7.7f), vx_v3_scale(up, 3)),
                           1e-4f);
        for (int i = 0; i < 100; i++) {
            run(&t, (vx_intent){vx_v3_scale(ahead, -1), false}, 1);
            assert_true(t.motion.grounded);
        }
        assert_near(vx_v3_dot(feet(&t), up), 0, 0);
        scene_destroy(&t.scene);
    }
}

TEST(a_body_gets_onto_a_slab_under_a_low_lintel_and_through_mist) {
    trial t = on_a_floor();
    scene_fill(&t.scene, vx_i3(1, 0, -1), vx_i3(1, 1, 0), t.scene.mist);
    scene_fill(&t.scene, vx_i3(3, 0, -1), vx_i3(3, 0, 0), t.scene.slab);
    scene_fill(&t.scene, vx_i3(3, 2, -1), vx_i3(3, 2, 0), t.scene.stone);
    t.physique.height = 1.4f;
    run(&t, east, 80);
    assert_true(feet(&t).x > 5);
    scene_destroy(&t.scene);
}

TEST(a_slanted_field_holds_a_body_still_and_lets_it_climb_uphill_only) {
    trial t = on_a_floor();
    scene_pull(&t.scene, vx_i3(29, 30, 30), vx_v3(15, 0, 0));
    scene_fill(&t.scene, vx_i3(2, 0, -1), vx_i3(11, 3, 0), t.scene.stone);
    scene_fill(&t.scene, vx_i3(-3, 0, -1), vx_i3(-3, 3, 0), t.scene.stone);
    vx_motion before = t.motion;
    run(&t, idle, 100);
    assert_true(vx_motion_equal(&t.motion, &before));
    run(&t, (vx_intent){.move = vx_v3(-1, 0, 0)}, 100);
    assert_vector_near(feet(&t), vx_v3(-1.7f, 0, 0), 1e-4f);
    run(&t, east, 120);
    assert_near(feet(&t).y, 4, 0);
    scene_destroy(&t.scene);
}

TEST(steering_cannot_pin_a_falling_body_to_a_slanted_wall) {
    trial t = in_the_void(origin);
    scene_pull(&t.scene, vx_i3(30, 30, 30), vx_v3(8, -9, 0));
    scene_fill(&t.scene, vx_i3(1, -9, -1), vx_i3(30, 3, 0), t.scene.stone);
    run(&t, east, 150);
    assert_true(t.motion.grounded);
    assert_near(feet(&t).y, 4, 0);
    scene_destroy(&t.scene);
}

TEST(up_follows_the_field_with_a_margin_and_only_where_there_is_room) {
    trial t = on_a_floor();
    t.motion.position = scene_pos(&t.scene, vx_v3(0.5f, 0, 0.5f));
    scene_fill(&t.scene, vx_i3(-1, 0, 0), vx_i3(1, 2, 0), t.scene.stone);
    scene_fill(&t.scene, vx_i3(0, 0, 0), vx_i3(0, 2, 0), VX_AIR);
    scene_pull(&t.scene, vx_i3(29, 30, 30), vx_v3(30, 0, 0));
    run(&t, idle, 20);
    assert_int_equal(t.motion.up, VX_SIDE_POS_Y);
    scene_pull(&t.scene, vx_i3(29, 30, 30), vx_v3(24, 0, 0));
    scene_fill(&t.scene, vx_i3(-1, 0, 0), vx_i3(-1, 2, 0), VX_AIR);
    run(&t, idle, 20);
    assert_int_equal(t.motion.up, VX_SIDE_POS_Y);
    scene_pull(&t.scene, vx_i3(29, 30, 30), vx_v3(30, 0, 0));
    run(&t, idle, 20);
    assert_int_equal(t.motion.up, VX_SIDE_NEG_X);
    assert_true(t.motion.grounded);
    assert_near(feet(&t).x, 1, 0);
    scene_destroy(&t.scene);
}

TEST(no_speed_passes_a_thin_wall) {
    trial t = in_the_void(origin);
    scene_fill(&t.scene, vx_i3(-4, -4, -4), vx_i3(3, 3, 3), t.scene.stone);
    scene_fill(&t.scene, vx_i3(-3, -3, -3), vx_i3(2, 3, 2), VX_AIR);
    scene_fill(&t.scene, vx_i3(-3, 3, -3), vx_i3(2, 3, 2), t.scene.slab);
    t.physique.width = t.physique.height = 0.0625f;
    vx_random random = {1};
    for (int i = 0; i < 2000; i++) {
        t.motion.velocity = random_vector(&random, i % 2 ? 100 : 1e15f);
        run(&t, idle, 5);
        assert_true(vx_coordinates_within(vx_pos_block(t.motion.position), -3, 3));
    }
    scene_destroy(&t.scene);
}

TEST(intents_that_are_too_long_or_not_numbers_gain_nothing) {
    trial t = on_a_floor();
    const float bad[] = {NAN, INFINITY, -INFINITY, 3e38f};
    for (size_t i = 0; i < VX_COUNT(bad); i++)
        run(&t, (vx_intent){.move = vx_v3(bad[i], 1, 0)}, 10);
    assert_vector_near(feet(&t), vx_v3(0, 0, 0), 0);
    run(&t, (vx_intent){.move = vx_v3(900, 0, 900)}, 20);
    assert_near(vx_v3_length(t.motion.velocity), 5, 0.001f);
    assert_ok(vx_physique_check(&t.physique));
    t.physique.height = NAN;
    assert_fails(vx_physique_check(&t.physique), VX_ERR_INVALID, "height");
    scene_destroy(&t.scene);
}

TEST(steering_flies_in_the_void_and_a_floater_ignores_fields) {
    trial t = in_the_void(origin);
    run(&t, (vx_intent){.move = vx_v3(0, 1, 0)}, 60);
    run(&t, leap, 10);
    assert_vector_near(t.motion.velocity, vx_v3(0, 10, 0), 0.001f);
    scene_pull(&t.scene, vx_i3(30, 30, 30), vx_v3(20, 0, 0));
    t.physique.floats = true;
    run(&t, (vx_intent){.move = vx_v3(0, 0, -1)}, 30);
    assert_vector_near(t.motion.velocity, vx_v3(0, 0, -5), 0.001f);
    scene_destroy(&t.scene);
}

TEST(a_body_waits_for_chunks_and_fields) {
    trial t = on_a_floor();
    vx_motion before = t.motion;
    vx_world_remove_chunk(t.scene.world, vx_i3(-1, -1, -1));
    assert_false(vx_physics_step(t.scene.world, &t.physique, east, &t.motion));
    assert_fails(vx_physics_find_footing(t.scene.world, &t.physique, before.position, 8, &t.motion),
                 VX_ERR_NOT_LOADED, "blocks");
    vx_world_remove_chunk(t.scene.world, origin);
    assert_false(vx_physics_step(t.scene.world, &t.physique, leap, &t.motion));
    assert_true(vx_motion_equal(&t.motion, &before));
    scene_destroy(&t.scene);
}

TEST(a_buried_body_gets_out) {
    trial t = on_a_floor();
    assert_true(vx_motion_overlaps_block(t.scene.types, &t.physique, &t.motion, vx_i3(-1, 1, 0),
                                         t.scene.slab));
    assert_false(vx_motion_overlaps_block(t.scene.types, &t.physique, &t.motion, vx_i3(0, -1, 0),
                                          t.scene.stone));
    scene_fill(&t.scene, vx_i3(-4, 0, -4), vx_i3(4, 7, 4), t.scene.stone);
    vx_motion found;
    assert_fails(vx_physics_find_footing(t.scene.world, &t.physique, t.motion.position, 4, &found),
                 VX_ERR_NOT_FOUND, "within 4 m");
    assert_ok(vx_physics_find_footing(t.scene.world, &t.physique, t.motion.position, 9, &found));
    for (int i = 0; i < 60; i++)
        assert_true(vx_physics_step(t.scene.world, &t.physique, idle, &t.motion));
    assert_near(feet(&t).y, 8, 0);
    assert_true(vx_motion_equal(&t.motion, &found));
    scene_destroy(&t.scene);
}

TEST(the_edge_of_the_world_is_a_wall) {
    trial t = in_the_void(vx_i3(VX_WORLD_LIMIT / VX_CHUNK_SIDE - 2, 0, 0));
    run(&t, east, 300);
    assert_near(feet(&t).x, 31.7f, 1e-4f);
    scene_destroy(&t.scene);
}

/* Random inputs in a closed, cluttered room whose field keeps changing. */
static uint64_t hash_of_a_romp(vx_ivec3 chunk) {
    trial t = in_the_void(chunk);
    const scene *s = &t.scene;
    vx_random random = {7};
    scene_fill(s, vx_i3(-8, -8, -8), vx_i3(7, 7, 7), s->stone);
    scene_fill(s, vx_i3(-7, -7, -7), vx_i3(6, 6, 6), VX_AIR);
    for (unsigned i = 0; i < 240; i++) {
        vx_block block = (vx_block[]){s->stone, s->slab, s->stair}[i / VX_ORIENTATIONS % 3];
        block = vx_block_make((uint16_t)block, i % VX_ORIENTATIONS);
        vx_ivec3 at = random_block(&random, 7);
        if (!vx_motion_overlaps_block(s->types, &t.physique, &t.motion, vx_i3_add(s->origin, at),
                                      block))
            scene_set(s, at, block);
    }
    vx_emission core = {.kind = VX_EMITS_RADIAL, .strength = 6, .full_reach = 9, .reach = 30};
    scene_set(s, vx_i3(9, 3, 1), scene_emitter(s, core));
    uint64_t hash = 0;
    for (int i = 0; i < 1000; i++) {
        if (i % 10 == 0)
            scene_pull(s, vx_i3(30, 30, 30), random_vector(&random, 15));
        run(&t, (vx_intent){random_vector(&random, 1), i % 5 == 0}, 20);
        assert_true(
            vx_coordinates_within(vx_i3_sub(vx_pos_block(t.motion.position), s->origin), -7, 8));
        for (int axis = 0; axis < 3; axis++)
            hash = vx_mix64(hash + (uint64_t)vx_units_of_metres(feet(&t)).v[axis] + t.motion.up);
    }
    scene_destroy(&t.scene);
    return hash;
}

TEST(the_same_inputs_give_the_same_path_at_the_origin_and_in_every_corner) {
    const uint64_t pinned = 0x5831c399f2b39c12;
    assert_int_equal(hash_of_a_romp(origin), pinned);
    const int32_t far = VX_WORLD_LIMIT / VX_CHUNK_SIDE - 2;
    for (int i = 0; i < 8; i++)
        assert_int_equal(
            hash_of_a_romp(vx_i3(i & 1 ? far : -far, i & 2 ? far : -far, i & 4 ? far : -far)),
            pinned);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(walking_jumping_and_stepping_work_on_every_side),
        cmocka_unit_test(a_body_gets_onto_a_slab_under_a_low_lintel_and_through_mist),
        cmocka_unit_test(a_slanted_field_holds_a_body_still_and_lets_it_climb_uphill_only),
        cmocka_unit_test(steering_cannot_pin_a_falling_body_to_a_slanted_wall),
        cmocka_unit_test(up_follows_the_field_with_a_margin_and_only_where_there_is_room),
        cmocka_unit_test(no_speed_passes_a_thin_wall),
        cmocka_unit_test(intents_that_are_too_long_or_not_numbers_gain_nothing),
        cmocka_unit_test(steering_flies_in_the_void_and_a_floater_ignores_fields),
        cmocka_unit_test(a_body_waits_for_chunks_and_fields),
        cmocka_unit_test(a_buried_body_gets_out),
        cmocka_unit_test(the_edge_of_the_world_is_a_wall),
        cmocka_unit_test(the_same_inputs_give_the_same_path_at_the_origin_and_in_every_corner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
