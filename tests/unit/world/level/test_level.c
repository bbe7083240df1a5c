#include "support/test.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/random.h"
#include "support/frames.h"
#include "world/engine.h"
#include "world/level/builtin.h"
#include "world/level/component.h"
#include "world/level/pacer.h"
#include "world/level/redefine.h"

static vx_block_types *types;
static vx_world *world;
static vx_engine *engine;
static vx_level *level;
static vx_component_kind probe;
static char trace[256];
/* Run once, inside the probe's callback of that letter. */
static char meddle_in;
static void (*meddle)(const vx_component *component);

static void note(const vx_component *component, char letter) {
    size_t length = strlen(trace);
    if (component->actor->id == 1 && length < sizeof trace - 1)
        memcpy(trace + length, (char[]){letter, 0}, 2);
    if (letter == meddle_in) {
        meddle_in = 0;
        meddle(component);
    }
}

#define NOTER(name, letter)                           \
    static void name(const vx_component *component) { \
        note(component, letter);                      \
    }
NOTER(attached, 'a')
NOTER(begun, 'b')
NOTER(updated, 'u')
NOTER(ticked, 't')
NOTER(ended, 'e')
NOTER(destroyed, 'd')

static vx_err construct(vx_level *in, vx_actor *actor) {
    return vx_component_attach(in, actor, probe, NULL);
}

static vx_err construct_badly(vx_level *in, vx_actor *actor) {
    VX_TRY(construct(in, actor));
    return construct(in, actor);
}

static void open_engine(size_t max_actors) {
    types = vx_block_types_create();
    world = vx_world_create(types);
    engine = vx_engine_create(&(vx_engine_def){.world = world, .max_actors = max_actors});
    level = engine->level;
    trace[0] = meddle_in = 0;
    vx_component_type type = {.id = {"test:probe"},
                              .size = sizeof(uint64_t),
                              .on_attach = attached,
                              .begin_play = begun,
                              .update = updated,
                              .tick = ticked,
                              .end_play = ended,
                              .destroy = destroyed};
    assert_ok(vx_factory_add_component(engine->factory, &type, &probe));
    assert_ok(vx_factory_add_class(engine->factory,
                                   &(vx_class){.id = {"test:thing"}, .construct = construct}));
}

static void close_engine(void) {
    vx_engine_destroy(engine);
    vx_world_destroy(world);
    vx_block_types_destroy(types);
}

static vx_actor_ref spawn_at(vx_ivec3 block) {
    vx_spawn_def def = vx_spawn_def_at(vx_pos_of_block(block));
    vx_actor_ref ref = {0};
    assert_ok(vx_level_spawn(level, "test:thing", &def, &ref));
    return ref;
}

static void frame(void) {
    test_run_frames(engine, 1);
}

static void expect_trace(const char *expected) {
    assert_string_equal(trace, expected);
    trace[0] = 0;
}

TEST(the_life_cycle_runs_in_order) {
    open_engine(8);
    vx_actor *actor = spawn_at(vx_i3(0, 0, 0)).actor;
    expect_trace("a");
    frame();
    expect_trace("u");
    vx_engine_start(engine);
    expect_trace("b");
    frame();
    expect_trace("ut");
    assert_ok(vx_engine_pause(engine, true));
    frame();
    assert_ok(vx_engine_pause(engine, false));
    expect_trace("u");
    vx_component_enable(level, actor, probe, false);
    frame();
    expect_trace("u");
    vx_component_enable(level, actor, probe, true);
    vx_engine_stop(engine);
    frame();
    expect_trace("eu");
    vx_engine_start(engine);
    vx_component_detach(level, actor, probe);
    expect_trace("bed");
    assert_ok(vx_component_attach(level, actor, probe, NULL));
    expect_trace("a");
    frame();
    expect_trace("but");
    vx_level_destroy_actor(level, actor);
    expect_trace("ed");
    close_engine();
}

static vx_actor_ref victim, newborn;

