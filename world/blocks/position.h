/* Where things are. Blocks and chunks have vx_ivec3 coordinates; anything finer is a vx_pos. */
#pragma once

#include "core/vec.h"

enum {
    VX_CHUNK_BITS = 4,
    VX_CHUNK_SIDE = 1 << VX_CHUNK_BITS,
    VX_CHUNK_VOLUME = VX_CHUNK_SIDE * VX_CHUNK_SIDE * VX_CHUNK_SIDE,
    /* A region is 8 chunks a side: the unit in which recipes and field emitters are kept. */
    VX_REGION_BITS = 3,
    VX_REGION_SIDE = 1 << VX_REGION_BITS,
    /* Offsets are whole numbers of 1/65536 m, so collision is exact and the same everywhere. */
    VX_UNIT_BITS = 16,
    VX_UNITS_PER_BLOCK = 1 << VX_UNIT_BITS,
    VX_CHUNK_UNIT_BITS = VX_CHUNK_BITS + VX_UNIT_BITS,
    VX_UNITS_PER_CHUNK = 1 << VX_CHUNK_UNIT_BITS,
    /* Blocks run from -limit to limit - 1, so the difference of any two fits 32 bits. */
    VX_WORLD_LIMIT = 1024000000,
    VX_STEP_MS = 16,
};

#define VX_STEP_SECONDS 0.016f

typedef struct vx_pos {
    vx_ivec3 chunk;
    vx_ivec3 offset; /* each from 0 to VX_UNITS_PER_CHUNK - 1 */
} vx_pos;

static inline bool vx_coordinates_within(vx_ivec3 at, int32_t low, int32_t end) {
    return at.x >= low && at.x < end && at.y >= low && at.y < end && at.z >= low && at.z < end;
}

static inline bool vx_block_in_world(vx_ivec3 block) {
    return vx_coordinates_within(block, -VX_WORLD_LIMIT, VX_WORLD_LIMIT);
}

static inline bool vx_chunk_in_world(vx_ivec3 chunk) {
    const int32_t limit = VX_WORLD_LIMIT / VX_CHUNK_SIDE;
    return vx_coordinates_within(chunk, -limit, limit);
}

static inline bool vx_pos_valid(vx_pos pos) {
    return vx_chunk_in_world(pos.chunk) && vx_coordinates_within(pos.offset, 0, VX_UNITS_PER_CHUNK);
}

static inline vx_ivec3 vx_chunk_of_block(vx_ivec3 block) {
    return vx_i3_shift_down(block, VX_CHUNK_BITS);
}

static inline vx_ivec3 vx_region_of_chunk(vx_ivec3 chunk) {
    return vx_i3_shift_down(chunk, VX_REGION_BITS);
}

/* A block's place within its chunk: x runs fastest, then y, then z. */
static inline unsigned vx_block_index(vx_ivec3 block) {
    return (unsigned)((block.x & 15) | (block.y & 15) << 4 | (block.z & 15) << 8);
}

static inline vx_ivec3 vx_block_at_index(vx_ivec3 chunk, unsigned index) {
    return vx_i3_add(vx_i3_scale(chunk, VX_CHUNK_SIDE),
                     vx_i3((int)index & 15, (int)index >> 4 & 15, (int)index >> 8));
}

/* The block that holds the point. */
static inline vx_ivec3 vx_pos_block(vx_pos pos) {
    return vx_i3_add(vx_i3_scale(pos.chunk, VX_CHUNK_SIDE),
                     vx_i3_shift_down(pos.offset, VX_UNIT_BITS));
}

static inline vx_pos vx_pos_move_units(vx_pos pos, vx_ivec3 units) {
    vx_ivec3 offset = vx_i3_add(pos.offset, units);
    vx_ivec3 carry = vx_i3_shift_down(offset, VX_CHUNK_UNIT_BITS);
    return (vx_pos){vx_i3_add(pos.chunk, carry),
                    vx_i3_sub(offset, vx_i3_scale(carry, VX_UNITS_PER_CHUNK))};
}

