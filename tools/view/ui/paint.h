/* Boxes, pictures and text on a canvas. Colours are 0xAARRGGBB, and are blended. */
#pragma once

#include "view/render/canvas.h"
#include "view/render/font.h"

#define VX_WHITE 0xffffffffu
#define VX_GREY 0xffb4b8c0u
#define VX_DIM 0xff787e8cu
#define VX_GOLD 0xffffd068u
#define VX_RED 0xffe0443cu
#define VX_GREEN 0xff6cd068u
#define VX_SHADE 0x90101218u
#define VX_NIGHT 0xff0c0e14u

typedef struct vx_rect {
    int x, y, width, height;
} vx_rect;

vx_rect vx_rect_inset(vx_rect rect, int by);
vx_rect vx_rect_overlap(vx_rect a, vx_rect b);
bool vx_rect_holds(vx_rect rect, int x, int y);

/* Set `font`, and zero the rest. */
typedef struct vx_painter {
    vx_font *font;
    vx_canvas *canvas;
    vx_rect clip;
    bool dry;  /* things are measured, and nothing is drawn */
    int scale; /* pixels in a unit; the canvas has at least 400 x 250 units unless this is 1 */
    int size;  /* of ordinary text, in pixels */
    int line;  /* the height of a line of it */
    const char *sought; /* unless it is NULL, drawing a text that contains it sets `seen` */
    bool seen;
} vx_painter;

/* All but the text may be zero. */
typedef struct vx_label {
    const char *text;
    uint32_t colour, backing; /* white, and none */
    int size;                 /* pixels; ordinary */
    int width, lines;         /* where it wraps, and the most lines that it then has */
    vx_align align;
    bool outlined; /* its shadow goes all round */
} vx_label;

/* Takes its scale from the canvas. Returns the whole of it. */
vx_rect vx_paint_begin(vx_painter *paint, vx_canvas *canvas, bool dry);
void vx_paint_box(vx_painter *paint, vx_rect rect, uint32_t colour);
void vx_paint_pixel(vx_painter *paint, int x, int y, uint32_t colour);
/* Inside the rectangle's edges. */
void vx_paint_frame(vx_painter *paint, vx_rect rect, int thickness, uint32_t colour);
/* Filled from the left by a share from 0 to 1. */
void vx_paint_bar(vx_painter *paint, vx_rect rect, float share, uint32_t colour);
/* Stretched to the rectangle. */
void vx_paint_picture(vx_painter *paint, vx_rect rect, const vx_canvas *picture);

/* `x` is its left, middle or right, as it is aligned. Both return what it covers. */
vx_rect vx_paint_text(vx_painter *paint, int x, int y, vx_label label);
vx_rect vx_paint_measure(const vx_painter *paint, int x, int y, vx_label label);
/* Halfway down the rectangle, and cut to fit in it. */
void vx_paint_text_in(vx_painter *paint, vx_rect rect, vx_label label);
