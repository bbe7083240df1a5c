/* Times the engine's step for walkers in a square arena, a quarter of them after a player. */
#include <stdio.h>

#include "bench.h"
#include "world/blocks/voxels_file.h"
#include "world/components/controller.h"
#include "world/engine.h"
#include "world/field/field.h"
#include "world/level/class_file.h"

enum {
    CREATURES = 5000,
    STEPS = 1250,
    QUICK_SHARE = 25,
    HALF_SIDE = 64, /* m */
    PLAYERS = 4,
    LEG_STEPS = 500, /* players walk squares */
};

typedef struct arena {
    vx_world *world;
    vx_engine *engine;
    vx_inputs inputs[PLAYERS];
} arena;

static vx_err lay_floor(vx_world *world) {
    const int half = HALF_SIDE / VX_CHUNK_SIDE + 1;
    for (int z = -half; z < half; z++)
        for (int y = -1; y <= 0; y++)
            for (int x = -half; x < half; x++)
                vx_world_put_chunk(world, vx_i3(x, y, z), (vx_voxels){0})->field =
                    vx_field_cell_create(vx_i3(0, -20 * VX_FIELD_UNITS, 0), NULL, NULL);
    uint16_t stone;
    VX_TRY(vx_block_types_find(world->types, "base:stone", &stone));
    for (int z = -HALF_SIDE; z < HALF_SIDE; z++)
        for (int x = -HALF_SIDE; x < HALF_SIDE; x++)
            VX_TRY(vx_world_set_block(world, vx_i3(x, -1, z), stone, VX_AUTHOR_SERVER));
    return VX_OK;
}

static vx_err spawn(vx_level *level, const char *type, float x, float z, vx_actor_ref *spawned) {
    vx_spawn_def def = vx_spawn_def_at(vx_pos_move((vx_pos){0}, vx_v3(x, 0, z)));
    return vx_level_spawn(level, type, &def, spawned);
}

static vx_err populate(arena *a, int creatures) {
    vx_level *level = a->engine->level;
    vx_actor_ref ref;
    for (int i = 0; i < PLAYERS; i++) {
        VX_TRY(spawn(level, VX_PLAYER_CLASS, i % 2 ? -52 : 12, i / 2 ? -52 : 12, &ref));
        vx_controller_possess(level, ref.actor, &a->inputs[i]);
    }
    for (int i = 0; i < creatures; i++) {
        float x = vx_random_between(&level->random, 1 - HALF_SIDE, HALF_SIDE - 1);
        float z = vx_random_between(&level->random, 1 - HALF_SIDE, HALF_SIDE - 1);
        VX_TRY(spawn(level, "base:walker", x, z, &ref));
        vx_controller *controller = vx_component_get(level, ref.actor, VX_CONTROLLER);
        if (i % 4)
            controller->temper.sight = 0;
    }
    return VX_OK;
}

static void walk_players(arena *a) {
    static const vx_vec3 legs[] = {{{1, 0, 0}}, {{0, 0, 1}}, {{-1, 0, 0}}, {{0, 0, -1}}};
    uint64_t step = a->engine->level->tick + 1;
    for (int i = 0; i < PLAYERS; i++)
        vx_inputs_offer(&a->inputs[i],
                        &(vx_input){.step = step, .intent.move = legs[step / LEG_STEPS % 4]});
}

static void measure(arena *a, int creatures, int steps) {
    vx_engine_start(a->engine);
    double start = vx_bench_cpu_seconds();
    for (int i = 0; i < steps; i++) {
        walk_players(a);
        vx_engine_advance(a->engine, VX_STEP_NS);
    }
    double seconds = vx_bench_cpu_seconds() - start;
    int targeting = 0, moving = 0;
    VX_EACH (actor, &a->engine->level->actors) {
        const vx_controller *controller = vx_component_get(a->engine->level, *actor, VX_CONTROLLER);
        targeting += controller->target != 0;
        moving += !controller->inputs && vx_v3_length((*actor)->motion.velocity) > 0;
    }
    printf("creatures %d\nsteps %d\nafter_a_player %d\nmoving %d\n", creatures, steps, targeting,
           moving);
    printf("cpu_ns_per_creature_step %.0f\n", seconds * 1e9 / steps / creatures);
}

static vx_err run(arena *a, vx_resources *resources, int share) {
    VX_TRY(vx_block_types_load(a->world->types, resources, "base"));
    VX_TRY(lay_floor(a->world));
    vx_engine_def def = {.world = a->world, .resources = resources, .max_actors = CREATURES};
    VX_TRY(vx_engine_create(&def, &a->engine));
    VX_TRY(vx_classes_load(a->engine->level, "base"));
    VX_TRY(populate(a, CREATURES / share));
    measure(a, CREATURES / share, STEPS / share);
    return VX_OK;
}

vx_err vx_bench_crowd(const vx_args *args) {
    vx_vfs *vfs = NULL;
    VX_TRY(vx_bench_open_data(args, &vfs));
    vx_resources *resources = vx_resources_create(vfs, NULL);
    vx_block_types *types = vx_block_types_create();
    arena a = {.world = vx_world_create(types)};
    vx_err err = run(&a, resources, vx_args_has(args, "quick") ? QUICK_SHARE : 1);
    vx_engine_destroy(a.engine);
    vx_world_destroy(a.world);
    vx_block_types_destroy(types);
    vx_resources_destroy(resources);
    vx_vfs_release(vfs);
    return err;
}
