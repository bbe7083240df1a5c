/* A pin on a world that a server may be writing. While it is held the server's file grows, so a
 * child process holds it, and lets go if this one is killed, stopped or too slow. */
#pragma once

#include "world/storage/snapshot.h"

/* None if the folder's table of readers cannot be joined. Call it before any thread is started. */
vx_pin vx_lease_take(const char *directory);
