#include "support/test.h"

#include "client/prediction.h"
#include "world/field/field.h"

enum { STEPS = 40, START = 1000 };

static const vx_input_packet EAST = {.move = {{127, 0, 0}}};
static const vx_ivec3 WALL[] = {{{10, 0, 8}}, {{10, 1, 8}}};

static vx_field_cell *pull(int strength) {
    return vx_field_cell_create(vx_i3(0, -strength * VX_FIELD_UNITS, 0), NULL, NULL);
}

/* A chunk of air on a chunk of type 1. */
static vx_world *floor_world(void) {
    vx_world *world = vx_world_create(vx_block_types_create());
    vx_block_type stone = vx_block_type_default(&(vx_id){"base:stone"});
    uint16_t number;
    assert_ok(vx_block_types_define(world->types, &stone, &number));
    vx_world_put_chunk(world, vx_i3(0, -1, 0), (vx_voxels){.uniform = number})->field = pull(20);
    vx_world_put_chunk(world, vx_i3(0, 0, 0), (vx_voxels){0})->field = pull(20);
    return world;
}

static vx_motion standing(void) {
    return (vx_motion){.position = vx_pos_move(vx_pos_of_block(vx_i3(8, 0, 8)), vx_v3(0, 0, 0.5f)),
                       .up = VX_SIDE_POS_Y,
                       .grounded = true};
}

static vx_prediction *start(void) {
    vx_prediction *prediction = VX_NEW(vx_prediction);
    vx_prediction_start(prediction, floor_world());
    prediction->enabled = true;
    prediction->step = prediction->confirmed_step = START;
    vx_motion motion = standing();
    vx_prediction_confirm(prediction, START, &motion);
    vx_prediction_replay(prediction);
    return prediction;
}

static void finish(vx_prediction *prediction) {
    vx_world *world = prediction->world;
    vx_block_types *types = world->types;
    vx_prediction_free(prediction);
    free(prediction);
    vx_world_destroy(world);
    vx_block_types_destroy(types);
}

static void build_wall(vx_prediction *prediction, uint64_t after_step, vx_block block) {
    for (size_t i = 0; i < VX_COUNT(WALL); i++)
        vx_prediction_change(
            prediction, (vx_timed_change){VX_CHANGE_BLOCK, after_step, WALL[i], .block = block});
}

static void remove_wall(vx_prediction *prediction, uint64_t after_step) {
    build_wall(prediction, after_step, VX_AIR);
}

static void replace_chunk(vx_prediction *prediction, uint64_t after_step) {
    vx_prediction_change(prediction,
                         (vx_timed_change){VX_CHANGE_VOXELS, after_step, .voxels = {0}});
}

static void reverse_field(vx_prediction *prediction, uint64_t after_step) {
    vx_prediction_change(prediction,
                         (vx_timed_change){VX_CHANGE_FIELD, after_step, .field = pull(-3)});
}

static void slow_down(vx_prediction *prediction, uint64_t after_step) {
    vx_physique physique = vx_player_physique();
    physique.walk_speed = 1;
    vx_prediction_plan_physique(prediction, (vx_timed_physique){after_step, .physique = physique});
}

/* Walks at a wall, and hears of a change that holds after `step` only once `heard` are taken. */
static vx_motion walk(void (*change)(vx_prediction *, uint64_t), int step, int heard) {
    vx_prediction *prediction = start();
    build_wall(prediction, 0, 1);
    for (int taken = 0; taken <= STEPS; taken++) {
        if (taken == heard)
            change(prediction, START + (uint64_t)step);
        if (taken == heard && heard > step)
            vx_prediction_replay(prediction);
        if (taken < STEPS)
            vx_prediction_step(prediction, EAST);
    }
    assert_true(vx_prediction_sighted(prediction));
    vx_motion motion = *vx_prediction_motion(prediction);
    finish(prediction);
    return motion;
}

TEST(a_change_heard_late_counts_from_its_own_step) {
    const struct {
        void (*change)(vx_prediction *, uint64_t);
        int step;
    } cases[] = {{remove_wall, 32}, {replace_chunk, 32}, {reverse_field, 32}, {slow_down, 5}};
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        int step = cases[i].step;
        vx_motion timely = walk(cases[i].change, step, step);
        vx_motion late = walk(cases[i].change, step, STEPS);
        vx_motion a_step_off = walk(cases[i].change, step + 1, STEPS);
        assert_true(vx_motion_equal(&timely, &late));
        assert_false(vx_motion_equal(&timely, &a_step_off));
    }
}

TEST(only_a_different_state_asks_for_a_replay) {
    vx_prediction *prediction = start();
    for (int i = 0; i < 10; i++)
        vx_prediction_step(prediction, EAST);
    vx_pos predicted = vx_prediction_motion(prediction)->position;
    vx_motion truth = vx_prediction_record(prediction, START + 3)->after;
    vx_prediction_confirm(prediction, START + 3, &truth);
    assert_false(prediction->outdated);

    truth = vx_prediction_record(prediction, START + 5)->after;
    truth.position = vx_pos_move(truth.position, vx_v3(0, 0, 2));
    vx_prediction_confirm(prediction, START + 5, &truth);
    vx_prediction_replay(prediction);
    assert_true(vx_pos_equal(vx_prediction_motion(prediction)->position,
                             vx_pos_move(predicted, vx_v3(0, 0, 2))));
    finish(prediction);
}

TEST(missing_ground_is_waited_for_and_then_made_up) {
    vx_prediction *prediction = start();
    vx_world_remove_chunk(prediction->world, vx_i3(0, 0, 0));
    for (int i = 0; i < 10; i++)
        vx_prediction_step(prediction, EAST);
    vx_motion motion = standing();
    assert_false(vx_prediction_sighted(prediction));
    assert_true(vx_motion_equal(vx_prediction_motion(prediction), &motion));

    vx_world_put_chunk(prediction->world, vx_i3(0, 0, 0), (vx_voxels){0})->field = pull(20);
    vx_prediction_confirm(prediction, START, &motion);
    vx_prediction_replay(prediction);
    assert_true(vx_prediction_sighted(prediction));
    assert_true(vx_pos_metres(vx_prediction_motion(prediction)->position, 0) > 8.1);
    finish(prediction);
}

TEST(a_flood_of_changes_is_bounded_and_leaves_the_last_in_force) {
    vx_prediction *prediction = start();
    for (int i = 0; i < 2 * VX_MAX_TIMED_CHANGES; i++)
        build_wall(prediction, START + 1, (vx_block)i % 2);
    assert_int_equal(prediction->changes.count, VX_MAX_TIMED_CHANGES);
    vx_prediction_replay(prediction);
    vx_block block = VX_AIR;
    assert_true(vx_world_block(prediction->world, WALL[0], &block));
    assert_int_equal(block, 1);
    finish(prediction);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_change_heard_late_counts_from_its_own_step),
        cmocka_unit_test(only_a_different_state_asks_for_a_replay),
        cmocka_unit_test(missing_ground_is_waited_for_and_then_made_up),
        cmocka_unit_test(a_flood_of_changes_is_bounded_and_leaves_the_last_in_force),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
