#include "arena.h"
#include "support/frames.h"

enum { EXTENT = 20 }; /* m */

static void assert_same_bits(const vx_motion *a, const vx_motion *b) {
    assert_true(vx_motion_equal(a, b));
    assert_memory_equal(&a->velocity, &b->velocity, sizeof a->velocity);
}

static void raise_hills(const arena *a, vx_random *random) {
    for (int i = 0; i < 300; i++) {
        vx_ivec3 at = random_block(random, EXTENT);
        at.y = 0;
        scene_fill(&a->scene, at, vx_i3_add(at, vx_i3(i % 2, i % 3, i % 4 / 2)), a->scene.stone);
    }
}

static vx_vec3 above_ground(vx_random *random) {
    vx_vec3 at = random_vector(random, EXTENT);
    at.y = fabsf(at.y) / 4;
    return at;
}

/* Nothing but its own steps moves it. */
static void add_loner(const arena *a, vx_random *random) {
    vx_actor *actor = arena_walker(a, above_ground(random));
    vx_component_detach(a->level, actor, VX_CONTROLLER);
    vx_body *body = vx_body_of(a->level, actor);
    const float largest = vx_random_below(random, 8) ? 2 : 8;
    body->weight = 0;
    body->physique.width = vx_random_between(random, 0.1f, largest);
    body->physique.height = vx_random_between(random, 0.1f, largest);
    body->physique.floats = !vx_random_below(random, 5);
}

static void disturb_body(const arena *a, vx_actor *actor, vx_random *random) {
    vx_body *body = vx_body_of(a->level, actor);
    const vx_ivec3 feet = vx_i3_sub(vx_pos_block(actor->motion.position), a->scene.origin);
    const vx_ivec3 beside = vx_i3_add(feet, random_block(random, 2));
    vx_block there;
    switch (vx_random_below(random, 8)) {
    case 0:
        body->intent = (vx_intent){random_vector(random, 1), !vx_random_below(random, 4)};
        break;
    case 1:
        body->physique.height = vx_random_between(random, 0.1f, 3);
        body->physique.floats = !vx_random_below(random, 5);
        break;
    case 2:
        vx_level_warp(a->level, actor,
                      &(vx_motion){.position = scene_pos(&a->scene, above_ground(random))});
        break;
    case 3:
        vx_level_destroy_actor(a->level, actor);
        add_loner(a, random);
        break;
    case 4:
        if (vx_world_block(a->scene.world, vx_i3_add(a->scene.origin, beside), &there))
            scene_set(&a->scene, beside, there == VX_AIR ? a->scene.stone : VX_AIR);
        break;
    case 5:
        actor->motion.velocity = random_vector(random, 1);
        break;
    default:
        body->intent = (vx_intent){0};
    }
}

static void disturb_world(const arena *a, int step, vx_random *random) {
    const scene *s = &a->scene;
    const vx_ivec3 chunk = vx_i3_add(vx_chunk_of_block(s->origin), vx_i3(0, -1, 0));
    const vx_block oddities[] = {s->slab, s->stair, s->mist};
    if (step == 200 || step == 400 || step == 1100) { /* by block, and on the lattice */
        const int reach = step == 200 ? 12 : 40;
        scene_set(s, vx_i3(step / 100, 9, 3),
                  scene_emitter(s, (vx_emission){VX_EMITS_RADIAL, 25, reach / 2, .reach = reach}));
    } else if (step == 300 || step == 500) {
        scene_set(s, vx_i3(step / 100 - 1, 9, 3), VX_AIR);
    } else if (step == 600) {
        vx_world_remove_chunk(s->world, chunk);
    } else if (step == 700) {
        vx_world_put_chunk(s->world, chunk, (vx_voxels){.uniform = s->stone});
    } else if (step == 800) {
        for (int i = 0; i < 60; i++) /* some with so many kinds that their palettes are wide */
            scene_set(s, vx_i3(i % 10 * 3 - 20, 0, i / 10 * 2),
                      vx_block_make((uint16_t)oddities[i % 3], (unsigned)i % VX_ORIENTATIONS));
    } else if (step == 900) { /* more than are listed */
        for (int i = 0; i < VX_MAX_TOUCHED; i++)
            vx_world_touch_chunk(s->world, vx_i3(i, 1000, 0));
        scene_fill(s, vx_i3(-EXTENT, 0, -EXTENT), vx_i3(0, 3, 0), VX_AIR);
        scene_fill(s, vx_i3(-EXTENT, -1, -EXTENT), vx_i3(-10, -1, 0), VX_AIR);
    } else if (step == 1300) {
        vx_block_type type = *vx_block_type_of(s->types, s->stone);
        uint16_t number;
        type.shapes[0].boxes[0].max[1] = (uint8_t)(4 + vx_random_below(random, 8));
        assert_ok(vx_block_types_define(s->types, &type, &number));
    }
}

