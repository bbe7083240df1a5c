/* Tells a digger and those near them how long a dig will take. */
#pragma once

#include "server/replication/shared.h"

enum { VX_DIG_SEEN_METRES = 24 };

/* `world` is the slot of the digger's game. */
void vx_digs_send(vx_replication *replication, uint32_t world, const vx_digging_packet *packet);
/* For a viewer that leaves the world: ends a dig that it may have been told of. */
void vx_digs_hide(vx_viewer *viewer, vx_actor_id digger, vx_ivec3 at);
