/* What one client is told of the catalogue, and the files on their way to it. */
#pragma once

#include "server/replication/shared.h"

vx_err vx_download_request(vx_replication *replication, vx_viewer *viewer, vx_bytes hashes);

/* After a join: every block type, unless the client has them all. */
void vx_download_send_types(vx_replication *replication, vx_viewer *viewer,
                            const vx_hash *held_types);
/* Call it in the client's send slot, after its terrain. */
void vx_download_send(vx_replication *replication, vx_viewer *viewer);
/* Forgets the files that it wants. */
void vx_download_stop(vx_replication *replication, vx_download *download);
