/* Reads, on a worker, where every stored actor is. For the keeper. */
#pragma once

#include "core/pool.h"
#include "world/level/keeper.h"

typedef struct vx_stocktake vx_stocktake;

/* All zeroes is an empty one. */
typedef struct vx_stock {
    VX_ARRAY(vx_stored_actor) actors;
    vx_map class_names; /* one copy of each */
} vx_stock;

void vx_stock_free(vx_stock *stock);

/* Runs on the main thread, once, unless the stocktake is cancelled first. It takes over `stock`.
 * After a failure, vx_error_message() has the cause. */
typedef void vx_stocktake_done(void *user, vx_err err, vx_stock stock);

vx_err vx_stocktake_start(vx_store *store, vx_pool *pool, vx_stocktake_done *done, void *user,
                          vx_stocktake **started);
/* Accepts NULL. */
void vx_stocktake_cancel(vx_stocktake *stocktake);
