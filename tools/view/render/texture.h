/* A picture made ready for the rasteriser: a square with all its halvings. */
#pragma once

#include "view/render/canvas.h"

enum { VX_TEXTURE_MAX_BITS = 8 }; /* a larger picture is scaled down to 256 x 256 */

typedef struct vx_texture {
    int bits;          /* the finest level has a side of 2^bits */
    int width, height; /* of the picture that it was made from */
    uint32_t *texels;  /* the level with a side of 2^n starts at index 4^n */
    vx_canvas picture; /* the finest level, in `texels` */
} vx_texture;

vx_texture *vx_texture_create(const vx_canvas *picture) VX_ALLOCATES;
/* Accepts NULL. */
void vx_texture_destroy(vx_texture *texture);
