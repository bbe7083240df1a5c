/* Boxes and text on a canvas, cut at its edges. Colours are 0xAARRGGBB, and are blended. */
#pragma once

#include "view/render/canvas.h"

enum { VX_LETTER_WIDTH = 6, VX_LINE_HEIGHT = 10 }; /* pixels at scale 1, with their spacing */

void vx_paint_box(vx_canvas *canvas, int x, int y, int width, int height, uint32_t colour);
/* One line of UTF-8, with a shadow. A character that the font lacks is a box. */
void vx_paint_text(vx_canvas *canvas, int x, int y, int scale, uint32_t colour, const char *text);

/* Both count characters, not bytes. */
int vx_paint_length(const char *text);
const char *vx_paint_skip(const char *text, int characters);
