#include "support/test.h"

#include "support/frames.h"
#include "world/engine.h"
#include "world/level/component.h"
#include "world/level/level_file.h"

typedef struct leash {
    vx_actor_id holder;
} leash;

static const vx_pos origin;
static vx_block_types *types;
static vx_world *world;
static vx_engine *engine;
static vx_level *level;
static vx_component_kind leash_kind;

static vx_err refuse(vx_level *in, vx_actor *actor) {
    (void)in, (void)actor;
    return vx_fail(VX_ERR_REFUSED, "not today");
}

static void open_engine(size_t max_actors) {
    static const vx_property holder =
        VX_PROPERTY(leash, holder, "holder", ACTOR, VX_SAVED, .help = "Who holds it");
    types = vx_block_types_create();
    world = vx_world_create(types);
    engine = vx_engine_create(&(vx_engine_def){.world = world, .max_actors = max_actors});
    level = engine->level;
    vx_component_type type = {
        .id = {"test:leash"}, .size = sizeof(leash), .properties = &holder, .property_count = 1};
    assert_ok(vx_factory_add_component(engine->factory, &type, &leash_kind));
    assert_ok(vx_factory_add_class(engine->factory, &(vx_class){.id = {"test:thing"}}));
    assert_ok(vx_factory_add_class(engine->factory,
                                   &(vx_class){.id = {"test:broken"}, .construct = refuse}));
}

static void close_engine(void) {
    vx_engine_destroy(engine);
    vx_world_destroy(world);
    vx_block_types_destroy(types);
}

static vx_actor *spawn_at(vx_pos position) {
    vx_spawn_def def = vx_spawn_def_at(position);
    vx_actor_ref made;
    assert_ok(vx_level_spawn(level, "test:thing", &def, &made));
    return made.actor;
}

static vx_err load(vx_bytes text, vx_actor_id *first) {
    vx_level_plan plan;
    vx_err err = vx_level_plan_parse("a.json", text, NULL, &plan);
    if (!err)
        err = vx_level_plan_resolve_actors(&plan, level, SIZE_MAX);
    if (!err)
        err = vx_level_plan_spawn(&plan, level, SIZE_MAX);
    if (!err)
        *first = plan.first_id;
    vx_level_plan_free(&plan);
    return err;
}

/* Returns the id of the first copy. */
static vx_actor_id save_and_load(void) {
    vx_level_capture capture;
    vx_writer text = {0};
    vx_actor_id first = 0;
    assert_ok(vx_level_capture_take(level, (vx_level_box){0}, &capture));
    assert_ok(vx_level_capture_describe(&capture, level->factory, SIZE_MAX));
    assert_ok(vx_level_capture_format(&capture, &text));
    assert_ok(load(vx_writer_bytes(&text), &first));
    vx_level_capture_free(&capture);
    vx_writer_free(&text);
    return first;
}

static leash *leash_of(vx_actor_id id) {
    return vx_component_get(level, vx_level_find(level, id), leash_kind);
}

TEST(references_follow_their_actors_and_others_become_none) {
    static const vx_actor_id holders[] = {3, 1, 999};
    open_engine(16);
    for (size_t i = 0; i < VX_COUNT(holders); i++)
        assert_ok(vx_component_attach(level, spawn_at(origin), leash_kind, &(leash){holders[i]}));
    assert_int_equal(save_and_load(), 4);
    assert_int_equal(leash_of(4)->holder, 6);
    assert_int_equal(leash_of(5)->holder, 4);
    assert_int_equal(leash_of(6)->holder, 0);
    close_engine();
}

TEST(any_motion_returns_bit_for_bit) {
    enum { COUNT = 200 };
    open_engine((size_t)2 * COUNT);
    vx_random random = {.state = 7};
    for (int i = 0; i < COUNT; i++) {
        vx_motion motion = {.up = (uint8_t)(i % VX_SIDE_COUNT), .grounded = i % 2};
        int64_t units[3];
        for (int axis = 0; axis < 3; axis++) {
            units[axis] = (int64_t)vx_random_next(&random) >> (18 + i % 40);
            motion.velocity.v[axis] = (float)(vx_random_next(&random) % 1000003) / 33331 - 15;
        }
        motion.position = vx_pos_of_units(units);
        spawn_at(motion.position)->motion = motion;
    }
    vx_actor_id first = save_and_load();
    for (vx_actor_id i = 0; i < COUNT; i++)
        assert_true(vx_motion_equal(&vx_level_find(level, 1 + i)->motion,
                                    &vx_level_find(level, first + i)->motion));
    close_engine();
}

TEST(all_actors_are_spawned_or_none) {
    static const uint8_t file[] =
        "{\"actors\": [{\"class\": \"test:thing\", \"position\": [0, 0, 0]},\n"
        "{\"class\": \"test:broken\", \"position\": [0, 0, 0]}]}";
    const vx_bytes text = {file, sizeof file - 1};
    vx_actor_id first;
    open_engine(2);
    assert_fails(load(text, &first), VX_ERR_REFUSED, "a.json:2");
    assert_int_equal(level->actors.count, 0);
    spawn_at(origin);
    assert_fails(load(text, &first), VX_ERR_LIMIT, "room for 1 more");
    assert_int_equal(level->actors.count, 1);
    close_engine();
}

static void count_crossing(void *user, vx_actor *trigger, vx_actor_id other, bool entered) {
    assert_int_equal(trigger->id, 1);
    assert_int_equal(other, 2);
    ((int *)user)[entered]++;
}

static void expect_after_steps(const int crossings[2], int entries, int exits) {
    test_run_frames(engine, 2);
    assert_int_equal(crossings[true], entries);
    assert_int_equal(crossings[false], exits);
}

TEST(a_loaded_trigger_tells_of_each_entry_and_exit_once) {
    static const uint8_t file[] =
        "{\"actors\": [{\"class\": \"test:thing\", \"position\": [0, 0, 0],"
        "\"components\": {\"trigger\": {\"classes\": \"walker, test:thing\"}}}]}";
    int crossings[2] = {0};
    vx_actor_id first;
    open_engine(4);
    level->trigger_listener = (vx_trigger_listener){crossings, count_crossing};
    assert_ok(load((vx_bytes){file, sizeof file - 1}, &first));
    vx_engine_start(engine);
    const vx_motion inside = {.position = vx_pos_move(origin, vx_v3(-0.99f, 0, 0))};
    const vx_motion outside = {.position = vx_pos_move(origin, vx_v3(-1.01f, 0, 0))};
    vx_actor *visitor = spawn_at(outside.position);
    expect_after_steps(crossings, 0, 0);
    vx_level_warp(level, visitor, &inside);
    expect_after_steps(crossings, 1, 0);
    vx_engine_stop(engine);
    expect_after_steps(crossings, 1, 1);
    vx_engine_start(engine);
    expect_after_steps(crossings, 2, 1);
    vx_level_destroy_actor(level, visitor);
    expect_after_steps(crossings, 2, 2);
    close_engine();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(references_follow_their_actors_and_others_become_none),
        cmocka_unit_test(any_motion_returns_bit_for_bit),
        cmocka_unit_test(all_actors_are_spawned_or_none),
        cmocka_unit_test(a_loaded_trigger_tells_of_each_entry_and_exit_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
