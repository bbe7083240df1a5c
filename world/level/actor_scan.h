/* Reads, on a worker, where every stored actor is. For the actor store. */
#pragma once

#include "core/pool.h"
#include "world/level/stored_actor.h"
#include "world/storage/store.h"

typedef struct vx_actor_scan vx_actor_scan;

/* All zeroes is an empty one. */
typedef struct vx_scanned_actors {
    VX_ARRAY(vx_stored_actor) actors;
    vx_map class_names; /* one copy of each */
} vx_scanned_actors;

void vx_scanned_actors_free(vx_scanned_actors *scanned);

/* Runs on the main thread, once, unless the actor scan is cancelled first. It takes over `scanned`.
 * After a failure, vx_error_message() has the cause. */
typedef void vx_actor_scan_done(void *user, vx_err err, vx_scanned_actors scanned);

vx_err vx_actor_scan_start(vx_store *store, vx_pool *pool, vx_actor_scan_done *done, void *user,
                           vx_actor_scan **started);
/* Accepts NULL. */
void vx_actor_scan_cancel(vx_actor_scan *actor_scan);
