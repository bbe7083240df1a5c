/* A map: the first block on each line of sight along an axis, shaded by its distance and slope.
 * One thread at a time. */
#pragma once

#include "world/map/picture.h"
#include "world/map/slab.h"
#include "world/terrain/outside.h"

/* In the order of vx_side, and ended by NULL. */
extern const char *const vx_side_names[];

/* The directions in a picture that is seen from a side. None is mirrored. */
vx_side vx_view_right(vx_side from);
vx_side vx_view_down(vx_side from);

typedef struct vx_projection {
    vx_side from;
    vx_ivec3 low, high; /* blocks, both included; it is square as it is seen */
    int stride;         /* blocks from one line of sight to the next */
    int middle;         /* the distance that is neither brightened nor darkened */
    bool darkens_cut;   /* the blocks at distance 0 */
    /* If set, no block's colour is shown unless there is air in front of it. */
    const vx_outside *outside;
    vx_slab *slab;
    vx_colour (*colour_of)(void *user, vx_block block);
    void *user;

    /* Set by vx_projection_begin(). */
    int size;
    vx_colour *cells; /* `size` rows of `size` */
    int16_t *distances;
    size_t damaged_chunks;
} vx_projection;

/* Returns how many bands there are, each a chunk high. Draw them all, and then shade. */
int vx_projection_begin(vx_projection *self);
void vx_projection_draw_band(vx_projection *self, int band);
/* One column of chunks in a band, counted from the low corner. It replaces what was drawn there. */
void vx_projection_draw_column(vx_projection *self, int band, int column);
void vx_projection_shade(vx_projection *self);
void vx_projection_free(vx_projection *self);
