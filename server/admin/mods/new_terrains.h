/* The terrain of each loaded world, made anew from the mods as they will be after a change. */
#pragma once

#include "server/game/game.h"

typedef struct vx_new_terrain {
    vx_world_record world;
    vx_writer recipe;
    vx_generator *generator;
} vx_new_terrain;

/* All zeroes at the start. */
typedef VX_ARRAY(vx_new_terrain) vx_new_terrains;

void vx_new_terrains_list(vx_new_terrains *terrains, const vx_common *common);
/* Any thread. It fails if a world's terrain is gone or broken. */
vx_err vx_new_terrains_build(vx_new_terrains *terrains, const vx_mods *mods, vx_block_types *types);
/* Once the server has the new mods and block types. */
void vx_new_terrains_take(vx_new_terrains *terrains, const vx_common *common);
void vx_new_terrains_free(vx_new_terrains *terrains);
