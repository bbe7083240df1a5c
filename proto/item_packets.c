#include "proto/item_packets.h"

#include <stddef.h>

const char *const vx_mode_names[] = {"creative", "survival", "spectator", NULL};
const char *const vx_access_names[] = {"none", "take", "put", "both", NULL};
