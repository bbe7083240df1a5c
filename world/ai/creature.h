/* The controllers that no player has: they stand, stroll, chase, halt and flee. */
#pragma once

#include "world/ai/sight.h"

/* One step of every creature. `player grid->players` must hold this step's players. */
void vx_creatures_think(vx_level *level, vx_player_grid *player_grid);
