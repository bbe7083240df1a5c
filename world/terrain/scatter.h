/* Where structures stand. Whether a block is a root depends on the recipe alone, and never on which
 * chunk asks, so every chunk finds its own part of the same structures. Private to the terrain. */
#pragma once

#include "world/terrain/sampler.h"

typedef struct vx_placement {
    const vx_scatter *scatter;
    const vx_variant *variant;
    vx_ivec3 root, low, high; /* the box is that of the variant's extent */
    unsigned orientation;
} vx_placement;

/* An array that allocates only when it is unusually long. */
typedef struct vx_placements {
    vx_placement *items;
    size_t count, capacity;
    vx_placement first[48];
} vx_placements;

static inline void vx_placements_init(vx_placements *placements) {
    placements->items = placements->first;
    placements->count = 0;
    placements->capacity = VX_COUNT(placements->first);
}

static inline void vx_placements_free(vx_placements *placements) {
    if (placements->items != placements->first)
        free(placements->items);
}

static inline bool vx_box_holds(vx_ivec3 low, vx_ivec3 high, vx_ivec3 at) {
    return at.x >= low.x && at.x <= high.x && at.y >= low.y && at.y <= high.y && at.z >= low.z &&
           at.z <= high.z;
}

static inline bool vx_placement_touches(const vx_placement *placement, vx_ivec3 region) {
    return vx_box_holds(vx_region_of_chunk(vx_chunk_of_block(placement->low)),
                        vx_region_of_chunk(vx_chunk_of_block(placement->high)), region);
}

/* The orientation of an unturned block whose top points that way. */
static inline unsigned vx_upright(vx_side up) {
    return 4 * (((unsigned)up + 4) % VX_SIDE_COUNT);
}

/* Those that may reach into the sampler's chunk, in an order that all chunks agree on. */
void vx_scatter_find(vx_sampler *sampler, const vx_scatter *scatters, size_t count,
                     vx_placements *found);
/* For any chunk. It samples no noise, so it can be true in vain. */
bool vx_scatter_may_reach(vx_sampler *sampler, const vx_scatter *scatters, size_t count,
                          vx_ivec3 chunk);
/* Whether `at` is the air on the surface, on the side that is `up`. The ground may be a cave's. */
bool vx_is_on_surface(vx_sampler *sampler, vx_ivec3 at, vx_side up);
