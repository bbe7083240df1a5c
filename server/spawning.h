/* Runs the spawner for the players who are online. */
#pragma once

#include "world/ai/spawner.h"

typedef struct vx_server vx_server;

/* Reads every mod's rules. The classes must be loaded. */
vx_err vx_spawning_start(vx_server *server);
void vx_spawning_step(vx_server *server);
