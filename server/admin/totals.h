/* What is loaded in one world, or in all together. */
#pragma once

#include "server/game/game.h"

/* All zeroes is nothing. */
typedef struct vx_totals {
    size_t players, actors, creatures_spawned, chunks;
    vx_loader_stats loader;
    uint64_t light_chunks, light_computed;
} vx_totals;

void vx_totals_add(vx_totals *totals, const vx_game *game);
/* Counts since the start include the worlds that have been unloaded. */
vx_totals vx_totals_of_server(const vx_common *common);
