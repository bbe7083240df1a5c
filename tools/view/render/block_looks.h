#pragma once

#include <stdatomic.h>

#include "world/light/compute.h"

typedef struct vx_block_look {
    vx_shape shape; /* unturned */
    uint8_t flags;
} vx_block_look;

/* What meshing needs of the block types. It never changes, and any thread may release it. */
typedef struct vx_block_looks {
    atomic_uint references;
    vx_light_traits *light;
    vx_block_look types[];
} vx_block_looks;

vx_block_looks *vx_block_looks_create(const vx_block_types *types) VX_ALLOCATES;
vx_block_looks *vx_block_looks_retain(vx_block_looks *looks);
/* Accepts NULL. */
void vx_block_looks_release(vx_block_looks *looks);

static inline bool vx_block_is_wall(const vx_block_looks *looks, vx_block block) {
    const unsigned wall = VX_BLOCK_OPAQUE | VX_BLOCK_FULL_CUBE;
    return (looks->types[vx_block_type_number(block)].flags & wall) == wall;
}
