/* The server's worlds. The player is in one at a time, and the server may move them. */
#pragma once

#include "client.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Empty before the first VX_EVENT_WORLD, and with a server that has no worlds. That event follows
 * VX_EVENT_JOINED, and comes at each move, when the chunks and actors from before have gone. */
const char *vx_client_world_name(const vx_client *client);
bool vx_client_world_is_temporary(const vx_client *client);
/* From a move until the ground under the player has arrived. Meanwhile the controls do nothing. */
bool vx_client_is_moving(const vx_client *client);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
