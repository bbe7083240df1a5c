/* The base game and perhaps one mod, loaded as a server would. */
#pragma once

#include "support/test.h"
#include "world/field/emitters.h"
#include "world/terrain/generator.h"

/* The mod "extra". Each text is NULL, or JSON with ' for ". Its terrain is extra:land. */
typedef struct test_mod {
    const char *voxels, *biomes, *terrain, *structures;
    const char *level; /* extra:build */
    bool alone;        /* without the base game's blocks and biomes */
} test_mod;

typedef struct test_game {
    vx_block_types *types;
    vx_writer recipe;
    vx_generator *generator;
} test_game;

/* `game->types` may be set already, as a saved world's would be. Close it even after a failure. */
vx_err game_try(test_game *game, const char *terrain, uint64_t seed, test_mod mod);
test_game game_open(const char *terrain, uint64_t seed, test_mod mod);
void game_close(test_game *game);

uint16_t game_type(const test_game *game, const char *id);
vx_block game_block(const test_game *game, vx_ivec3 at);
/* How many blocks of a type the chunk has. */
unsigned game_count(const test_game *game, vx_ivec3 chunk, uint16_t type);
/* Of the blocks' identifiers, in the cube of `side` chunks from `first`. */
uint64_t game_hash(const test_game *game, vx_ivec3 first, int side);
/* Makes a region known to `fields`, as the loader would. */
void game_load_emitters(const test_game *game, vx_fields *fields, vx_ivec3 region);
/* Point number `index` of a cube. */
vx_ivec3 cube_point(vx_ivec3 first, int side, int index);