static void spawn_and_destroy(const vx_component *component) {
    size_t listed = level->actors.count;
    newborn = spawn_at(vx_i3(1, 1, 1));
    vx_level_destroy_actor(level, spawn_at(vx_i3(2, 2, 2)).actor);
    vx_level_destroy_actor(level, victim.actor);
    vx_level_destroy_actor(level, component->actor);
    assert_int_equal(level->actors.count, listed);
}

TEST(every_callback_may_spawn_and_destroy) {
    for (const char *letter = "abuted"; *letter; letter++) {
        open_engine(8);
        vx_engine_start(engine);
        victim = spawn_at(vx_i3(0, 0, 0));
        vx_component_detach(level, victim.actor, probe);
        meddle = spawn_and_destroy;
        meddle_in = *letter;
        vx_actor_ref meddler = spawn_at(vx_i3(0, 0, 0));
        frame();
        if (vx_actor_deref(meddler))
            vx_level_destroy_actor(level, meddler.actor);
        assert_int_equal(meddle_in, 0);
        assert_true(!vx_actor_deref(victim) && !vx_actor_deref(meddler));
        assert_int_equal(level->actors.count, 1);
        assert_ptr_equal(level->actors.items[0], vx_actor_deref(newborn));
        assert_int_equal(level->stores[probe].entries.count, 1);
        close_engine();
    }
}

TEST(a_failed_or_refused_spawn_leaves_nothing) {
    open_engine(2);
    assert_ok(vx_factory_add_class(engine->factory,
                                   &(vx_class){.id = {"test:bad"}, .construct = construct_badly}));
    vx_spawn_def def = vx_spawn_def_at((vx_pos){0});
    assert_fails(vx_level_spawn(level, "test:bad", &def, NULL), VX_ERR_EXISTS,
                 "has a test:probe already");
    expect_trace("ad");
    assert_fails(vx_level_spawn(level, "test:thng", &def, NULL), VX_ERR_NOT_FOUND,
                 "nearest is test:thing");
    def.look.x = NAN;
    assert_fails(vx_level_spawn(level, "test:thing", &def, NULL), VX_ERR_INVALID, "not valid");
    def.look.x = 0;
    vx_actor_ref first = spawn_at(vx_i3(0, 0, 0)), second = spawn_at(vx_i3(0, 0, 0));
    assert_fails(vx_level_spawn(level, "test:thing", &def, NULL), VX_ERR_LIMIT, "2 actors already");
    assert_true(vx_actor_deref(first) && vx_actor_deref(second) && level->actors.count == 2);
    close_engine();
}

TEST(component_names_with_one_hash_are_refused) {
    open_engine(1);
    vx_map seen = {0};
    vx_component_type pair[2] = {0};
    static char numbers[1 << 20];
    for (size_t n = 0; !pair[0].id.text[0]; n++) {
        assert_true(n < sizeof numbers);
        snprintf(pair[1].id.text, VX_ID_SIZE, "test:%" PRIx64, vx_mix64(n));
        const char *earlier =
            vx_map_put(&seen, vx_key_number(vx_component_hash(pair[1].id.text)), &numbers[n]);
        if (earlier)
            snprintf(pair[0].id.text, VX_ID_SIZE, "test:%" PRIx64,
                     vx_mix64((uint64_t)(earlier - numbers)));
    }
    vx_map_free(&seen);
    vx_component_kind kind;
    assert_ok(vx_factory_add_component(engine->factory, &pair[0], &kind));
    assert_fails(vx_factory_add_component(engine->factory, &pair[1], &kind), VX_ERR_EXISTS,
                 "same hash");
    close_engine();
}

static vx_ivec3 random_block(vx_random *random) {
    vx_ivec3 block;
    for (int axis = 0; axis < 3; axis++)
        block.v[axis] = (int32_t)vx_random_between(random, -100, 100);
    return block;
}

