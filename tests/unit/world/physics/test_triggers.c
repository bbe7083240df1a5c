#include "arena.h"
#include "world/components/overlaps.h"
#include "world/components/trigger.h"

static const vx_ivec3 origin = {{0, 0, 0}};

static vx_vec3 anywhere(vx_random *random, float low, float high) {
    vx_vec3 at;
    for (int axis = 0; axis < 3; axis++)
        at.v[axis] = vx_random_between(random, low, high);
    return at;
}

static vx_actor *add_trigger(const arena *a, vx_vec3 at, vx_vec3 size, const char *class_name) {
    const vx_spawn_def def = vx_spawn_def_at(vx_pos_move((vx_pos){.chunk = origin}, at));
    vx_actor_ref made;
    assert_ok(vx_level_spawn(a->level, class_name, &def, &made));
    assert_ok(vx_component_attach(a->level, made.actor, VX_TRIGGER, NULL));
    ((vx_trigger *)vx_component_get(a->level, made.actor, VX_TRIGGER))->size = size;
    return made.actor;
}

static arena *open_arena(void) {
    arena *a = arena_void(origin);
    a->level->max_actors = 10000;
    assert_ok(vx_factory_add_class(a->engine->factory, &(vx_class){.id = {"mod:zone"}}));
    assert_ok(vx_factory_add_class(a->engine->factory, &(vx_class){.id = {"mod:other"}}));
    return a;
}

static void add_body(const arena *a, vx_actor *actor, float width, float height) {
    assert_ok(vx_component_attach(a->level, actor, VX_BODY, NULL));
    vx_body *body = vx_body_of(a->level, actor);
    body->physique.width = width;
    body->physique.height = height;
}

static void tick(const arena *a) {
    vx_components_begin_play(a->level);
    vx_components_tick(a->level);
}

static int count_inside(const vx_level *level, const vx_actor *owner) {
    const vx_trigger *trigger = vx_component_get(level, owner, VX_TRIGGER);
    int count = 0;
    VX_EACH (each, &level->actors) {
        const vx_actor *actor = *each;
        const vx_body *body = vx_body_of(level, actor);
        const vx_vec3 apart = vx_pos_delta(owner->motion.position,
                                           body ? vx_motion_centre(&body->physique, &actor->motion)
                                                : actor->motion.position);
        const vx_vec3 half =
            body ? vx_motion_half_size(&body->physique, &actor->motion) : vx_v3(0, 0, 0);
        bool inside = trigger->classes[0] ? strstr(trigger->classes, actor->type->id.text) != NULL
                                          : body != NULL;
        for (int axis = 0; axis < 3; axis++)
            inside &= fabsf(apart.v[axis]) < trigger->size.v[axis] / 2 + half.v[axis];
        count += inside && actor != owner;
    }
    return count;
}

TEST(triggers_notice_just_what_a_search_of_all_actors_finds) {
    static const char *const filters[] = {"", "mod:zone", "mod:other, mod:zone, mod:other",
                                          "mod:none"};
    arena *a = open_arena();
    vx_random random = {3};
    for (int i = 0; i < 600; i++) {
        const vx_vec3 at = i % 10 ? anywhere(&random, -20, 20) : vx_v3(1, 1, 1);
        vx_actor *actor = add_trigger(a, at, anywhere(&random, 0, i % 7 ? 6 : 60),
                                      i % 3 ? "mod:zone" : "mod:other");
        assert_ok(arena_set(a, actor, VX_TRIGGER, "classes", filters[i % VX_COUNT(filters)]));
        actor->motion.up = (uint8_t)vx_random_below(&random, VX_SIDE_COUNT);
        if (vx_random_below(&random, 2))
            add_body(a, actor, vx_random_between(&random, 0.1f, 8),
                     vx_random_between(&random, 0.1f, 8));
    }
    for (int round = 0; round < 3; round++) {
        tick(a);
        VX_EACH (actor, &a->level->actors) {
            const vx_trigger *trigger = vx_component_get(a->level, *actor, VX_TRIGGER);
            assert_int_equal(trigger->occupants, count_inside(a->level, *actor));
        }
        vx_level_rebase(a->level);
        VX_EACH (actor, &a->level->actors) {
            (*actor)->motion.position =
                vx_pos_move((*actor)->motion.position, anywhere(&random, -2, 2));
            vx_level_note_move(a->level, *actor);
        }
    }
    arena_close(a);
}

