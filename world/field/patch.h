/* A copy of all that a field cell needs to give its value within one small cube. */
#pragma once

#include "core/lanes.h"
#include "world/blocks/world.h"

enum {
    VX_FIELD_UNITS = 1024, /* to 1 m/s² */
    VX_FIELD_LATTICE_BITS = 2,
};

typedef struct vx_field_patch {
    uint8_t side_bits; /* the cube is 2^this blocks a side, and begins at a multiple of that */
    bool has_lattice;
    /* x, y and z of the base, then of the lattice's eight points around; then a spare lane. */
    float values[3 * 9 + 1];
} vx_field_patch;

static inline vx_f4 vx_field_patch_value(const vx_field_patch *patch, size_t index) {
    vx_f4 value;
    memcpy(&value, &patch->values[3 * index], sizeof value);
    return value;
}

static inline vx_f4 vx_field_blend(vx_f4 from, vx_f4 to, float share) {
    return from + (to - from) * share;
}

/* m/s² at a point of the cube, which is given in units from the corner of any chunk. */
static inline vx_f4 vx_field_patch_sample(const vx_field_patch *patch, vx_i4 units) {
    enum { SPACING = VX_UNITS_PER_BLOCK << VX_FIELD_LATTICE_BITS };
    vx_f4 sum = vx_field_patch_value(patch, 0);
    if (patch->has_lattice) {
        const vx_f4 share = vx_i4_to_f4(units & (SPACING - 1)) * (1.0f / SPACING);
        vx_f4 edges[4];
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++)
            edges[i] = vx_field_blend(vx_field_patch_value(patch, 1 + 2 * i),
                                      vx_field_patch_value(patch, 2 + 2 * i), share[0]);
        sum += vx_field_blend(vx_field_blend(edges[0], edges[1], share[1]),
                              vx_field_blend(edges[2], edges[3], share[1]), share[2]);
    }
    return (vx_f4)((vx_i4)(sum * (1.0f / VX_FIELD_UNITS)) & (vx_i4){-1, -1, -1, 0});
}

/* The patch around a point. False unless the chunk has an up-to-date cell already. It changes
 * nothing, so other threads may call it while the main thread leaves the world alone. The patch is
 * good until its chunk is in world->touched. */
bool vx_field_patch_at(const vx_world *world, vx_pos pos, vx_field_patch *patch);
