/* The last pass of a picture: the sky, its stars and its sun behind what has been drawn, which
 * fades into them with distance. */
#pragma once

#include "client/sky.h"
#include "view/render/raster.h"

enum { VX_STARS = 8000 };

typedef struct vx_star {
    vx_vec3 way;
    uint32_t colour;
    bool large;
} vx_star;

/* The same on every machine, and fixed to the world's axes. */
void vx_stars_scatter(vx_star stars[VX_STARS]);

typedef struct vx_backdrop {
    vx_client_sky sky;
    vx_vec3 up;           /* length 1; the horizon is square to it */
    float range;          /* metres at which things have faded away */
    const vx_star *stars; /* VX_STARS of them, unless the sky has none */
} vx_backdrop;

/* Fills the canvas, which has the raster's size. */
void vx_backdrop_finish(const vx_backdrop *backdrop, const vx_raster *raster, vx_canvas *canvas);
