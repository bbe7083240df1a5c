/* Reads the transport, decrypts through each connection's link, and dispatches the packets. A
 * recording holds the decrypted messages, and a replay injects them at the same point. */
#pragma once

#include "proto/transport.h"
#include "server/sessions/session.h"

void vx_intake_receive(vx_sessions *sessions);

/* Runs pending handshakes. They are costly, so only a few run in each step. */
void vx_intake_run_handshakes(vx_sessions *sessions);
/* The transport's `expect`. */
void vx_intake_expect(void *host, vx_peer peer);
