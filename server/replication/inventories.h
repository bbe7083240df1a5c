/* Tells a client of item types, recipes, its mode and its open inventories. Only the latest state
 * is sent, and only while the connection keeps up. */
#pragma once

#include "server/replication/shared.h"

/* The part of vx_inventories_send() that runs when there may be something to send. */
void vx_inventories_send_news(vx_replication *replication, vx_viewer *viewer, vx_avatar *avatar);

/* Before the replies, so that a verdict follows the changes that it speaks of. */
static inline void vx_inventories_send(vx_replication *replication, vx_viewer *viewer,
                                       vx_avatar *avatar) {
    if (viewer->features & VX_FEATURE_ITEMS &&
        (avatar->belongings.unsent ||
         viewer->items.listed != vx_game_items(viewer->scene->game)->types.revision + 1))
        vx_inventories_send_news(replication, viewer, avatar);
}
