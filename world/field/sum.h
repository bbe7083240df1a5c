/* Adds up emitters into one chunk's cell. Private to world/field. */
#pragma once

#include "world/field/emitter.h"
#include "world/field/field.h"

enum {
    VX_FIELD_PATTERN_SIDE = 2 * VX_FIELD_SHORT_REACH + 1,
    VX_FIELD_PADDED_POINTS = (VX_FIELD_LATTICE_POINTS + 3) / 4 * 4, /* fills whole vectors */
};

/* What one short radial field does to the blocks around it, worked out a row at a time and kept,
 * so that a heap of like emitters costs only additions. All zeroes is an empty one. */
typedef struct vx_field_pattern {
    vx_emission emission;
    bool known[VX_FIELD_PATTERN_SIDE][VX_FIELD_PATTERN_SIDE];
    vx_ivec3 pulls[VX_FIELD_PATTERN_SIDE][VX_FIELD_PATTERN_SIDE][VX_FIELD_PATTERN_SIDE];
} vx_field_pattern;

/* A cell being worked on. It is large, so one is reused. All zeroes at first. */
typedef struct vx_field_sum {
    vx_ivec3 origin;  /* the chunk's first block */
    vx_ivec3 uniform; /* on top of `blocks` */
    bool has_blocks;  /* otherwise `blocks` stands for zeroes, whatever it holds */
    /* By axis: the sum at each point, and its metres from the origin. */
    int32_t lattice[3][VX_FIELD_PADDED_POINTS];
    float places[3][VX_FIELD_PADDED_POINTS];
    vx_ivec3 blocks[VX_CHUNK_VOLUME];
    vx_field_pattern patterns[4]; /* shared out by type number */
} vx_field_sum;

/* a + sign * b. It wraps around, so that no order of terms can change a sum. */
static inline vx_ivec3 vx_field_add(vx_ivec3 a, vx_ivec3 b, int sign) {
    for (int axis = 0; axis < 3; axis++)
        a.v[axis] = (int32_t)((uint32_t)a.v[axis] + (uint32_t)sign * (uint32_t)b.v[axis]);
    return a;
}

static inline bool vx_field_extent_meets_chunk(const vx_field_extent *extent, vx_ivec3 origin) {
    for (int axis = 0; axis < 3; axis++)
        if (extent->max.v[axis] < origin.v[axis] ||
            extent->min.v[axis] >= origin.v[axis] + VX_CHUNK_SIDE)
            return false;
    return true;
}

/* From m/s². */
vx_ivec3 vx_field_units(vx_vec3 acceleration);

/* Starts from `cell`, or from nothing if that is NULL. */
void vx_field_sum_begin(vx_field_sum *sum, vx_ivec3 chunk, const vx_field_cell *cell);
/* A `sign` of -1 takes away exactly what 1 adds. */
void vx_field_sum_add(vx_field_sum *sum, const vx_block_types *types, vx_emitter emitter, int sign);
/* The smallest cell that holds the sum. */
vx_field_cell *vx_field_sum_finish(vx_field_sum *sum);
