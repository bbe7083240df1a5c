/* Turns a player's view, which otherwise follows their inputs. */
#pragma once

#include "server/sessions/session.h"

/* Call it after the look of the player's actor has been set. */
void vx_look_impose(const vx_server *server, vx_connection *client);
/* Call it each step. It tells the client of a look that was imposed. */
void vx_look_send(vx_connection *client, const vx_actor *actor);
