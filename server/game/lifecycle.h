/* Opens a game in stages, so that its owner can add to it in between, and closes it. After a
 * failure of any stage, close it without saving. */
#pragma once

#include "server/game/game.h"

typedef struct vx_game_storage {
    const char *directory;
    vx_disk disk;
    bool threadless; /* commits are written within the step, which makes a run repeatable */
} vx_game_storage;

/* 1. Opens or creates the world's database, and changes nothing in one that exists. */
vx_err vx_game_open(vx_game *game, const vx_game_storage *storage);
/* 2. Block types, terrain and the engine. Native components can be added afterwards. */
vx_err vx_game_load_world(vx_game *game);
/* 3. The mods' classes, spawn rules and stored data. Scripts can start afterwards. */
vx_err vx_game_load_classes(vx_game *game);
/* 4. Begins play. */
void vx_game_start(vx_game *game);

/* Commits first if `save` is set, and fails if that does. */
vx_err vx_game_close(vx_game *game, bool save);
