/* The player's physique on the base game's real terrain. */
#include "game.h"

#include "world/physics/physics.h"
#include "world/terrain/chunk.h"

enum { STEPS_PER_SECOND = 1000 / VX_STEP_MS, SEEDS = 8 };

typedef struct trip {
    test_game game;
    vx_world *world;
    vx_recipe recipe;
    vx_map known_regions;
    vx_physique physique;
    vx_motion motion;
    bool bare; /* of trees and other structures */
    vx_pos second_ago;
    int steps;
    vx_vec3 detour; /* the heading for this second, or zero */
    vx_random whim;
} trip;

static trip begin_trip(const char *terrain, uint64_t seed) {
    trip t = {.game = game_open(terrain, seed, (test_mod){0}), .physique = vx_player_physique()};
    assert_ok(vx_recipe_read(vx_writer_bytes(&t.game.recipe), &t.recipe));
    t.world = vx_world_create(t.game.types);
    vx_fields_create(t.world);
    return t;
}

static void end_trip(trip *t) {
    vx_fields_destroy(t->world->fields);
    vx_world_destroy(t->world);
    vx_map_free(&t->known_regions);
    vx_recipe_free(&t->recipe);
    game_close(&t->game);
}

static void load_around(trip *t, vx_ivec3 middle) {
    for (int i = 0; i < 27; i++) {
        vx_ivec3 step = vx_i3(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1), chunk = vx_i3_add(middle, step);
        vx_ivec3 region = vx_i3_add(vx_region_of_chunk(middle), step);
        if (!vx_map_put(&t->known_regions, vx_key_ivec3(region), t))
            game_load_emitters(&t->game, t->world->fields, region);
        if (!vx_world_chunk(t->world, chunk))
            vx_world_put_chunk(t->world, chunk,
                               t->bare
                                   ? vx_recipe_generate_ground(&t->game.generator->recipe, chunk)
                                   : vx_generate_chunk(t->game.generator, chunk));
    }
}

static void advance(trip *t, vx_intent intent) {
    if (!vx_physics_step(t->world, &t->physique, intent, &t->motion)) {
        load_around(t, vx_motion_centre(&t->physique, &t->motion).chunk);
        assert_true(vx_physics_step(t->world, &t->physique, intent, &t->motion));
    }
    assert_true(vx_motion_fits(t->world, &t->physique, &t->motion));
}

static void stand_at_spawn(trip *t, uint32_t number) {
    vx_pos hint = vx_generator_spawn(t->game.generator, number);
    load_around(t, hint.chunk);
    assert_ok(vx_physics_find_footing(t->world, &t->physique, hint, VX_SPAWN_RANGE, &t->motion));
}

static vx_vec3 seen_from(const trip *t, const vx_planetoid *body) {
    return vx_pos_delta(vx_pos_of_block_centre(body->centre),
                        vx_motion_centre(&t->physique, &t->motion));
}

static float altitude(const trip *t, const vx_planetoid *body) {
    return vx_v3_length(seen_from(t, body)) - (float)body->radius;
}

/* On the ground of this body, and not on that of a neighbour overhead. */
static bool stands_on(const trip *t, const vx_planetoid *body) {
    return t->motion.grounded && altitude(t, body) < t->recipe.relief + 2 &&
           vx_v3_dot(vx_i3_to_v3(vx_side_normal(t->motion.up)), seen_from(t, body)) > 0;
}

/* Tries another way for a second when stuck. The bare ground must be passable without that. */
static vx_vec3 past_trees(trip *t, vx_vec3 heading) {
    if (++t->steps % STEPS_PER_SECOND == 0) {
        const vx_vec3 side = vx_v3_cross(vx_i3_to_v3(vx_side_normal(t->motion.up)), heading);
        const float progress = vx_v3_dot(vx_pos_delta(t->second_ago, t->motion.position), heading);
        const bool stuck = vx_v3_length(t->detour) == 0 && progress < 1 && !t->bare;
        const float way = vx_random_below(&t->whim, 2) ? 1 : -1;
        t->detour = stuck
                        ? vx_v3_unit(vx_v3_sub(vx_v3_scale(side, way), vx_v3_scale(heading, 0.2f)))
                        : vx_v3(0, 0, 0);
        t->second_ago = t->motion.position;
    }
    return vx_v3_length(t->detour) > 0 ? t->detour : heading;
}

/* Follows a random great circle as a player would who holds "forward", and jumps only when stuck.
 */
