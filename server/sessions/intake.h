/* From the transport, through each connection's link, to the server. What comes out of a link is
 * what a recording holds, and a replay puts it in at the same point. */
#pragma once

#include "proto/transport.h"
#include "server/sessions/session.h"

/* The costly part, a few connections in each step. */
void vx_intake_run_handshakes(vx_sessions *sessions);
/* The transport's `expect`. */
void vx_intake_expect(void *host, vx_peer peer);
