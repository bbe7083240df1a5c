/* A small host: the base game on a saved world, stepped as the server steps it. */
#pragma once

#include "disk.h"
#include "world/field/emitters.h"
#include "world/storage/loader.h"

typedef struct test_game {
    /* Read by game_start(). */
    vx_save_def save_def;
    vx_loader_def loader_def;
    vx_loader_watcher watcher;
    unsigned threads;
    const char *extra_types[2]; /* what mods would add, in load order */
    uint64_t recipe_salt;       /* stands for a change in the mods' terrain */
    uint32_t world_number;      /* the world that is played */
    int64_t unix_ms;
    test_disk disk;

    vx_block_types *types;
    vx_save *root, *save;
    vx_writer recipe;
    vx_world *world;
    vx_pool *pool;
    vx_loader *loader;
} test_game;

/* For a new flat world, without threads. */
void game_init(test_game *game);
void game_start(test_game *game);
void game_stop(test_game *game);
/* Stops, and starts again in another world. */
void game_switch(test_game *game, uint32_t world_number);
/* Keeps only what was committed. */
void game_crash(test_game *game);

vx_store_status game_step(test_game *game);
void game_steps(test_game *game, int count);
/* These load the block's chunk, and release it again. */
vx_block game_get(test_game *game, vx_ivec3 at);
void game_set(test_game *game, vx_ivec3 at, vx_block block);
vx_block game_block(const test_game *game, const char *id);
