/* The small game in tests/fuzz/data, without a server. All but the engine lasts as long as the
 * process. */
#pragma once

#include "world/engine.h"
#include "world/terrain/generator.h"

#define FUZZ_DATA "tests/fuzz/data"
#define FUZZ_BASE FUZZ_DATA "/game/base"

typedef struct fuzz_game {
    vx_vfs *vfs; /* its user directory is "game" in the scratch folder */
    vx_resources *resources;
    vx_block_types *types;
    vx_generator *generator;
    vx_world *world; /* flat ground around the origin, with gravity */
} fuzz_game;

const fuzz_game *fuzz_game_get(void);
/* A playing engine with the game's classes, for the caller to destroy. */
vx_engine *fuzz_game_start(void);
/* Runs a few frames, after which every actor must still be somewhere. */
void fuzz_game_play(vx_engine *engine);
