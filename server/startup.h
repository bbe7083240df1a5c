/* Builds a server's parts in order, and takes them down in reverse. */
#pragma once

#include "server/parts.h"

/* Commits first if `save` is set. Frees the server. */
vx_err vx_server_take_down(vx_server *server, bool save);
