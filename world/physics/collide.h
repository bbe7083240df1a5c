/* Boxes against the shapes of solid blocks, in whole units. Private to world/physics. */
#pragma once

#include "world/physics/physics.h"

/* From `min` up to but not including `max`: boxes that only touch do not overlap. */
typedef struct vx_box {
    vx_ivec3 min, max;
} vx_box;

/* The blocks around a body. Its coordinates are units from the lowest corner of chunk `home`, so
 * the numbers are the same all over the world. Beyond the world's edge all is solid. */
typedef struct vx_space {
    const vx_world *world;
    vx_ivec3 home;
    vx_ivec3 recent;         /* the chunk last looked at, counted from `home` */
    const vx_voxels *voxels; /* of `recent`; NULL beyond the edge */
    bool incomplete;         /* a chunk was not loaded, so the answers mean nothing */
} vx_space;

static inline void vx_space_init(vx_space *space, const vx_world *world, vx_ivec3 home) {
    space->world = world;
    space->home = home;
    space->recent = vx_i3(INT32_MAX, 0, 0);
    space->voxels = NULL;
    space->incomplete = false;
}

static inline void vx_box_shift(vx_box *box, int axis, int32_t distance) {
    box->min.v[axis] += distance;
    box->max.v[axis] += distance;
}

static inline vx_box vx_box_moved(vx_box box, vx_ivec3 by) {
    return (vx_box){vx_i3_add(box.min, by), vx_i3_add(box.max, by)};
}

/* Whether the box overlaps `shape` in the block whose coordinates, in the box's frame, are `at`. */
bool vx_box_overlaps_shape(const vx_box *box, const vx_shape *shape, vx_ivec3 at);
bool vx_space_clear(vx_space *space, const vx_box *box);
/* How much of the signed `distance` along `axis` the box can go before it touches something. */
int32_t vx_space_sweep(vx_space *space, const vx_box *box, int axis, int32_t distance);