static void walk_round(trip *t, const vx_planetoid *body, vx_random *random) {
    const float circle = 6.2831853f, slowest = 2; /* m/s */
    vx_vec3 any;
    for (int i = 0; i < 3; i++)
        any.v[i] = vx_random_between(random, -1, 1);
    vx_vec3 axis = vx_v3_unit(vx_v3_cross(seen_from(t, body), any));
    int allowed = (int)(circle * (float)body->radius / slowest * STEPS_PER_SECOND), turns = 0;
    float angle = 0, furthest = 0;
    for (int i = 0, stalled = 0; i < allowed && angle < circle; i++) {
        vx_vec3 out = vx_v3_unit(seen_from(t, body));
        vx_vec3 back_on_course = vx_v3_scale(axis, -2 * vx_v3_dot(out, axis));
        vx_vec3 heading = vx_v3_unit(vx_v3_add(vx_v3_cross(axis, out), back_on_course));
        uint8_t up = t->motion.up;
        advance(t, (vx_intent){past_trees(t, heading), stalled > STEPS_PER_SECOND / 2});
        turns += t->motion.up != up;
        angle += vx_v3_dot(vx_v3_cross(out, vx_v3_unit(seen_from(t, body))), axis);
        stalled = angle > furthest + 1e-4f || !t->motion.grounded ? 0 : stalled + 1;
        furthest = VX_MAX(furthest, angle);
    }
    assert_true(angle >= circle);
    assert_in_range(turns, 3, 10); /* a circle crosses four to six sides */
}

/* Walks to the point under `to`, then jumps and steers for it. */
static void cross(trip *t, const vx_planetoid *from, const vx_planetoid *to) {
    assert_false(stands_on(t, to));
    for (int i = 0; i < 120 * STEPS_PER_SECOND && !stands_on(t, to); i++) {
        vx_vec3 toward = vx_v3_unit(vx_v3_scale(seen_from(t, to), -1));
        vx_vec3 out = vx_v3_unit(seen_from(t, from));
        vx_vec3 level = vx_v3_sub(toward, vx_v3_scale(out, vx_v3_dot(toward, out)));
        bool beneath = vx_v3_dot(toward, out) > 0.98f;
        advance(t, (vx_intent){beneath ? toward : past_trees(t, vx_v3_unit(level)), beneath});
    }
    assert_true(stands_on(t, to));
}

TEST(a_new_player_walks_round_home_and_jumps_to_the_next_planetoid_and_back) {
    for (unsigned run = 0; run < 2 * SEEDS; run++) {
        const uint64_t seed = 1 + run % SEEDS;
        trip t = begin_trip("planetoids", seed);
        t.bare = run < SEEDS;
        vx_random random = {seed};
        vx_planetoids bodies;
        vx_node_planetoids(&t.recipe, vx_i3(0, 0, 0), &bodies);
        const vx_planetoid *next = &bodies.items[0], *home = &bodies.items[1];
        stand_at_spawn(&t, 0);
        assert_true(stands_on(&t, home));
        for (int lap = 0; lap < 3; lap++)
            walk_round(&t, home, &random);
        cross(&t, home, next);
        /* Someone who never looks down would walk into the mouth of a cave. */
        if (!next->open) {
            walk_round(&t, next, &random);
            cross(&t, next, home);
        }
        end_trip(&t);
    }
}

TEST(every_spawn_is_a_place_to_stand_still) {
    const char *const terrains[] = {"planetoids", "flat"};
    for (size_t i = 0; i < VX_COUNT(terrains); i++) {
        trip t = begin_trip(terrains[i], 9);
        for (uint32_t number = 0; number < 16; number++) {
            stand_at_spawn(&t, number);
            vx_motion start = t.motion;
            for (int step = 0; step < 10; step++)
                advance(&t, (vx_intent){.jump = false});
            assert_true(start.grounded && vx_motion_equal(&start, &t.motion));
        }
        end_trip(&t);
    }
}

TEST(flat_ground_pulls_evenly_all_the_way) {
    trip t = begin_trip("flat", 1);
    stand_at_spawn(&t, 0);
    assert_true(vx_pos_equal(t.motion.position, vx_pos_move((vx_pos){0}, vx_v3(0.5f, 0, 0.5f))));
    for (int i = 0; i < 3000; i++) {
        advance(&t, (vx_intent){vx_v3(-0.8f, 0, 0.6f), i % 100 == 0});
        vx_vec3 field = vx_v3(0, 0, 0);
        if (vx_field_at(t.world, t.motion.position, &field))
            assert_true(field.x == 0 && field.y == -20 && field.z == 0);
    }
    assert_float_equal(vx_pos_delta((vx_pos){0}, t.motion.position).x, -191, 1);
    end_trip(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_player_walks_round_home_and_jumps_to_the_next_planetoid_and_back),
        cmocka_unit_test(every_spawn_is_a_place_to_stand_still),
        cmocka_unit_test(flat_ground_pulls_evenly_all_the_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
