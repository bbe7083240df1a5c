/* A block that makes a field, and how far that goes. */
#pragma once

#include "world/blocks/block.h"

typedef struct vx_emitter {
    vx_ivec3 at;
    vx_block block;
} vx_emitter;

/* Blocks from `min` to `max` inclusive. */
typedef struct vx_field_extent {
    vx_ivec3 min, max;
} vx_field_extent;

/* The box around all that its field reaches. */
vx_field_extent vx_emitter_extent(const vx_block_types *types, vx_emitter emitter);