TEST(searches_ids_and_components_hold_through_churn) {
    open_engine(1000);
    vx_random random = {5};
    vx_actor_list found = {0};
    for (int round = 0; round < 3000; round++) {
        vx_actor_ref ref = spawn_at(random_block(&random));
        *(uint64_t *)vx_component_get(level, ref.actor, probe) = ref.id;
        vx_actor *other = level->actors.items[vx_random_below(&random, level->actors.count)];
        other->motion.position = vx_pos_of_block(random_block(&random));
        vx_level_note_move(level, other);
        vx_level_rebase(level);
        if (round % 5) {
            vx_actor_id id = other->id;
            vx_level_destroy_actor(level, other);
            assert_null(vx_level_find(level, id));
        }
        vx_pos centre = vx_pos_of_block(random_block(&random));
        float radius = vx_random_between(&random, 0, 80);
        size_t expected = 0;
        VX_EACH (actor, &level->actors) {
            vx_vec3 delta = vx_pos_delta(centre, (*actor)->motion.position);
            expected += vx_v3_dot(delta, delta) <= radius * radius;
            assert_true(*(uint64_t *)vx_component_get(level, *actor, probe) == (*actor)->id);
        }
        vx_level_search(level, centre, radius, &found);
        assert_int_equal(found.count, expected);
    }
    vx_array_free(&found);
    close_engine();
}

static unsigned take_frames(vx_pacer *pacer, uint64_t elapsed_ns) {
    const unsigned frames = vx_pacer_add(pacer, elapsed_ns);
    for (unsigned i = 0; i < frames; i++)
        vx_pacer_take(pacer);
    return frames;
}

TEST(time_buys_whole_frames_and_catching_up_is_capped) {
    vx_pacer pacer = {0};
    assert_int_equal(take_frames(&pacer, VX_STEP_NS - 1), 0);
    assert_int_equal(take_frames(&pacer, VX_STEP_NS + 1), 2);
    unsigned frames = take_frames(&pacer, 1000 * VX_STEP_NS);
    assert_int_equal(frames, VX_MAX_FRAMES_PER_ADVANCE);
    for (int i = 0; i < 10; i++)
        frames += take_frames(&pacer, 0);
    assert_int_equal(frames, VX_MAX_FRAMES_OWED);
    assert_int_equal(pacer.frames_skipped, 1000 - VX_MAX_FRAMES_OWED);
}

typedef struct gauge {
    float value;
} gauge;

static void count_change(void *count, vx_actor *actor) {
    (void)actor;
    ++*(size_t *)count;
}

TEST(a_new_definition_has_actors_saved_again_only_if_it_differs) {
    static const vx_property wide = VX_PROPERTY(gauge, value, "value", FLOAT, VX_SAVED, .max = 9);
    static const vx_property narrow = VX_PROPERTY(gauge, value, "value", FLOAT, VX_SAVED, .max = 1);
    open_engine(8);
    vx_component_type type = {
        .id = {"test:gauge"}, .size = sizeof(gauge), .properties = &wide, .property_count = 1};
    vx_component_kind kind;
    assert_ok(vx_level_put_component(level, &type, &kind));
    assert_ok(vx_component_attach(level, spawn_at(vx_i3(0, 0, 0)).actor, kind, &(gauge){5}));
    size_t changes = 0;
    level->watcher = (vx_level_watcher){.user = &changes, .changed = count_change};
    vx_level_retire_component(level, kind);
    assert_ok(vx_level_put_component(level, &type, &kind));
    assert_int_equal(changes, 0);
    type.defaults = &(gauge){1};
    assert_ok(vx_level_put_component(level, &type, &kind));
    assert_int_equal(changes, 1);
    type.properties = &narrow;
    assert_ok(vx_level_put_component(level, &type, &kind));
    assert_int_equal(changes, 2);
    close_engine();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_life_cycle_runs_in_order),
        cmocka_unit_test(every_callback_may_spawn_and_destroy),
        cmocka_unit_test(a_failed_or_refused_spawn_leaves_nothing),
        cmocka_unit_test(component_names_with_one_hash_are_refused),
        cmocka_unit_test(searches_ids_and_components_hold_through_churn),
        cmocka_unit_test(a_new_definition_has_actors_saved_again_only_if_it_differs),
        cmocka_unit_test(time_buys_whole_frames_and_catching_up_is_capped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
