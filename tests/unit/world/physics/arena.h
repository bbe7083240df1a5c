/* An engine in a scene, for tests of creatures and crowds. */
#pragma once

#include "scene.h"
#include "world/components/body.h"
#include "world/components/controller.h"
#include "world/engine.h"

enum { SECOND = 1000 / VX_STEP_MS };

typedef struct arena {
    scene scene;
    vx_engine *engine;
    vx_level *level;
    vx_inputs inputs[4]; /* its players stand still */
    size_t players;
} arena;

/* Empty space for 32 m around `chunk`'s corner. */
arena *arena_void(vx_ivec3 chunk);
/* The same with a floor, whose top is at y = 0, out to `radius`, and a pull toward it. */
arena *arena_flat(vx_ivec3 chunk, int radius);
void arena_close(arena *a);

vx_actor *arena_player(arena *a, vx_vec3 at);
/* Each has the default controller, and looks along +x. */
vx_actor *arena_walker(const arena *a, vx_vec3 at);
vx_actor *arena_floater(const arena *a, vx_vec3 at);
/* Sets a property as a command would. */
vx_err arena_set(const arena *a, vx_actor *actor, vx_component_kind kind, const char *name,
                 const char *text);

/* Also checks that nobody ends a step inside a block. */
void arena_run(const arena *a, int steps);
vx_vec3 arena_place(const arena *a, const vx_actor *actor);
float distance_between(const vx_actor *one, const vx_actor *other);
