#include "arena.h"

#include "support/frames.h"
#include "world/components/body.h"
#include "world/components/controller.h"
#include "world/engine.h"
#include "world/level/builtin.h"
#include "world/level/prototype.h"

#define CLASS "test:creature"

arena *arena_void(vx_ivec3 chunk) {
    arena *a = VX_NEW(arena);
    a->scene = scene_create(chunk, 2);
    a->engine = vx_engine_create(&(vx_engine_def){.world = a->scene.world, .max_actors = 1000});
    a->level = a->engine->level;
    vx_class type = {.id = {CLASS}};
    vx_prototypes_open(&type.components, a->engine->factory, NULL, VX_BODY);
    vx_prototypes_open(&type.components, a->engine->factory, NULL, VX_CONTROLLER);
    assert_ok(vx_prototypes_configure(&type.components, a->level));
    assert_ok(vx_factory_add_class(a->engine->factory, &type));
    vx_engine_start(a->engine);
    return a;
}

arena *arena_flat(vx_ivec3 chunk, int radius) {
    arena *a = arena_void(chunk);
    scene_fill(&a->scene, vx_i3(-radius, -1, -radius), vx_i3(radius - 1, -1, radius - 1),
               a->scene.stone);
    scene_pull(&a->scene, vx_i3(0, -20, 0), vx_v3(0, -20, 0));
    return a;
}

void arena_close(arena *a) {
    vx_engine_destroy(a->engine);
    scene_destroy(&a->scene);
    free(a);
}

static vx_actor *spawn(const arena *a, vx_vec3 at) {
    vx_spawn_def def = vx_spawn_def_at(scene_pos(&a->scene, at));
    def.look = vx_v3(1, 0, 0);
    vx_actor_ref ref;
    assert_ok(vx_level_spawn(a->level, CLASS, &def, &ref));
    return ref.actor;
}

vx_actor *arena_player(arena *a, vx_vec3 at) {
    vx_actor *actor = spawn(a, at);
    vx_inputs *inputs = &a->inputs[a->players++];
    inputs->step = a->level->tick;
    vx_controller_possess(a->level, actor, inputs);
    return actor;
}

vx_actor *arena_walker(const arena *a, vx_vec3 at) {
    vx_actor *actor = spawn(a, at);
    vx_body *body = vx_body_of(a->level, actor);
    body->physique.height = 0.9f;
    body->weight = 25;
    return actor;
}

vx_actor *arena_floater(const arena *a, vx_vec3 at) {
    vx_actor *actor = arena_walker(a, at);
    vx_body_of(a->level, actor)->physique.floats = true;
    return actor;
}

vx_err arena_set(const arena *a, vx_actor *actor, vx_component_kind kind, const char *name,
                 const char *text) {
    const vx_property *property;
    vx_value value;
    VX_TRY(vx_component_find_property(a->engine->factory->component_types.items[kind], name,
                                      &property));
    VX_TRY(vx_property_parse(property, text, &value));
    return vx_component_set(a->level, actor, kind, property, &value);
}

void arena_run(const arena *a, int steps) {
    for (int i = 0; i < steps; i++) {
        test_run_frames(a->engine, 1);
        VX_EACH (actor, &a->level->actors)
            assert_true(vx_motion_fits(a->scene.world, &vx_body_of(a->level, *actor)->physique,
                                       &(*actor)->motion));
    }
}

vx_vec3 arena_place(const arena *a, const vx_actor *actor) {
    return vx_pos_delta(vx_pos_of_block(a->scene.origin), actor->motion.position);
}

float distance_between(const vx_actor *one, const vx_actor *other) {
    return vx_v3_length(vx_pos_delta(one->motion.position, other->motion.position));
}
