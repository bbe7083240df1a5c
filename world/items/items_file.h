/* items.json and recipes.json, as docs/modding/items.md describes them. */
#pragma once

#include "world/items/item_sources.h"
#include "world/items/items.h"

enum { VX_MAX_ITEMS_PER_MOD = 4096 };

/* Defines an item for each block, and then what every mod's two files say. `items` has no types or
 * recipes yet; free it after a failure too. The block types must outlive it. */
vx_err vx_items_load(vx_items *items, const vx_item_sources *sources);
