/* Block types and shapes as mods write them. docs/blocks.md describes both formats. */
#pragma once

#include "core/resource.h"
#include "world/blocks/block.h"

/* Defines the types in game/MOD/voxels.json, in the file's order: all of them or, on an error,
 * none. A mod without that file has no types. Shapes are requested from `resources` and copied. */
vx_err vx_block_types_load(vx_block_types *types, vx_resources *resources, const char *mod);
