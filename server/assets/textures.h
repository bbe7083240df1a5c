/* Makes sure that clients can draw what the mods define. */
#pragma once

#include "server/assets/mods.h"
#include "world/level/level.h"

/* Every texture that a block, an item or a model names must be a PNG within the limits. It reads
 * those files now. The message names the block or model, and the texture. Unless `only` is NULL, it
 * leaves out what has nothing to do with that mod. */
vx_err vx_textures_check(const vx_mods *mods, const char *only, const vx_level *level);
