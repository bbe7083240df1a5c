/* A picture in memory. */
#pragma once

#include "core/memory.h"

enum { VX_CANVAS_MAX_SIDE = 8192 };

/* All zeroes is an empty one. */
typedef struct vx_canvas {
    int width, height;
    uint32_t *pixels; /* 0xAARRGGBB, rows from the top, with no padding */
} vx_canvas;

/* Each side is from 1 to VX_CANVAS_MAX_SIDE. A change of size clears it. */
void vx_canvas_resize(vx_canvas *canvas, int width, int height);
void vx_canvas_free(vx_canvas *canvas);

/* Fills `to` with the pixels of `from`, each `factor` times as wide and high. They must cover it.
 */
void vx_canvas_enlarge(const vx_canvas *from, int factor, vx_canvas *to);

/* Trusts nothing, and refuses a side over `max_side` before it allocates. */
vx_err vx_canvas_decode_png(vx_bytes png, int max_side, vx_canvas *canvas);
/* Without alpha. */
vx_err vx_canvas_write_png(const vx_canvas *canvas, const char *path);
