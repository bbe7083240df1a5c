/* What items, recipes and the rules of digging are read from. */
#pragma once

#include "core/vfs.h"
#include "world/blocks/block.h"

typedef struct vx_item_sources {
    const vx_vfs *vfs;
    const vx_block_types *blocks;
    const char *const *mods; /* in load order */
    size_t mod_count;
} vx_item_sources;