TEST(a_chunk_full_of_triggers_costs_each_a_few_tests) {
    enum { TRIGGERS = 2000 };
    for (int bodies = 0; bodies < 2; bodies++) {
        arena *a = open_arena();
        vx_random random = {5};
        for (int i = 0; i < TRIGGERS; i++) {
            vx_actor *actor = add_trigger(a, anywhere(&random, 0, 16), vx_v3(2, 2, 2), "mod:zone");
            if (bodies)
                add_body(a, actor, 0.5f, 0.5f);
        }
        tick(a);
        assert_in_range(a->level->overlaps.boxes_tested, TRIGGERS, TRIGGERS * (bodies ? 150 : 4));
        arena_close(a);
    }
}

TEST(triggers_in_a_crowd_take_turns_and_all_notice_it) {
    enum { TRIGGERS = 1000 };
    arena *a = open_arena();
    for (int i = 0; i < TRIGGERS; i++)
        add_body(a, add_trigger(a, vx_v3(1, 1, 1), vx_v3(2, 2, 2), "mod:zone"), 0.5f, 0.5f);
    for (int step = 0; step <= TRIGGERS * TRIGGERS / VX_MAX_OVERLAPS_PER_STEP; step++) {
        tick(a);
        assert_in_range(a->level->overlaps.boxes_tested, 1, 2 * VX_MAX_OVERLAPS_PER_STEP);
    }
    VX_EACH (actor, &a->level->actors) {
        const vx_trigger *trigger = vx_component_get(a->level, *actor, VX_TRIGGER);
        assert_int_equal(trigger->occupants, TRIGGERS - 1);
    }
    arena_close(a);
}

static void send_on(void *user, vx_actor *trigger, vx_actor_id id, bool entered) {
    vx_level *level = user;
    vx_actor *actor = vx_level_find(level, id);
    vx_motion motion = actor->motion;
    motion.position = vx_pos_move(trigger->motion.position, vx_v3(0.125f, 0, 0));
    if (entered)
        vx_level_warp(level, actor, &motion);
}

TEST(one_that_a_listener_moves_is_noticed_there_in_the_same_step) {
    enum { TRIGGERS = 200 };
    arena *a = open_arena();
    a->level->trigger_listener = (vx_trigger_listener){a->level, send_on};
    for (int i = 0; i < TRIGGERS; i++) {
        add_trigger(a, vx_v3(0.125f * (float)i, 1, 1), vx_v3(0.05f, 1, 1), "mod:zone");
        add_body(a, add_trigger(a, vx_v3(0.125f * (float)i, 9, 9), vx_v3(0, 0, 0), "mod:zone"),
                 0.1f, 0.1f);
    }
    vx_actor *parcel = add_trigger(a, vx_v3(0, 1, 1), vx_v3(0, 0, 0), "mod:other");
    add_body(a, parcel, 0.1f, 0.1f);
    tick(a);
    assert_near(arena_place(a, parcel).x, 0.125f * TRIGGERS, 0.001f);
    a->level->trigger_listener = (vx_trigger_listener){0};
    arena_close(a);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(triggers_notice_just_what_a_search_of_all_actors_finds),
        cmocka_unit_test(one_that_a_listener_moves_is_noticed_there_in_the_same_step),
        cmocka_unit_test(a_chunk_full_of_triggers_costs_each_a_few_tests),
        cmocka_unit_test(triggers_in_a_crowd_take_turns_and_all_notice_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
