/* What a recipe yields. Private to the terrain; vx_generator is its public face. */
#pragma once

#include "world/blocks/voxels.h"
#include "world/terrain/seam.h"
#include "world/terrain/site.h"

typedef struct vx_generator {
    vx_recipe recipe;
} vx_generator;

vx_voxels vx_recipe_generate(const vx_generator *generator, const vx_seam *seam, vx_ivec3 chunk);
/* A chunk without its structures. */
vx_voxels vx_recipe_generate_ground(const vx_recipe *recipe, vx_ivec3 chunk);
/* Whether that elder has structures, by a recipe that is neither `own` nor an earlier elder's. */
bool vx_seam_is_new_maker(const vx_seam *seam, size_t index, const vx_generator *own);
/* Sets `home` and `home_up`, which structures keep clear of. */
void vx_recipe_find_home(vx_recipe *recipe);
/* See vx_generator_spawn(). */
vx_pos vx_find_spawn(const vx_generator *generator, uint32_t number);