static void compare_with_plain_steps(vx_ivec3 chunk) {
    enum { BODIES = 200 };
    arena *a = arena_flat(chunk, 32);
    vx_level *level = a->level;
    vx_random random = {7};
    raise_hills(a, &random);
    for (int i = 0; i < BODIES; i++)
        add_loner(a, &random);
    size_t still = 0, waiting = 0;
    for (int step = 0; step < 1400; step++) {
        vx_engine_begin_frame(a->engine);
        vx_motion expected[BODIES], before[BODIES];
        bool stepped[BODIES];
        for (int i = 0; i < BODIES; i++) {
            const vx_actor *actor = level->actors.items[i];
            const vx_body *body = vx_body_of(level, actor);
            expected[i] = before[i] = actor->motion;
            stepped[i] = vx_physics_step(level->world, &body->physique, body->intent, &expected[i]);
        }
        vx_engine_simulate(a->engine);
        for (int i = 0; i < BODIES; i++) {
            const vx_actor *actor = level->actors.items[i];
            const bool changed = vx_level_changed_since(level, actor->slot, level->tick);
            assert_same_bits(&actor->motion, &expected[i]);
            assert_int_equal(vx_body_of(level, actor)->waiting, !stepped[i]);
            assert_true(changed || vx_motion_equal(&before[i], &expected[i]));
            assert_false(vx_actor_is_misfiled(actor));
            still += !changed;
            waiting += !stepped[i];
        }
        vx_engine_end_frame(a->engine);
        for (int i = 0; i < 3; i++)
            disturb_body(a, level->actors.items[vx_random_below(&random, BODIES)], &random);
        disturb_world(a, step, &random);
    }
    assert_true(still > 20000 && waiting > 500);
    arena_close(a);
}

TEST(kept_surroundings_change_no_step_whatever_happens_to_world_and_bodies) {
    compare_with_plain_steps(vx_i3(0, 0, 0));
    compare_with_plain_steps(vx_i3(VX_WORLD_LIMIT / VX_CHUNK_SIDE - 2, -60000000, 5));
}

TEST(probes_and_shoves_are_the_same_with_any_surroundings) {
    arena *a = arena_flat(vx_i3(0, 0, 0), 32);
    vx_world *world = a->scene.world;
    vx_random random = {9};
    raise_hills(a, &random);
    scene_set(&a->scene, vx_i3(3, 0, 3), a->scene.stair);
    vx_world_remove_chunk(world, vx_i3(1, 0, 0));
    const vx_physique physique = vx_player_physique();
    for (int i = 0; i < 5000; i++) {
        vx_motion plain = vx_spawn_def_at(scene_pos(&a->scene, above_ground(&random))).motion;
        vx_motion quick = plain;
        vx_surroundings near = {0};
        const vx_ivec3 centre = vx_i3_add(vx_pos_block(plain.position), random_block(&random, 3));
        vx_surroundings_read(&near, world, vx_i4_of(centre), (vx_f4){0});
        vx_vec3 way = random_vector(&random, 2);
        vx_physics_shove(world, NULL, &physique, way, &plain);
        vx_physics_shove(world, &near, &physique, way, &quick);
        assert_same_bits(&plain, &quick);
        way.y = 0;
        assert_int_equal(vx_physics_probe(world, NULL, &physique, way, &plain),
                         vx_physics_probe(world, &near, &physique, way, &quick));
        assert_same_bits(&plain, &quick);
    }
    arena_close(a);
}

