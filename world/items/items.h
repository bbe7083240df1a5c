/* What there is of items. All worlds of a server share it, and each level points to it. */
#pragma once

#include "world/items/dig_rules.h"
#include "world/items/recipes.h"

/* All zeroes at the start. */
typedef struct vx_items {
    vx_item_types types;
    vx_item_recipes recipes;
    vx_dig_rules dig_rules;
    vx_inventories inventories;
    /* Optional, and called with the level locked: an actor or its component is being destroyed
     * while its inventory holds something. What this leaves in it is logged as lost. */
    void (*spill)(vx_level *level, vx_actor *actor, vx_inventory *inventory);
} vx_items;

/* Destroy the inventories first. */
static inline void vx_items_free(vx_items *items) {
    vx_item_types_free(&items->types);
    vx_array_free(&items->recipes);
    vx_dig_rules_free(&items->dig_rules);
    vx_map_free(&items->inventories.by_id);
}
