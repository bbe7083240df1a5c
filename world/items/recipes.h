/* What can be made from what. Recipes name items by identifier, so they outlast any table. */
#pragma once

#include "world/items/inventory.h"

enum {
    VX_GRID_SIDE = 3,
    VX_GRID_SLOTS = VX_GRID_SIDE * VX_GRID_SIDE,
    VX_MAX_ITEM_RECIPES = 16384,
};

typedef struct vx_item_recipe {
    vx_id id;
    vx_id kind;            /* empty for those that players craft */
    uint8_t width, height; /* of the shape; 0 without one */
    uint8_t need_count;
    vx_item_filter needs[VX_GRID_SLOTS]; /* a shape's by rows, with empty ones for its gaps */
    vx_id makes;
    uint32_t count;
    float seconds;
} vx_item_recipe;

typedef VX_ARRAY(vx_item_recipe) vx_item_recipes;

/* NULL if there is none. */
const vx_item_recipe *vx_item_recipe_named(const vx_item_recipes *recipes, const char *id);

/* Whether the slots hold just what the recipe needs, at least one of each. A shape may be mirrored,
 * and anywhere in the grid, whose rows have VX_GRID_SIDE slots. */
bool vx_item_recipe_matches(const vx_item_recipe *recipe, const vx_stack *slots, size_t count);
/* The last of that kind that matches, so that later mods win; or NULL. "" is crafting. */
const vx_item_recipe *vx_item_recipes_match(const vx_item_recipes *recipes, const char *kind,
                                            const vx_stack *slots, size_t count);

/* Removes what the recipe needs once, from any slots, or else nothing. It leaves stacks with data
 * alone. */
bool vx_item_recipe_take(const vx_item_recipe *recipe, vx_inventory *inventory);

typedef struct vx_crafting {
    const vx_item_recipe *recipe;
    const vx_item_type *makes;
    vx_inventory *main; /* gets what is made */
    vx_inventory *grid; /* holds the ingredients; NULL takes them from `main` */
} vx_crafting;

/* How often the ingredients and the room allow it, up to `most`. */
uint32_t vx_crafting_possible(const vx_crafting *work, uint32_t most);
/* It must be possible that often. */
void vx_crafting_do(const vx_crafting *work, uint32_t times);

/* As clients are sent it. */
void vx_write_item_recipe(vx_writer *writer, const vx_item_recipe *recipe);
vx_err vx_read_item_recipe(vx_bytes bytes, vx_item_recipe *recipe);
