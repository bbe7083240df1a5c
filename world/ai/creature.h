/* The controllers that no player has: they stand, stroll, chase, halt, flee and attack. */
#pragma once

#include "world/ai/path/routes.h"
#include "world/ai/sight.h"
#include "world/components/damage.h"

/* What all creatures share. */
typedef struct vx_ai {
    vx_player_grid *player_grid; /* its `players` must hold this step's players */
    vx_routes *routes;
    vx_blows *blows; /* attacks are added, for the caller to deal */
} vx_ai;

/* One step of every creature, and of every actor on an errand. */
void vx_creatures_think(vx_level *level, const vx_ai *ai);
