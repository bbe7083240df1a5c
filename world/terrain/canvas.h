/* A chunk while it is being generated. Private to the terrain. */
#pragma once

#include "world/blocks/voxels.h"
#include "world/terrain/scatter.h"

enum { VX_CANVAS_CHOICES = 256 };

/* A byte for each block, until there are too many kinds for that. */
typedef struct vx_canvas {
    size_t count; /* of `blocks`. While it is 0, all is air and `choices` is unset. */
    vx_block blocks[VX_CANVAS_CHOICES];
    uint8_t choices[VX_CHUNK_VOLUME];
    bool overflowed;
    vx_voxels voxels; /* from then on */
} vx_canvas;

/* A block, ready to be set. */
typedef struct vx_paint {
    vx_block block;
    uint8_t choice;
} vx_paint;

static inline void vx_canvas_init(vx_canvas *canvas) {
    canvas->count = 0;
    canvas->overflowed = false;
}

vx_paint vx_canvas_paint(vx_canvas *canvas, vx_block block);

static inline void vx_canvas_set(vx_canvas *canvas, unsigned index, vx_paint paint) {
    if (canvas->overflowed)
        vx_voxels_set(&canvas->voxels, index, paint.block);
    else
        canvas->choices[index] = paint.choice;
}

/* The part of a structure that lies in the chunk. */
void vx_canvas_draw(vx_canvas *canvas, vx_ivec3 chunk, const vx_structures *structures,
                    const vx_placement *placement);
vx_voxels vx_canvas_finish(vx_canvas *canvas);
