/* Boxes against the shapes of solid blocks, in whole units. Private to world/physics. */
#pragma once

#include "world/physics/physics.h"

/* From `min` up to but not including `max`: boxes that only touch do not overlap. */
typedef struct vx_box {
    vx_i4 min, max;
} vx_box;

/* The blocks around a body. Its coordinates are units from the lowest corner of chunk `home`, so
 * the numbers are the same all over the world. Beyond the world's edge all is solid. */
typedef struct vx_space {
    vx_i4 corner; /* of `near`, in blocks */
    const vx_surroundings *near;
    const vx_world *world;
    vx_ivec3 home;
    vx_ivec3 recent;         /* the chunk last looked at, counted from `home` */
    const vx_voxels *voxels; /* of `recent`; NULL beyond the edge */
    bool read_chunks;        /* `near` was not enough */
    bool incomplete;         /* a chunk was not loaded, so the answers mean nothing */
} vx_space;

static inline void vx_space_init(vx_space *space, const vx_world *world, vx_ivec3 home) {
    space->corner = vx_i4_axis(0) & VX_WORLD_LIMIT; /* out of every box's reach */
    space->near = NULL;
    space->world = world;
    space->home = home;
    space->read_chunks = space->incomplete = false;
}

/* `near` may be NULL, or be anywhere. */
static inline void vx_space_use(vx_space *space, const vx_surroundings *near) {
    if (!near || !near->known)
        return;
    space->near = near;
    space->corner = vx_i4_of(near->origin) - vx_i4_of(space->home) * VX_CHUNK_SIDE;
}

static inline vx_box vx_box_moved(vx_box box, vx_i4 by) {
    return (vx_box){box.min + by, box.max + by};
}

static inline void vx_box_shift(vx_box *box, int axis, int32_t distance) {
    *box = vx_box_moved(*box, vx_i4_axis(axis) & distance);
}

/* With all the room that it needs to move by `delta`. */
static inline vx_box vx_box_stretched(vx_box box, vx_i4 delta) {
    const vx_i4 back = delta & (delta < 0);
    return (vx_box){box.min + back, box.max + (delta - back)};
}

/* The first and the last block that the box overlaps. */
static inline vx_box vx_box_blocks(vx_box box) {
    return (vx_box){box.min >> VX_UNIT_BITS, (box.max - 1) >> VX_UNIT_BITS};
}

typedef enum vx_glance { VX_GLANCE_CLEAR, VX_GLANCE_BLOCKED, VX_GLANCE_UNSURE } vx_glance;

/* What `near` alone tells of a box. */
__attribute__((always_inline)) static inline vx_glance vx_space_glance(const vx_space *space,
                                                                       vx_box box) {
    const vx_box blocks = vx_box_moved(vx_box_blocks(box), -space->corner);
    if (vx_i4_any(blocks.min | blocks.max, -VX_SURROUNDINGS_SIDE))
        return VX_GLANCE_UNSURE;
    if (!vx_surroundings_any(space->near, blocks.min, blocks.max))
        return VX_GLANCE_CLEAR;
    return space->near->only_cubes ? VX_GLANCE_BLOCKED : VX_GLANCE_UNSURE;
}

bool vx_space_clear_in_chunks(vx_space *space, vx_i4 min, vx_i4 max);

__attribute__((always_inline)) static inline bool vx_space_clear(vx_space *space, vx_box box) {
    const vx_glance glance = vx_space_glance(space, box);
    return glance == VX_GLANCE_UNSURE ? vx_space_clear_in_chunks(space, box.min, box.max)
                                      : glance == VX_GLANCE_CLEAR;
}

/* Whether the box overlaps `shape` in the block whose coordinates, in the box's frame, are `at`. */
bool vx_box_overlaps_shape(const vx_box *box, const vx_shape *shape, vx_ivec3 at);
/* How much of the signed `distance` along `axis` the box can go before it touches something. */
int32_t vx_space_sweep(vx_space *space, const vx_box *box, int axis, int32_t distance);
