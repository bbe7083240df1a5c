/* Redefines block types under a running game. */
#pragma once

#include "world/blocks/block.h"

typedef struct vx_server vx_server;

/* Takes the mod's types from a changed copy of the server's table, and tells players and fields. */
void vx_new_blocks_take(vx_server *server, const vx_block_types *types, const char *mod);
