/* The values from which blocks are chosen. Private to the terrain. */
#pragma once

#include "world/blocks/block.h"

/* Fields are whole numbers within VX_LEVEL_LIMIT of zero. Solidity is depth under the surface. */
enum {
    VX_LEVEL_LIMIT = 4096,
    VX_LEVELS_PER_BLOCK = 32,
    VX_LEVELS_PER_UNIT = 4096, /* of the fields that run from -1 to 1 */
    VX_SKY_HEIGHT = 16,        /* blocks above the surface at which solidity stops falling */
};

typedef struct vx_levels {
    int16_t min[VX_NOISE_FIELDS], max[VX_NOISE_FIELDS]; /* inclusive */
} vx_levels;
