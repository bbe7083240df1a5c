/* A small world of air, with a few block types to put in it. */
#pragma once

#include "world/blocks/world.h"

enum { SCENE_STONE = 1, SCENE_SLAB, SCENE_GLASS };

/* The 27 chunks around `centre`, a block, less those outside the world. */
vx_world *scene_create(vx_ivec3 centre);
void scene_destroy(vx_world *world);
void scene_set(vx_world *world, vx_ivec3 at, vx_block block);