TEST(shoves_between_steps_are_the_same_with_surroundings) {
    arena *a = arena_flat(vx_i3(0, 0, 0), 32);
    vx_world *world = a->scene.world;
    vx_random random = {13};
    raise_hills(a, &random);
    vx_physique physique = vx_player_physique();
    vx_motion plain = vx_spawn_def_at(scene_pos(&a->scene, vx_v3(0, 5, 0))).motion, quick = plain;
    vx_surroundings near = {0};
    vx_intent intent = {0};
    for (int i = 0; i < 5000; i++) {
        if (i % 50 == 0)
            intent.move = random_vector(&random, 0.3f);
        physique.floats = i % 1000 > 700;
        assert_true(vx_physics_step(world, &physique, intent, &plain));
        assert_int_not_equal(vx_physics_step_among(world, &near, &physique, &intent, &quick),
                             VX_STEP_WAITS);
        const vx_vec3 way = random_vector(&random, i % 4 ? 0 : 0.06f);
        vx_physics_shove(world, NULL, &physique, way, &plain);
        vx_physics_shove(world, &near, &physique, way, &quick);
        assert_same_bits(&plain, &quick);
    }
    arena_close(a);
}

static arena *crowded_arena(vx_team *team) {
    arena *a = arena_flat(vx_i3(0, 0, 0), 32);
    vx_random random = {11};
    a->engine->def.team = team;
    a->level->max_actors = SIZE_MAX;
    raise_hills(a, &random);
    arena_player(a, vx_v3(0, 4, 0));
    for (int i = 0; i < VX_BODIES_WORTH_THREADS; i++) {
        vx_vec3 at = random_vector(&random, 30);
        at.y = fabsf(at.y);
        vx_actor *actor = i % 3 ? arena_walker(a, at) : arena_floater(a, at);
        vx_body_of(a->level, actor)->intent.move = random_vector(&random, 1);
    }
    return a;
}

TEST(threads_change_no_result) {
    vx_team *team;
    assert_ok(vx_team_create(3, &team));
    arena *arenas[] = {crowded_arena(NULL), crowded_arena(team)};
    for (int step = 0; step < 40; step++)
        for (int i = 0; i < 2; i++) {
            const arena *a = arenas[i];
            vx_inputs_offer(&arenas[i]->inputs[0],
                            &(vx_input){a->level->tick + 1, .intent.move = vx_v3(1, 0, 0)});
            if (step == 20) /* so that cells are built in the middle of a pass */
                vx_fields_follow_types(a->scene.fields);
            test_run_frames(a->engine, 1);
        }
    assert_int_equal(arenas[0]->level->random.state, arenas[1]->level->random.state);
    for (size_t i = 0; i < arenas[0]->level->actors.count; i++) {
        const vx_actor *one = arenas[0]->level->actors.items[i];
        const vx_actor *other = arenas[1]->level->actors.items[i];
        assert_same_bits(&one->motion, &other->motion);
        assert_memory_equal(one->grid_index, other->grid_index, sizeof one->grid_index);
    }
    arena_close(arenas[0]);
    arena_close(arenas[1]);
    vx_team_destroy(team);
}

TEST(the_field_under_a_body_that_stands_still_does_not_expire) {
    arena *a = arena_flat(vx_i3(0, 0, 0), 8);
    const vx_actor *player = arena_player(a, vx_v3(1, 0, 1));
    test_run_frames(a->engine, 40);
    const uint64_t revision = vx_field_cell_of(a->scene.world, player->chunk)->revision;
    for (int step = 0; step < 3 * VX_SWEEP_STEPS; step++) {
        test_run_frames(a->engine, 1);
        vx_fields_expire_some(a->scene.fields);
    }
    assert_int_equal(vx_field_cell_of(a->scene.world, player->chunk)->revision, revision);
    arena_close(a);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kept_surroundings_change_no_step_whatever_happens_to_world_and_bodies),
        cmocka_unit_test(probes_and_shoves_are_the_same_with_any_surroundings),
        cmocka_unit_test(shoves_between_steps_are_the_same_with_surroundings),
        cmocka_unit_test(threads_change_no_result),
        cmocka_unit_test(the_field_under_a_body_that_stands_still_does_not_expire),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
