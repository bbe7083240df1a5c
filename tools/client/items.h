/* Items, inventories, crafting and the player's mode. The rules of client.h apply. Strings last
 * until the next update, and are never NULL. */
#pragma once

#include "client.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum {
    VX_CLIENT_MAIN = 1, /* the handles of the player's own inventories */
    VX_CLIENT_GRID = 2,
    VX_CLIENT_HOTBAR = 9, /* the first slots of the main one */
    VX_CLIENT_ANY_SLOT = -1,
    VX_CLIENT_MAX_CRAFT_TIMES = 99,
};

typedef enum vx_client_mode {
    VX_CLIENT_CREATIVE, /* also on a server that has no items */
    VX_CLIENT_SURVIVAL,
    VX_CLIENT_SPECTATOR,
} vx_client_mode;

vx_client_mode vx_client_mode_of(const vx_client *client);

/* ---- Types and recipes ---- */

typedef struct vx_client_item {
    const char *id, *name, *description;
    const char *icon;  /* a texture; if it is empty, draw the block */
    const char *block; /* the type that it places, or empty */
    uint32_t stack;    /* the most that a slot holds */
    uint32_t uses;     /* 0 if it does not wear */
    bool missing;      /* the server does not define it, as when its mod is gone */
} vx_client_item;

/* Whether all types and recipes have arrived. VX_EVENT_ITEMS says so too. */
bool vx_client_items_listed(const vx_client *client);
/* The defined types. Set `cursor` to 0, and call until it returns false. */
bool vx_client_next_item(const vx_client *client, size_t *cursor, vx_client_item *item);
/* A bare name is the base game's, or else that of the only mod that has it. */
int vx_client_find_item(const vx_client *client, const char *id, vx_client_item *item);
/* `need` is an item's identifier, or "#TAG". */
bool vx_client_item_is(const vx_client *client, const char *item, const char *need);

typedef struct vx_client_recipe {
    const char *id;
    const char *kind; /* empty for those that players craft */
    const char *makes;
    uint32_t count;
    float seconds;
    unsigned width; /* of its shape; 0 without one */
    unsigned need_count;
    char needs[9][97]; /* a shape's by rows, with empty ones for its gaps */
} vx_client_recipe;

/* Set `cursor` to 0, and call until it returns false. */
bool vx_client_next_recipe(const vx_client *client, size_t *cursor, vx_client_recipe *recipe);

/* ---- Inventories ---- */

typedef struct vx_client_inventory {
    uint32_t handle;
    const char *name; /* "main", "craft", or that of a form's slots */
    uint32_t size;
    bool may_take, may_put;
} vx_client_inventory;

typedef struct vx_client_stack {
    vx_client_item item;
    uint32_t count, wear;
} vx_client_stack;

/* Those that are open. Set `cursor` to 0, and call until it returns false. */
bool vx_client_next_inventory(const vx_client *client, size_t *cursor,
                              vx_client_inventory *inventory);
bool vx_client_get_inventory(const vx_client *client, uint32_t handle,
                             vx_client_inventory *inventory);
/* False for a slot that is empty or not there. */
bool vx_client_slot(const vx_client *client, uint32_t handle, uint32_t slot,
                    vx_client_stack *stack);
/* `need` is as for vx_client_item_is. */
uint32_t vx_client_count_items(const vx_client *client, uint32_t handle, const char *need);

uint32_t vx_client_held_slot(const vx_client *client);
/* One of the hotbar's. It takes effect at once. */
int vx_client_hold(vx_client *client, uint32_t slot);

/* A request: the slots change only when the server accepts. A `count` of 0 is the whole stack, and
 * a whole stack swaps with one that it cannot join. With VX_CLIENT_ANY_SLOT it goes wherever there
 * is room; within the main inventory, that is to or from the hotbar. */
int vx_client_move_item(vx_client *client, uint32_t from, uint32_t from_slot, uint32_t to,
                        int to_slot, uint32_t count, uint32_t *request);

/* ---- Crafting. What is made goes to the main inventory. ---- */

/* The recipe that lies in the grid, if there is one. */
bool vx_client_grid_recipe(const vx_client *client, vx_client_recipe *recipe);
/* How often the ingredients and the room allow it, up to `most`. The ingredients come from the
 * grid, or else from the main inventory. */
uint32_t vx_client_can_craft(const vx_client *client, const char *recipe, bool from_grid,
                             uint32_t most);
/* A request to craft up to `times` times. */
int vx_client_craft(vx_client *client, const char *recipe, bool from_grid, uint32_t times,
                    uint32_t *request);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
