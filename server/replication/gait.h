/* Changes a player's speeds at a step far enough ahead for their client to hear of it first. */
#pragma once

#include "server/sessions/session.h"

void vx_gait_request(const vx_server *server, vx_connection *client, vx_gait gait);
/* Tells the client how its body moves now and will move, if that has changed. */
void vx_gait_send(vx_connection *client, const vx_physique *body);
/* The player's last step whose input may be sent before the client hears what it is told now. */
uint64_t vx_step_heard_by(const vx_server *server, const vx_connection *client);
