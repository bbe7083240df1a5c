/* Classes come and go in all worlds at once. */
#pragma once

#include "server/game/common.h"
#include "world/level/actor_store.h"

/* In every world, its persistent actors go dormant and the others are destroyed. The players' class
 * is refused. */
vx_err vx_common_remove_class(vx_common *common, const char *name);
/* vx_actor_store_wake() in every world. */
void vx_common_wake_actors(vx_common *common);
/* vx_actor_store_has_woken() for all worlds together. */
bool vx_common_has_woken(const vx_common *common, size_t *woken);

/* All zeroes at the start. */
typedef struct vx_draining {
    size_t games_done;
    vx_drain_progress progress;
} vx_draining;

/* vx_actor_store_drain() in one world after another. */
bool vx_common_drain(vx_common *common, vx_class_filter *leaves, const void *user,
                     vx_draining *draining);
