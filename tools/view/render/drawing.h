/* One picture as it is being drawn, for all that is not a chunk. */
#pragma once

#include "client/sky.h"
#include "view/render/artwork.h"
#include "view/render/raster.h"

typedef struct vx_vantage {
    vx_pos eye;
    vx_vec3 forward, up;
} vx_vantage;

typedef struct vx_drawing {
    const vx_client *client;
    vx_artwork *artwork;
    vx_raster *raster;
    vx_vantage vantage;
    uint64_t now_ms;
    vx_client_sky sky;
} vx_drawing;

/* A picture with holes, seen from the side on which `right` and `up` point as they say. */
typedef struct vx_plate {
    vx_vec3 centre;    /* metres off the eye */
    vx_vec3 right, up; /* from the centre to the edges */
    const vx_texture *texture;
    float light;   /* 0 to 1 */
    uint32_t tint; /* 0xRRGGBB */
    bool glows;
} vx_plate;

void vx_drawing_plate(const vx_drawing *drawing, const vx_plate *plate);
/* One side of a box of a block, lifted just off it, and upright to the viewer. It has no texture.
 */
vx_plate vx_drawing_face(const vx_drawing *drawing, vx_ivec3 at, const vx_shape_box *box,
                         vx_side side);
/* How bright things look in that block. */
float vx_drawing_light(const vx_drawing *drawing, vx_ivec3 at);
