/* What a generator knows of the ground anywhere, for those who decorate it. Structures, fixtures
 * and edits do not count. Any thread. */
#pragma once

#include "world/terrain/generator.h"

/* The block of air on the ground. */
typedef struct vx_spot {
    vx_ivec3 at;
    unsigned orientation; /* of something that stands there */
    uint16_t ground;
    const vx_id *biome; /* or NULL */
} vx_spot;

/* The axis that points most nearly away from the nearest planetoid; on a plane, +y. */
vx_side vx_generator_up(const vx_generator *generator, vx_ivec3 block);
/* The highest surface straight above or below the block. False if there is no ground there. */
bool vx_generator_surface(const vx_generator *generator, vx_ivec3 block, vx_spot *spot);

/* The surface nearest to `offset` from a spot, along the spot's own up: how much higher it is.
 * False if there is none within 2 * VX_MAX_SPOT_REACH. */
bool vx_generator_height(const vx_generator *generator, const vx_spot *spot, vx_ivec3 offset,
                         int32_t *height);

enum { VX_MAX_SPOT_REACH = 32, VX_MAX_SPOT_SPACING = 4096 };

/* Spots that are scattered over the surface as a terrain's structures are. */
typedef struct vx_spot_grid {
    uint64_t salt;
    int32_t spacing; /* at least `across` */
    float chance;
    int32_t across, below, above; /* how far something that stands on one reaches */
} vx_spot_grid;

typedef VX_ARRAY(vx_spot) vx_spots;

/* Appends those that reach into the chunk, in an order that all chunks agree on. It leaves
 * out any that reach into `closed_regions`, which has bit (x + 1) + 3 (y + 1) + 9 (z + 1) for the
 * region at that offset from the chunk's. */
void vx_generator_spots(const vx_generator *generator, const vx_spot_grid *grid, vx_ivec3 chunk,
                        uint32_t closed_regions, vx_spots *spots);
