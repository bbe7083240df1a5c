/* The unshaded cells of the tiles that were drawn last, and which of their columns of chunks have
 * changed since. So a tile is drawn again only where it was edited. Main thread only. */
#pragma once

#include "core/array.h"
#include "world/map/projection.h"

enum {
    VX_MAX_SKETCHES = 64,
    VX_SKETCH_COLUMNS = 32, /* along a side of the largest tile */
    /* What decorators add is no change, so in time each tile is drawn whole again. */
    VX_SKETCH_STEPS = 60000 / VX_STEP_MS,
};

typedef struct vx_sketch {
    vx_side from;
    bool is_public, is_cut;
    vx_ivec3 low, high; /* chunks */
    int32_t near, far;  /* blocks */

    uint64_t made_tick;
    const void *borrower; /* the tile that has the cells, or NULL */
    vx_colour *cells;
    int16_t *distances;
    uint32_t changed[VX_SKETCH_COLUMNS]; /* for each band, a bit for each column */
} vx_sketch;

/* One world's. All zeroes is none. */
typedef VX_ARRAY(vx_sketch) vx_sketches;

/* `sketch` says which tile is wanted. It gets the cells and the changes, unless all must be drawn.
 * The caller then owns the cells. */
void vx_sketches_lend(vx_sketches *sketches, vx_sketch *sketch, const void *borrower,
                      uint64_t tick);
/* Takes over the cells, and leaves NULL there. A NULL sketch has the borrower's tile forgotten. */
void vx_sketches_return(vx_sketches *sketches, vx_sketch *sketch, const void *borrower);
void vx_sketches_touch(vx_sketches *sketches, vx_ivec3 chunk);
void vx_sketches_free(vx_sketches *sketches);
