/* A cluster's servers. With `def.transfers`, the client follows when one sends it to another.
 *
 * VX_EVENT_TRANSFER begins it, and the player plays on while the other server is tried. Once the
 * present one has let go, the phase is VX_CLIENT_LOGGING_IN. It ends in one of three ways:
 *
 * - VX_EVENT_TRANSFERRED, and then the events of a new visit from VX_EVENT_JOINED on. All that was
 *   held has gone without events of its own: chunks, actors, content, sounds, inventories, forms
 *   and the HUD. Pointers to any of it last until the callback returns. Numbers of requests and
 *   commands go on, and those that were unanswered have been refused.
 * - VX_EVENT_STAYED. If the present server had let go already, the client logs in there again, and
 *   VX_EVENT_TRANSFERRED follows.
 * - VX_EVENT_CLOSED, if neither server takes the player.
 *
 * An update then blocks to look up a host's name, and for known_servers and the chunk cache. */
#pragma once

#include "client.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* The present server's name in its cluster, or empty. It is known by VX_EVENT_READY. */
const char *vx_client_server_name(const vx_client *client);
/* The name of the server that is being tried, or NULL. */
const char *vx_client_transfer_target(const vx_client *client);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
