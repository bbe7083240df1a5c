/* Opens a game in stages, and closes it. After a failure of any stage, destroy it. */
#pragma once

#include "server/game/game.h"

/* It has done nothing yet. */
vx_game *vx_game_create(vx_common *common) VX_ALLOCATES;
/* 1. Its terrain and its engine. The block types must be loaded, and `record` must outlive it. */
vx_err vx_game_load(vx_game *game, const vx_world_record *record);
/* With the first game: items and sounds. Native components can be added afterwards. */
vx_err vx_game_load_assets(vx_game *game);
/* Likewise: the mods' classes, spawn rules and stored data. Scripts can start afterwards. */
vx_err vx_game_load_classes(vx_game *game);
/* 2. Begins play. */
void vx_game_start(vx_game *game);

/* It saves nothing but its settings. Accepts NULL. */
void vx_game_destroy(vx_game *game);
