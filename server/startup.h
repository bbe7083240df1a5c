/* Builds a server's parts in order, and takes them down in reverse. */
#pragma once

#include "server/server.h"
#include "world/engine.h"

/* After a failure, call vx_server_take_down() for whatever was built. */
vx_err vx_server_build(vx_server *server, vx_engine_def engine);
/* Commits first if `save` is set. Frees the server. */
vx_err vx_server_take_down(vx_server *server, bool save);
