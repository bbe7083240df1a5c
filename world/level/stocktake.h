/* Reads, on a worker, where every stored actor is. For the keeper. */
#pragma once

#include "core/pool.h"
#include "world/level/keeper.h"

typedef struct vx_stocktake vx_stocktake;

/* Runs on the main thread, once, unless the stocktake is cancelled first. The list lasts for the
 * call. After a failure, vx_error_message() has the cause. */
typedef void vx_stocktake_done(void *user, vx_err err, const vx_stored_actor *actors, size_t count);

vx_err vx_stocktake_start(vx_store *store, vx_pool *pool, vx_stocktake_done *done, void *user,
                          vx_stocktake **started);
/* Accepts NULL. */
void vx_stocktake_cancel(vx_stocktake *stocktake);
