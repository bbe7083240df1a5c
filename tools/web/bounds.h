/* What voxel-web allows. docs/reference/limits.md states the same. */
#pragma once

enum {
    VX_WEB_MAX_HTTP_CONNECTIONS = 384,
    VX_WEB_MAX_CONNECTIONS_PER_ADDRESS = 64, /* not for loopback and the proxy */
    VX_WEB_MAX_STREAMS = 128,
    VX_WEB_MAX_STREAMS_PER_CALLER = 16,
    VX_WEB_MAX_HEADER_BYTES = 32 * 1024,
    VX_WEB_MAX_BODY_BYTES = 32 * 1024,
    VX_WEB_MAX_WORDS = 250,
    VX_WEB_REQUESTS_PER_S = 200,
    VX_WEB_REQUEST_BURST = 2000,
    VX_WEB_REQUEST_S = 10, /* to send a whole request */
    VX_WEB_REPLY_S = 60,   /* to take a whole reply, or a batch of events */
    VX_WEB_DAEMON_SILENCE_S = 20,
};
