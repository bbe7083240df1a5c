/* A set of block types. */
#pragma once

#include "world/blocks/voxels.h"

/* All zeroes is empty. */
typedef struct vx_type_set {
    uint64_t words[VX_MAX_BLOCK_TYPES / 64];
} vx_type_set;

static inline void vx_type_set_add(vx_type_set *set, size_t type) {
    set->words[type / 64] |= UINT64_C(1) << type % 64;
}

static inline bool vx_type_set_has(const vx_type_set *set, vx_block block) {
    const unsigned type = vx_block_type_number(block);
    return set->words[type / 64] >> type % 64 & 1;
}

/* By the palette alone, which may list blocks that are gone. */
static inline bool vx_type_set_may_occur(const vx_type_set *set, const vx_voxels *voxels) {
    bool found = !voxels->bits && vx_type_set_has(set, voxels->uniform);
    for (size_t i = 0; voxels->bits && !found && i < voxels->palette_count; i++)
        found = vx_type_set_has(set, voxels->palette[i]);
    return found;
}
