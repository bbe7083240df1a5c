#include "world/physics/surroundings.h"

#include <endian.h>

enum {
    SIDE = VX_SURROUNDINGS_SIDE,
    /* A block's marks. Those of a row are shifted by x and joined, which gives a byte of each. */
    STOPS = 1,
    NO_CUBE = 1 << SIDE,
    MAX_BITS_FOR_WORDS = 4, /* with which a chunk's row of indices fits one word */
};

/* The blocks of one chunk that are wanted. */
typedef struct part {
    vx_ivec3 first, last; /* counted from the surroundings' origin */
    vx_ivec3 origin;
} part;

static unsigned marks_of(const vx_block_types *types, vx_block block) {
    const unsigned flags = vx_block_flags(types, block);
    if (!(flags & VX_BLOCK_SOLID))
        return 0;
    return flags & VX_BLOCK_FULL_CUBE ? STOPS : STOPS | NO_CUBE;
}

static void mark_all(vx_surroundings *near, const part *p, unsigned marks) {
    if (!marks)
        return;
    uint64_t layer = 0;
    for (int y = p->first.y; y <= p->last.y; y++)
        layer |= (uint64_t)((2u << p->last.x) - (1u << p->first.x)) << y * SIDE;
    for (int z = p->first.z; z <= p->last.z; z++)
        near->blocks[z] |= layer;
    near->only_cubes &= !(marks & NO_CUBE);
}

static unsigned first_index(const part *p, int y, int z) {
    return vx_block_index(vx_i3_add(p->origin, vx_i3(p->first.x, y, z)));
}

static void mark_row(vx_surroundings *near, const part *p, int y, int z, unsigned marks) {
    const unsigned wanted = (2u << (p->last.x - p->first.x)) - 1;
    near->blocks[z] |= (uint64_t)(marks & wanted) << (p->first.x + y * SIDE);
    near->only_cubes &= !(marks >> SIDE & wanted);
}

static void mark_blockwise(vx_surroundings *near, const part *p, const vx_block_types *types,
                           const vx_voxels *voxels) {
    for (int z = p->first.z; z <= p->last.z; z++)
        for (int y = p->first.y; y <= p->last.y; y++) {
            unsigned marks = 0;
            for (unsigned x = 0; x <= (unsigned)(p->last.x - p->first.x); x++)
                marks |= marks_of(types, vx_voxels_get(voxels, first_index(p, y, z) + x)) << x;
            mark_row(near, p, y, z, marks);
        }
}

/* With a constant for `bits`, a row takes no branch, so the reads of many rows overlap. */
__attribute__((always_inline)) static inline void mark_rowwise(vx_surroundings *near, const part *p,
                                                               const uint8_t *indices,
                                                               const unsigned *by_index,
                                                               unsigned bits) {
    const unsigned row_bytes = VX_CHUNK_SIDE * bits / 8;
    for (int z = p->first.z; z <= p->last.z; z++)
        for (int y = p->first.y; y <= p->last.y; y++) {
            const unsigned index = first_index(p, y, z);
            uint64_t row = 0;
            memcpy(&row, indices + (size_t)(index / VX_CHUNK_SIDE) * row_bytes, row_bytes);
            row = le64toh(row) >> index % VX_CHUNK_SIDE * bits;
            unsigned marks = 0;
#pragma GCC unroll 8
            for (unsigned x = 0; x < SIDE; x++)
                marks |= by_index[row >> x * bits & ((1u << bits) - 1)] << x;
            mark_row(near, p, y, z, marks);
        }
}

static void mark_voxels(vx_surroundings *near, const part *p, const vx_block_types *types,
                        const vx_voxels *voxels) {
    if (voxels->bits > MAX_BITS_FOR_WORDS) {
        mark_blockwise(near, p, types, voxels);
        return;
    }
    unsigned by_index[1 << MAX_BITS_FOR_WORDS] = {0};
    for (size_t i = 0; i < voxels->palette_count; i++)
        by_index[i] = marks_of(types, voxels->palette[i]);
    if (voxels->bits == 1)
        mark_rowwise(near, p, vx_voxels_indices(voxels), by_index, 1);
    else if (voxels->bits == 2)
        mark_rowwise(near, p, vx_voxels_indices(voxels), by_index, 2);
    else
        mark_rowwise(near, p, vx_voxels_indices(voxels), by_index, MAX_BITS_FOR_WORDS);
}

static void mark_chunk(vx_surroundings *near, const vx_world *world, vx_ivec3 pos,
                       const vx_chunk *chunk) {
    part p = {.origin = near->origin};
    for (int axis = 0; axis < 3; axis++) {
        const int32_t corner = pos.v[axis] * VX_CHUNK_SIDE - near->origin.v[axis];
        p.first.v[axis] = VX_MAX(corner, 0);
        p.last.v[axis] = VX_MIN(corner + VX_CHUNK_SIDE, SIDE) - 1;
    }
    if (!vx_chunk_in_world(pos))
        mark_all(near, &p, STOPS);
    else if (!chunk)
        mark_all(near, &p, STOPS | NO_CUBE);
    else if (chunk->voxels.bits == 0)
        mark_all(near, &p, marks_of(world->types, chunk->voxels.uniform));
    else
        mark_voxels(near, &p, world->types, &chunk->voxels);
}

void vx_surroundings_read(vx_surroundings *near, const vx_world *world, vx_i4 block,
                          vx_f4 velocity) {
    near->origin = vx_i4_to_i3(block - SIDE / 2 - (velocity > 0));
    near->known = near->only_cubes = true;
    near->has_field = false;
    near->leeway.width = 0;
    memset(near->blocks, 0, sizeof near->blocks);

    const vx_ivec3 first = vx_chunk_of_block(near->origin);
    const vx_ivec3 last = vx_chunk_of_block(vx_i4_to_i3(vx_i4_of(near->origin) + (SIDE - 1)));
    vx_ivec3 places[8];
    const vx_chunk *chunks[8];
    size_t count = 0;
    for (int z = first.z; z <= last.z; z++)
        for (int y = first.y; y <= last.y; y++)
            for (int x = first.x; x <= last.x; x++)
                places[count++] = vx_i3(x, y, z);
    /* All are looked up first, so that the waits for memory overlap. */
    for (size_t i = 0; i < count; i++)
        chunks[i] = vx_world_chunk(world, places[i]);
    for (size_t i = 0; i < count; i++)
        mark_chunk(near, world, places[i], chunks[i]);
}
