/* Players picking up what lies near them. */
#pragma once

#include "server/game/avatar.h"

/* Also moves the dropped stacks. */
void vx_pickup_step(vx_game *game);
