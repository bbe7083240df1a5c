/* Which blocks lie out of doors, where the viewer draws starlight. It is no part of the rules.
 * No axis is up, so "out of doors" means near an open space, which caves and rooms lack. */
#pragma once

#include "view/render/block_looks.h"

/* Fills `exposure`, 0 to 255 by vx_light_index(), for the middle chunk. Any thread. */
void vx_starlight_compute(const vx_block_looks *looks,
                          const vx_voxels *const around[VX_LIGHT_CHUNKS],
                          uint8_t exposure[VX_LIGHT_VOLUME]);
