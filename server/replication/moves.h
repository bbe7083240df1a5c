/* Takes a client from one world to another. It must never have one's chunks and a place in the
 * other, and the two come on channels that keep no order among each other. So the new place is not
 * in `self` until the client is known to have forgotten the old chunks. */
#pragma once

#include "server/replication/shared.h"

/* After a `join` packet. */
void vx_viewer_enter_world(vx_replication *replication, vx_viewer *viewer, const vx_avatar *avatar);
void vx_viewer_leave_world(vx_replication *replication, vx_viewer *viewer);

/* While the avatar still has its old actor. */
void vx_viewer_depart(vx_viewer *viewer, const vx_avatar *avatar);
/* Once it is in the new world. */
void vx_viewer_change_world(vx_replication *replication, vx_viewer *viewer,
                            const vx_avatar *avatar);
/* In the send slot of one whose move is under way. Returns whether it may hear of the new world. */
bool vx_viewer_follow_move(vx_viewer *viewer);
/* For a `world_ack`. */
vx_err vx_viewer_confirm_move(vx_viewer *viewer, uint32_t move);

/* Whether what comes from the client now may have been sent for a world that it has left. Timing
 * decides that, unless it has VX_FEATURE_WORLDS. */
static inline bool vx_viewer_may_be_behind(const vx_viewer *viewer) {
    return viewer->moves.under_way || vx_game_ms(viewer->scene->game) < viewer->moves.settled_ms;
}
