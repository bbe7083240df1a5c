/* What a recipe yields. Private to the terrain; vx_generator is its public face. */
#pragma once

#include "world/blocks/voxels.h"
#include "world/terrain/site.h"

vx_voxels vx_recipe_generate(const vx_recipe *recipe, vx_ivec3 chunk);
/* The four fields at one block, before caves are dug: each min equals its max. */
vx_levels vx_recipe_levels_at(const vx_recipe *recipe, vx_ivec3 block);
/* See vx_generator_spawn(). */
vx_pos vx_recipe_spawn(const vx_recipe *recipe, uint32_t number);
