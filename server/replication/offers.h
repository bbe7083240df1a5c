/* Terrain for a client with a chunk cache: a hash stands in for a whole ring of the view.
 * An offered chunk counts as sent, so a client whose copy matches needs to answer nothing. */
#pragma once

#include "server/replication/view.h"

typedef struct vx_replication vx_replication;
typedef struct vx_viewer vx_viewer;

/* Offers the nearest rings that need it and are loaded. */
void vx_offers_send(vx_replication *replication, vx_viewer *viewer);
/* Whether an unsent chunk in view must wait for an offer instead of being sent whole. */
bool vx_offers_will_cover(vx_view *view, vx_ivec3 chunk);
vx_err vx_offers_take_miss(vx_replication *replication, vx_viewer *viewer,
                           const vx_cache_miss_packet *miss);
