/* A lone server's shared values and queues. They are mod data, in a bucket beside the mod's own. */
#pragma once

#include "server/cluster/shared_request.h"
#include "server/game/game.h"

/* Answers at once. A change is part of this step's commit. */
vx_err vx_shared_run_locally(vx_game *game, vx_shared_request *request);
