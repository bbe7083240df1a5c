/* The first release journalled every change of an actor, which nothing reads. This deletes those
 * records in the background, a slice at a time, and goes on after a restart. Main thread only. */
#pragma once

#include "core/pool.h"
#include "world/storage/journal.h"

/* All zeroes at the start. */
typedef struct vx_purge {
    struct vx_purge_slice *slice; /* while one is being read */
    bool failed;                  /* the next start tries again */
} vx_purge;

void vx_purge_step(vx_purge *purge, vx_journal *journal, vx_pool *pool);
void vx_purge_cancel(vx_purge *purge, vx_pool *pool);
