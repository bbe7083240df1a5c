/* Forms, name tags, actions and particles, on their way to clients with VX_FEATURE_UI. Only the
 * latest state is sent, and only while the connection keeps up. */
#pragma once

#include "server/replication/shared.h"

/* In the viewer's send slot, before its replies. */
void vx_ui_send(vx_replication *replication, vx_viewer *viewer, const vx_avatar *avatar);
/* Removes its name tags, and drops the particles that wait. */
void vx_ui_leave_world(vx_viewer *viewer);
/* Queues them for those nearby who have not had too many. */
void vx_particles_send(vx_replication *replication, const vx_game *game,
                       const vx_particles_packet *particles);
