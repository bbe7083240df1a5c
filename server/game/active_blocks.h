/* The state of the blocks that hold or do something. block_upkeep.h works on it. */
#pragma once

#include "world/block_data/inventories.h"
#include "world/block_data/neighbours.h"
#include "world/block_data/ticker.h"

/* All zeroes at the start. */
typedef struct vx_active_blocks {
    vx_block_data data;
    vx_block_inventories inventories;
    /* Those who want them own these, and add and remove them. The game keeps them up to date. */
    VX_ARRAY(vx_ticker *) tickers;
    VX_ARRAY(vx_neighbours *) neighbours;
} vx_active_blocks;
