/* Moves every player to other members, so that this one can stop. Meanwhile no transfer comes here,
 * and those who log in are sent on. */
#pragma once

#include "server/transfers/transfers.h"

enum { VX_DRAIN_MS = 30000 };

typedef struct vx_drain vx_drain;

/* cluster.drain_to, or else the server's group. It may be empty. */
const char *vx_drain_default_target(const vx_cluster *cluster);
/* One at a time. `to` is as for a transfer. */
vx_err vx_drain_begin(vx_cluster *cluster, const char *to, vx_drain **drain);
/* Once a step. VX_ERR_NOT_LOADED while it goes on, and VX_OK when nobody is left. It fails at the
 * deadline, or as soon as no server has room for those who are left. */
vx_err vx_drain_advance(vx_drain *self);
size_t vx_drain_moved(const vx_drain *drain);
/* Unless it has succeeded, the server takes players again. Accepts NULL. */
void vx_drain_end(vx_drain *self);
