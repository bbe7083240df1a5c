/* The daemon's end of the control socket: each connection brings one command. */
#pragma once

#include <uv.h>

#include "server/command/call.h"

typedef struct vx_control vx_control;

enum {
    VX_CONTROL_MAX_CONNECTIONS = 64, /* one more is told that the daemon is busy */
    VX_CONTROL_DEADLINE_MS = 10000,  /* to send a request, and to take the reply */
    VX_WEB_MAX_CONNECTIONS = 256,
    /* Of each token, and of all callers without one together. */
    VX_TOKEN_MAX_CALLS = 32,
    VX_TOKEN_REQUESTS_PER_S = 50,
    VX_TOKEN_BURST = 300,
};

/* Listens on the operator's socket, and on voxel-web's in a folder of its own. */
vx_err vx_control_create(uv_loop_t *loop, const char *user_dir, struct vx_commands *commands,
                         vx_control **control);
/* After each step: lets waiting commands go on, and enforces the deadlines. */
void vx_control_step(vx_control *control);
bool vx_control_stop_requested(const vx_control *control);
bool vx_control_is_idle(const vx_control *control);

/* Shutdown has two halves, and both accept NULL. The first comes while the server still exists:
 * it removes the socket and fails the unfinished commands. The second tells those who asked for
 * the stop how it went, with the current error message. Run the loop once more afterwards. */
void vx_control_close(vx_control *control);
void vx_control_destroy(vx_control *control, vx_err shutdown);
