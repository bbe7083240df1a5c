/* What the readers of a terrain's files share. Private to the terrain. */
#pragma once

#include "core/json.h"
#include "world/terrain/recipe.h"

typedef struct vx_recipe_draft {
    const vx_vfs *vfs;
    const vx_block_types *types;
    char mod[VX_NAMESPACE_SIZE]; /* whose file is being read */
    vx_recipe recipe;
} vx_recipe_draft;

vx_levels vx_levels_of_ranges(const vx_range ranges[VX_NOISE_FIELDS]);
/* A block type that a loaded mod defines. With no `key` it reads `node`, which must not be null. */
vx_err vx_draft_read_type(const vx_recipe_draft *file, const vx_json *node, const char *key,
                          uint16_t *type);
/* The member "structures", once all biomes are known. `own` is for the terrain's own file. */
vx_err vx_draft_read_structures(vx_recipe_draft *file, const vx_json *root, bool own);
