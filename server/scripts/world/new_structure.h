/* What a builder of scatter() is given. It runs once for each chunk that the structure reaches, and
 * can read none of that chunk, so each run builds the same and keeps its own part. */
#pragma once

#include "server/scripts/world/new_chunk.h"

typedef struct vx_new_structure {
    vx_new_chunk *chunk;
    const vx_spot_grid *grid;
    vx_spot spot;
    vx_place_random random;
} vx_new_structure;

extern JSClassID vx_new_structure_class;
void vx_new_structure_install(vx_script *script);

#define VX_SPOT_GRID_OPTIONS "spacing", "chance", "radius", "height", "depth"
/* All but its salt. */
vx_err vx_js_spot_grid(vx_js_call *call, JSValueConst options, vx_spot_grid *grid);
