/* The names behind the numbers in the animation part of snapshots. */
#pragma once

#include "server/replication/shared.h"

/* Names some of the models in use that the client has not been told of. */
void vx_models_send(vx_replication *replication, vx_viewer *viewer);
