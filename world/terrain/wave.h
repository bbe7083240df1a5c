/* The random part of gradient noise. Private to the terrain. */
#pragma once

#include "world/terrain/recipe.h"

/* At each corner of a wave's cell, a random linear function of the place within the cell. */
typedef struct vx_wave_cell {
    float value[8], slope[8][3];
} vx_wave_cell;

/* Good until the thread's next call. */
const vx_wave_cell *vx_wave_cell_at(const vx_recipe *recipe, unsigned salt, vx_ivec3 cell);
