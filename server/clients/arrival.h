/* Finds an accepted player a safe place to stand, and joins them there. */
#pragma once

#include "server/clients/client.h"

/* Call it each step while the client is arriving. */
void vx_arrival_step(vx_server *server, vx_connection *client);
