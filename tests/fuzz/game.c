#include "fuzz/game.h"

#include "fuzz/fuzz.h"
#include "fuzz/scratch.h"
#include "world/blocks/voxels_file.h"
#include "world/engine.h"
#include "world/field/field.h"
#include "world/level/class_file.h"
#include "world/terrain/generator.h"

static void lay_ground(const fuzz_game *game) {
    for (int i = 0; i < 8; i++) {
        const vx_ivec3 at = vx_i3(-(i & 1), -(i >> 1 & 1), -(i >> 2));
        vx_world_put_chunk(game->world, at, vx_generate_chunk(game->generator, at))->field =
            vx_field_cell_create(vx_i3(0, -20 * VX_FIELD_UNITS, 0), NULL, NULL);
    }
}

const fuzz_game *fuzz_game_get(void) {
    static fuzz_game game;
    if (game.vfs)
        return &game;
    vx_dirs dirs;
    FUZZ_OK(vx_dirs_resolve(fuzz_path("game"), VX_SOURCE_DIR "/" FUZZ_DATA, NULL, &dirs));
    FUZZ_OK(vx_vfs_create(&dirs, &game.vfs));
    vx_dirs_free(&dirs);
    game.resources = vx_resources_create(game.vfs);
    game.types = vx_block_types_create();
    FUZZ_OK(vx_block_types_load(game.types, game.resources, "base"));
    vx_writer recipe = {0};
    FUZZ_OK(vx_recipe_build(game.vfs, game.types, &(vx_id){"base:flat"}, (const char *[]){"base"},
                            1, 1, &recipe));
    FUZZ_OK(vx_generator_create(vx_writer_bytes(&recipe), &game.generator));
    vx_writer_free(&recipe);
    game.world = vx_world_create(game.types);
    lay_ground(&game);
    return &game;
}

vx_engine *fuzz_game_start(void) {
    const fuzz_game *game = fuzz_game_get();
    vx_engine *engine;
    engine = vx_engine_create(
        &(vx_engine_def){.world = game->world, .resources = game->resources, .max_actors = 32});
    FUZZ_OK(vx_classes_load(engine->level, "base"));
    vx_engine_start(engine);
    return engine;
}

void fuzz_game_play(vx_engine *engine) {
    for (int frame = 0; frame < 6; frame++) {
        vx_engine_begin_frame(engine);
        vx_engine_simulate(engine);
        vx_engine_end_frame(engine);
    }
    VX_EACH (actor, &engine->level->actors) {
        const vx_motion *motion = &(*actor)->motion;
        VX_ASSERT(vx_pos_valid(motion->position));
        VX_ASSERT(isfinite(vx_v3_dot(motion->velocity, (*actor)->look)));
    }
}
