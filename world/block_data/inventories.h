/* The inventories of blocks. Each stays encoded until somebody asks for it, and is then open until
 * its block or its chunk goes. */
#pragma once

#include "world/block_data/block_data.h"
#include "world/items/items.h"

typedef struct vx_block_inventories {
    vx_block_data *data;
    vx_items *items;
    VX_ARRAY(struct vx_open_inventory *) changed;
    vx_writer scratch;
} vx_block_inventories;

void vx_block_inventories_init(vx_block_inventories *all, vx_block_data *data, vx_items *items);
/* After vx_block_data_free(). */
void vx_block_inventories_free(vx_block_inventories *all);

/* Yields NULL if the block is not loaded, or its type has none of that name. A NULL name means the
 * type's first. It fails for one that is damaged. */
vx_err vx_block_inventory(vx_block_inventories *all, vx_ivec3 at, const char *name,
                          vx_inventory **inventory);
/* Before each commit: writes those that have changed. */
void vx_block_inventories_save(vx_block_inventories *all);

/* Any thread. Yields an inventory of nobody, whose items are reserved in `types`. */
vx_err vx_inventory_decode(vx_bytes value, vx_item_types *types, vx_inventory **inventory);
/* Any thread. Whether a record of the table can be read. */
vx_err vx_block_record_check(const vx_record *record);

/* Whether a block's inventory is in this world, and not at the same place in another. */
bool vx_block_inventories_hold(const vx_block_inventories *all, const vx_inventory *inventory);
