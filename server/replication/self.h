/* Tells a client of its own player. */
#pragma once

#include "server/replication/viewer.h"
#include "world/components/body.h"

/* How the body moves now and will move, if that has changed. */
void vx_self_send_gait(vx_viewer *viewer, vx_inputs *inputs, const vx_physique *body);
/* Sends the look direction, if it was forced since the last call. */
void vx_self_send_look(vx_viewer *viewer, const vx_avatar *avatar);
/* The exact state, which follows each snapshot. `body` may be NULL. */
vx_self_packet vx_self_state(const vx_viewer *viewer, const vx_avatar *avatar, const vx_body *body,
                             bool game_is_playing);
/* Likewise, but during a move between worlds it is the old place, or nothing. */
void vx_self_write_state(vx_writer *out, const vx_viewer *viewer, const vx_avatar *avatar,
                         const vx_body *body);
