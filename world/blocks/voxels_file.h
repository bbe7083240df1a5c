/* Block types and shapes as mods write them. docs/modding/blocks.md describes both formats. */
#pragma once

#include "core/json.h"
#include "core/resource.h"
#include "world/blocks/block.h"

enum { VX_MAX_TYPES_PER_MOD = 4096 };

/* Defines the types in game/MOD/voxels.json, in the file's order: all of them or, on an error,
 * none. A mod without that file has no types. Shapes are requested from `resources` and copied. */
vx_err vx_block_types_load(vx_block_types *types, vx_resources *resources, const char *mod);

/* In the order of vx_noise_field. */
#define VX_NOISE_FIELD_KEYS "solidity", "humidity", "temperature", "richness"

/* Reads those members of `node`, each [min, max]. An absent range or a null end is open. */
vx_err vx_ranges_read(const vx_json *node, vx_range ranges[VX_NOISE_FIELDS]);
