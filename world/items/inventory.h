/* Slots that hold stacks. Read `slots` freely, and change them only through these functions, which
 * tell the watchers. None of them raises an event or checks a rule of play. */
#pragma once

#include "world/items/stack.h"
#include "world/level/actor.h"

enum {
    VX_MAX_SLOTS = 256,
    VX_INVENTORY_NAME_SIZE = 33,
    VX_ANY_SLOT = -1,
};

typedef struct vx_inventory vx_inventory;

typedef enum vx_owner_kind {
    VX_OWNED_BY_NOBODY, /* a draft, or a client's copy */
    VX_OWNED_BY_PLAYER,
    VX_OWNED_BY_ACTOR,
    VX_OWNED_BY_BLOCK,
} vx_owner_kind;

typedef struct vx_inventory_owner {
    vx_owner_kind kind;
    vx_actor_ref actor;           /* a player's too, once they have arrived */
    vx_ivec3 at;                  /* a block's */
    const struct vx_world *world; /* likewise */
} vx_inventory_owner;

/* Embed it in whatever saves or shows an inventory. Its functions are called in the middle of
 * changes, so they only take note. */
typedef struct vx_inventory_watcher {
    /* `slot` is VX_ANY_SLOT if the size has changed. */
    void (*changed)(struct vx_inventory_watcher *self, vx_inventory *inventory, int slot);
    /* Optional. The inventory is being destroyed, and has dropped this watcher. */
    void (*gone)(struct vx_inventory_watcher *self);
    struct vx_inventory_watcher *next; /* the inventory's own */
} vx_inventory_watcher;

/* All inventories of one world. All zeroes at the start. */
typedef struct vx_inventories {
    vx_map by_id;
    uint64_t created;
} vx_inventories;

struct vx_inventory {
    uint64_t id; /* never used again, and never stored; 0 without a list */
    char name[VX_INVENTORY_NAME_SIZE];
    vx_inventory_owner owner;
    uint32_t size;
    vx_stack *slots;
    vx_inventory_watcher *watchers;
    vx_inventories *list;
};

/* `list` may be NULL. */
vx_inventory *vx_inventory_create(vx_inventories *list, const char *name, uint32_t size,
                                  vx_inventory_owner owner) VX_ALLOCATES;
/* With its stacks. Accepts NULL. */
void vx_inventory_destroy(vx_inventory *inventory);
/* NULL once it is destroyed, or its actor has been stored for the last time. Keep the id, not the
 * pointer, across anything that can run a mod. */
vx_inventory *vx_inventory_find(const vx_inventories *list, uint64_t id);

/* The watcher stays at its address until it is removed or the inventory is gone. */
void vx_inventory_watch(vx_inventory *inventory, vx_inventory_watcher *watcher);
void vx_inventory_unwatch(vx_inventory *inventory, vx_inventory_watcher *watcher);

/* It stays large enough for the last slot in use. */
void vx_inventory_resize(vx_inventory *inventory, uint32_t size);

bool vx_inventory_is_empty(const vx_inventory *inventory);
/* With NULL, of all items. */
uint32_t vx_inventory_count(const vx_inventory *inventory, const vx_item_filter *filter);
/* How many more of that kind fit. */
uint32_t vx_inventory_room(const vx_inventory *inventory, const vx_stack *stack);

/* Replaces what the slot holds. */
void vx_inventory_set(vx_inventory *inventory, uint32_t slot, const vx_stack *stack);
void vx_inventory_clear(vx_inventory *inventory);
/* Fills stacks of its kind first, and then empty slots. Returns how many went in. */
uint32_t vx_inventory_add_some(vx_inventory *inventory, const vx_stack *stack);
/* All or nothing. */
bool vx_inventory_add(vx_inventory *inventory, const vx_stack *stack);
/* The slot must hold that many. */
void vx_inventory_remove(vx_inventory *inventory, uint32_t slot, uint32_t count);
/* All or nothing. Items without wear or data go first, and of those the ones in the last slots. */
bool vx_inventory_take(vx_inventory *inventory, const vx_item_filter *filter, uint32_t count);
/* One use of the item in the slot, if it wears. True if that has used it up, which removes it. */
bool vx_inventory_wear(vx_inventory *inventory, uint32_t slot);

/* How many of the first `count` items in `from_slot` vx_inventory_move() would move. */
uint32_t vx_inventory_movable(const vx_inventory *from, uint32_t from_slot, const vx_inventory *to,
                              int to_slot, uint32_t count);
/* Moves as many of them as fit, and returns how many. `to_slot` may be VX_ANY_SLOT; within one
 * inventory that moves nothing. */
uint32_t vx_inventory_move(vx_inventory *from, uint32_t from_slot, vx_inventory *to, int to_slot,
                           uint32_t count);
void vx_inventory_swap(vx_inventory *a, uint32_t a_slot, vx_inventory *b, uint32_t b_slot);

/* For several changes that must all succeed: make them in a draft, and then adopt or destroy it. */
vx_inventory *vx_inventory_draft(const vx_inventory *inventory) VX_ALLOCATES;
/* Takes over the slots that differ, and destroys the draft. */
void vx_inventory_adopt(vx_inventory *inventory, vx_inventory *draft);

/* A varint count of the slots in use, and for each a varint slot and a stack. Not the size. */
void vx_write_inventory(vx_writer *writer, const vx_inventory *inventory);
/* Into an empty inventory, which grows if it has to. The watchers are told. */
void vx_read_inventory(vx_reader *reader, vx_item_types *types, vx_inventory *inventory);
