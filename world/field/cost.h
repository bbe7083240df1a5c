/* What a change of an emitter costs, estimated without making it. */
#pragma once

#include "world/field/emitter.h"
#include "world/field/field.h"

/* Of computing the cells in its reach, as so many bytes to send. */
uint64_t vx_emitter_work(const vx_block_types *types, vx_emitter emitter);
/* About the size of the chunk's cell when encoded, once `emitter` has been added to it or taken
 * away. 0 if that leaves the chunk alone. */
uint64_t vx_emitter_cell_bytes(vx_world *world, vx_emitter emitter, bool added, vx_ivec3 chunk);
