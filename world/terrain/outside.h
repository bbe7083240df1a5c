/* What it means to look at a terrain from outside, so that nothing underground is seen. A plane has
 * one outside, above it. Planetoids have no end, so the layer round a point is looked at, and those
 * in front of it are left out whole, with every block that is nearest to them. Any thread. */
#pragma once

#include "world/terrain/generator.h"
#include "world/terrain/planetoids.h"

enum { VX_MAX_OUTSIDE_DEPTH = 1024 };

/* The numbers are coordinates on the axis of `from`. */
typedef struct vx_outside {
    vx_side from;
    int32_t near, far; /* the first and last block of a line of sight */
    int32_t ground;    /* about where it meets the ground */
    int32_t limit;     /* a planetoid whose centre is in front of this is left out */
} vx_outside;

/* False if the terrain has no outside there. */
bool vx_outside_find(const vx_generator *generator, vx_ivec3 point, vx_side from,
                     vx_outside *outside);

/* The planetoids that may be the nearest to a block of one chunk. */
typedef struct vx_outside_chunk {
    vx_planetoids bodies;
    size_t left_out; /* the first so many */
} vx_outside_chunk;

void vx_outside_focus(const vx_outside *outside, const vx_generator *generator, vx_ivec3 chunk,
                      vx_outside_chunk *focus);
bool vx_outside_leaves_out(const vx_outside_chunk *focus, vx_ivec3 block);
