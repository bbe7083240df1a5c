/* The actors that one player knows of, and the snapshots that keep them current. */
#pragma once

#include "server/replication/shared.h"

void vx_replicas_free(vx_replicas *replicas);
/* Writes the next snapshot, and who has entered or left. */
void vx_replicas_send(vx_replication *replication, vx_viewer *viewer, const vx_actor *own);
vx_err vx_replicas_acknowledge(vx_replicas *replicas, uint32_t number);
