/* The rasteriser's inner loop, eight pixels at a time. */
#pragma once

#include "view/render/lanes.h"
#include "view/render/raster.h"

/* Pixels from `left` and `top` up to, but without, `right` and `bottom`. */
typedef struct vx_pixel_box {
    int left, top, right, bottom;
} vx_pixel_box;

/* The dot product of a plane with (x, y, 1), in pixels from the centre, is its value there. */
typedef struct vx_quad_fill {
    vx_pixel_box box;
    vx_vec3 edges[4]; /* from each corner to the next; none is negative inside */
    vx_vec3 nearness;
    float edge_scale; /* times z, it takes an edge's value to 0..1 across the quad */
    float blur;       /* times z^3, it is the texels in a pixel */
} vx_quad_fill;

void vx_fill_quad(vx_raster *raster, const vx_quad *quad, const vx_quad_fill *fill);
/* Whether any pixel in the box, or within a vector to its right, is further than this. */
bool vx_fill_any_further(const vx_raster *raster, vx_pixel_box box, float nearness);
