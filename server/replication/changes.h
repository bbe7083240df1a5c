/* Tells players of this step's block changes in the chunks that they hold. */
#pragma once

#include "server/replication/shared.h"

void vx_change_groups_build(vx_change_groups *groups, const vx_game *game);
void vx_change_groups_free(vx_change_groups *groups);

void vx_changes_send(vx_replication *replication, vx_scene *scene);
