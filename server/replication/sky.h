/* Tells a client of its world's sky. */
#pragma once

#include "server/replication/viewer.h"

typedef struct vx_game vx_game;

/* Only if the client lacks the latest. A fade is sent once, and the client follows it. */
void vx_sky_send(vx_viewer *viewer, const vx_game *game);
