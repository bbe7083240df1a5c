/* items.json and recipes.json, as docs/modding/items.md describes them. */
#pragma once

#include "core/vfs.h"
#include "world/items/items.h"

enum { VX_MAX_ITEMS_PER_MOD = 4096 };

typedef struct vx_item_sources {
    const vx_vfs *vfs;
    const vx_block_types *blocks;
    const char *const *mods; /* in load order */
    size_t mod_count;
} vx_item_sources;

/* Defines an item for each block, and then what every mod's two files say. `items` has no types or
 * recipes yet; free it after a failure too. */
vx_err vx_items_load(vx_items *items, const vx_item_sources *sources);
