/* Tells each player of the sounds within their hearing range. */
#pragma once

#include "server/replication/shared.h"

void vx_soundscape_build(vx_soundscape *soundscape, const vx_level *level);
void vx_soundscape_free(vx_soundscape *soundscape);

/* Stops every source that the client is playing. */
void vx_hearing_stop(vx_viewer *viewer);
/* Call it in the player's send slot. It adds to the `state_packets` too. */
void vx_hearing_send(vx_replication *replication, vx_viewer *viewer, vx_pos ear);