/* Rounds toward zero. For lengths up to 16 km. */
static inline vx_ivec3 vx_units_of_metres(vx_vec3 metres) {
    vx_vec3 units = vx_v3_scale(metres, VX_UNITS_PER_BLOCK);
    return vx_i3((int32_t)units.x, (int32_t)units.y, (int32_t)units.z);
}

static inline vx_pos vx_pos_move(vx_pos pos, vx_vec3 metres) {
    return vx_pos_move_units(pos, vx_units_of_metres(metres));
}

/* The block's lowest corner. */
static inline vx_pos vx_pos_of_block(vx_ivec3 block) {
    return (vx_pos){
        vx_chunk_of_block(block),
        vx_i3_scale(vx_i3(block.x & 15, block.y & 15, block.z & 15), VX_UNITS_PER_BLOCK)};
}

static inline vx_pos vx_pos_of_block_centre(vx_ivec3 block) {
    return vx_pos_move(vx_pos_of_block(block), vx_v3(0.5f, 0.5f, 0.5f));
}

/* One coordinate, in units from the origin. */
static inline int64_t vx_pos_units(vx_pos pos, int axis) {
    return (int64_t)pos.chunk.v[axis] * VX_UNITS_PER_CHUNK + pos.offset.v[axis];
}

static inline vx_pos vx_pos_of_units(const int64_t units[3]) {
    vx_pos pos;
    for (int axis = 0; axis < 3; axis++) {
        pos.chunk.v[axis] = (int32_t)(units[axis] >> VX_CHUNK_UNIT_BITS);
        pos.offset.v[axis] = (int32_t)(units[axis] & (VX_UNITS_PER_CHUNK - 1));
    }
    return pos;
}

/* One coordinate, in metres. A double holds it exactly. */
static inline double vx_pos_metres(vx_pos pos, int axis) {
    return (double)vx_pos_units(pos, axis) / VX_UNITS_PER_BLOCK;
}

/* False for a point outside the world, and for NaN. */
static inline bool vx_pos_of_metres(const double metres[3], vx_pos *pos) {
    int64_t units[3];
    for (int axis = 0; axis < 3; axis++) {
        if (!(metres[axis] >= -VX_WORLD_LIMIT && metres[axis] < VX_WORLD_LIMIT))
            return false;
        units[axis] = (int64_t)floor(metres[axis] * VX_UNITS_PER_BLOCK);
    }
    *pos = vx_pos_of_units(units);
    return true;
}

/* Metres from `from` to `to`. */
static inline vx_vec3 vx_pos_delta(vx_pos from, vx_pos to) {
    vx_vec3 delta;
    for (int axis = 0; axis < 3; axis++)
        delta.v[axis] =
            (float)(vx_pos_units(to, axis) - vx_pos_units(from, axis)) / VX_UNITS_PER_BLOCK;
    return delta;
}

static inline bool vx_pos_equal(vx_pos a, vx_pos b) {
    return vx_i3_equal(a.chunk, b.chunk) && vx_i3_equal(a.offset, b.offset);
}

/* The six directions: axis = side / 2, and odd sides point the negative way. */
typedef enum vx_side {
    VX_SIDE_POS_X,
    VX_SIDE_NEG_X,
    VX_SIDE_POS_Y,
    VX_SIDE_NEG_Y,
    VX_SIDE_POS_Z,
    VX_SIDE_NEG_Z,
    VX_SIDE_COUNT
} vx_side;

static inline vx_ivec3 vx_side_normal(vx_side side) {
    static const vx_ivec3 normals[VX_SIDE_COUNT] = {{{1, 0, 0}},  {{-1, 0, 0}}, {{0, 1, 0}},
                                                    {{0, -1, 0}}, {{0, 0, 1}},  {{0, 0, -1}}};
    return normals[side];
}
