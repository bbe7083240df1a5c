/* The server inside the viewer's process, reached through memory and no socket. */
#pragma once

#include "server/daemon/setup.h"
#include "server/server.h"

typedef struct vx_standalone {
    vx_setup setup;
    vx_pool *pool;
    vx_transport *server_end, *client_end;
    vx_server *server;
} vx_standalone;

/* Loads or creates the world in `user_dir`. `args` has the daemon's options that concern a world.
 * Stop it whether or not this fails. */
vx_err vx_standalone_start(vx_standalone *self, const vx_args *args, const char *user_dir);
/* Runs the steps that are due. */
void vx_standalone_advance(vx_standalone *self);
/* Saves. Destroy the client first. Accepts one that is all zeroes. */
vx_err vx_standalone_stop(vx_standalone *self);
