/* Decides which actors a player knows of. */
#pragma once

#include "server/sessions/session.h"

/* Tells the client who has left and who has entered, nearest first, and picks the nearest. */
void vx_interest_survey(vx_server *server, vx_connection *client, const vx_actor *viewer);
/* The part of that which in a crowd changes from one snapshot to the next. */
void vx_interest_find_nearest(vx_server *server, vx_connection *client, const vx_actor *viewer);
