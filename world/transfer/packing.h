#pragma once

#include "world/blocks/voxels.h"

/* The reverse of vx_voxels_unpack(). */
vx_voxels vx_voxels_of_blocks(const vx_block blocks[VX_CHUNK_VOLUME]);
