/* One body's copy of the blocks and the field around it, so that most steps read no chunk. It is
 * keyed by place: any body may use any one, and gets the results that it would get without. */
#pragma once

#include "world/field/patch.h"

enum { VX_SURROUNDINGS_SIDE = 8 }; /* blocks */

/* The places around a body's feet at which its box overlaps the same empty blocks. For one that
 * does not float, it also stands there, and its centre is in the same patch of field. So a move
 * from one such place to another meets nothing, and most steps are such moves. */
typedef struct vx_leeway {
    vx_i4 low, high; /* offsets in `chunk`, inclusive */
    vx_ivec3 chunk;
    float width, height; /* 0 if there is none */
    uint8_t up;
    bool floats;
} vx_leeway;

/* All zeroes knows nothing. Its owner clears `known` when world->touched overlaps it, and when
 * block types change. */
typedef struct vx_surroundings {
    vx_leeway leeway;
    vx_ivec3 origin; /* its lowest block */
    bool known;
    bool only_cubes; /* every block with a bit is loaded, solid and a full cube */
    bool has_field;
    float landing_speed; /* m/s: the hardest landing by way of it since its owner cleared this */
    vx_field_patch field;
    vx_ivec3 field_block; /* one of those for which `field` holds */
    /* By z, with bit x + 8 * y. A block without its bit is loaded and stops nothing. */
    uint64_t blocks[VX_SURROUNDINGS_SIDE];
} vx_surroundings;

/* Reads the blocks around `block` afresh, with more room the way that the body is going. */
void vx_surroundings_read(vx_surroundings *near, const vx_world *world, vx_i4 block,
                          vx_f4 velocity);

/* Makes sure of two blocks on every side of `block`. */
static inline void vx_surroundings_follow(vx_surroundings *near, const vx_world *world, vx_i4 block,
                                          vx_f4 velocity) {
    if (!near->known || vx_i4_any(block - vx_i4_of(near->origin) - 2, ~3))
        vx_surroundings_read(near, world, block, velocity);
}

static inline bool vx_surroundings_have_field(const vx_surroundings *near, vx_i4 block) {
    return near->known && near->has_field &&
           !vx_i4_any(block ^ vx_i4_of(near->field_block), -(1 << near->field.side_bits));
}

/* Whether any block from `first` to `last`, counted from `origin`, has its bit. */
static inline bool vx_surroundings_any(const vx_surroundings *near, vx_i4 first, vx_i4 last) {
    const uint64_t row = (2u << last[0]) - (1u << first[0]);
    const uint64_t rows = UINT64_C(0x0101010101010101) >> 8 * (7 - last[1] + first[1])
                                                              << 8 * first[1];
    const int low = first[2], high = last[2];
    /* Up to three layers take no branch. */
    uint64_t layers = near->blocks[low] | near->blocks[(low + high) >> 1] | near->blocks[high];
    if (high - low > 2)
        for (int z = low + 1; z < high; z++)
            layers |= near->blocks[z];
    return (layers & row * rows) != 0;
}
