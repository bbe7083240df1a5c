/* Text in any script, laid out by Pango in the fonts that are installed. Main thread only. */
#pragma once

#include "core/memory.h"

enum {
    VX_MAX_LETTERING_SIDE = 4096,    /* pixels; the rest is cut off */
    VX_MAX_LETTERING_BYTES = 8 << 20 /* kept for the next frame; past that, all are made anew */
};

typedef struct vx_font vx_font;

typedef enum vx_align { VX_ALIGN_LEFT, VX_ALIGN_CENTRE, VX_ALIGN_RIGHT } vx_align;

/* Lengths are in pixels. */
typedef struct vx_text_style {
    int size;
    int width;  /* at which lines wrap, or 0 */
    int height; /* with a width: what would go further down becomes an ellipsis; or 0 */
    vx_align align;
} vx_text_style;

typedef struct vx_lettering {
    int width, height;
    int margin;        /* all round, for strokes that overhang */
    uint8_t *coverage; /* rows from the top, with their margins */
} vx_lettering;

/* A character that `family` lacks comes from another font. Fails if none is installed. */
vx_err vx_font_open(const char *family, vx_font **font);
/* Accepts NULL. */
void vx_font_close(vx_font *font);

/* The text need not be valid UTF-8. The result lasts until the next call of either. That of the
 * first may have no coverage. */
const vx_lettering *vx_font_measure(vx_font *font, const char *text, vx_text_style style);
const vx_lettering *vx_font_render(vx_font *font, const char *text, vx_text_style style);
/* These two lead from a byte of valid text to the top of the caret before it, and back. */
void vx_font_caret(vx_font *font, const char *text, vx_text_style style, size_t index, int *x,
                   int *y);
size_t vx_font_index_at(vx_font *font, const char *text, vx_text_style style, int x, int y);
