/* The light of one chunk, worked out from nothing but the blocks around it. Any thread.
 *
 * A block's level is what it emits or, if that is more, the level of its brightest neighbour less
 * one and less what the block itself takes away. */
#pragma once

#include "world/blocks/voxels.h"

enum {
    VX_LIGHT_REACH = VX_MAX_LIGHT - 1, /* steps from an emitter to the last block that it lights */
    VX_LIGHT_CHUNKS = 27,
    VX_LIGHT_SIDE = VX_CHUNK_SIDE + 2, /* a chunk and one block all round, for shading its faces */
    VX_LIGHT_VOLUME = VX_LIGHT_SIDE * VX_LIGHT_SIDE * VX_LIGHT_SIDE,
};

/* All that light needs of a block type: the level emitted in the low four bits, and the levels
 * blocked above them. */
typedef uint8_t vx_light_traits;

static inline int vx_light_emitted(vx_light_traits traits) {
    return traits & VX_MAX_LIGHT;
}

/* Levels lost on entering such a block. */
static inline int vx_light_loss(vx_light_traits traits) {
    return 1 + (traits >> 4);
}

/* By type number. Main thread; the caller frees it, and may share it between workers. */
vx_light_traits *vx_light_table_create(const vx_block_types *types) VX_ALLOCATES;

/* Working memory, for one thread at a time. */
typedef struct vx_light_scratch vx_light_scratch;

vx_light_scratch *vx_light_scratch_create(void) VX_ALLOCATES;
void vx_light_scratch_destroy(vx_light_scratch *scratch);

/* Where chunk `number` of the 27 lies, from the middle one. */
static inline vx_ivec3 vx_light_chunk_offset(int number) {
    return vx_i3(number % 3 - 1, number / 3 % 3 - 1, number / 9 - 1);
}

/* Each coordinate is from -1 to 16, counted from the chunk's lowest block. */
static inline unsigned vx_light_index(int x, int y, int z) {
    return (unsigned)(x + 1 + VX_LIGHT_SIDE * (y + 1 + VX_LIGHT_SIDE * (z + 1)));
}

/* Fills `levels` for the middle chunk, and returns whether any is above 0. A chunk that is NULL
 * gives no light and lets none through. */
bool vx_light_compute(const vx_light_traits *table, const vx_voxels *const around[VX_LIGHT_CHUNKS],
                      vx_light_scratch *scratch, uint8_t levels[VX_LIGHT_VOLUME]);
