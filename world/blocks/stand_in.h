/* Which types of block may be concealed as which. world/conceal does the concealing. */
#pragma once

#include "world/blocks/block.h"

/* Whether such a block hides its neighbours' faces from sight and from reach. */
static inline bool vx_block_type_covers(const vx_block_type *type) {
    const uint32_t needed = VX_BLOCK_SOLID | VX_BLOCK_OPAQUE;
    return (type->flags & needed) == needed && vx_shape_is_full(&type->shapes[0]);
}

/* Refuses unless a client that has `stand_in` in place of `type` predicts and lights the same. */
vx_err vx_stand_in_check(const vx_block_type *type, const vx_block_type *stand_in);
