/* Makes a world's scene for its first viewer, and frees it after the last. */
#pragma once

#include "server/replication/shared.h"

vx_scene *vx_scene_enter(vx_replication *replication, vx_game *game);
void vx_scene_leave(vx_replication *replication, vx_scene *scene);
