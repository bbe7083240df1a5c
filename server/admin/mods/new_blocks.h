/* Redefines block types under a running game. */
#pragma once

#include "world/blocks/block.h"

typedef struct vx_replication vx_replication;

/* Takes the mod's types from a changed copy of the server's table, and tells players and fields. */
void vx_new_blocks_take(vx_replication *replication, const vx_block_types *types, const char *mod);
