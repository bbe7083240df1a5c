/* The texts on blocks' faces. */
#pragma once

#include "view/render/drawing.h"
#include "view/render/font.h"

enum {
    VX_SIGN_RANGE = 24,  /* m */
    VX_MAX_SIGNS = 128,  /* different texts in one picture */
    VX_SIGNS_A_FRAME = 4 /* new ones; the rest show in the next frames */
};

/* Set `font`, and zero the rest. */
typedef struct vx_signs {
    vx_font *font;
    vx_map made; /* by text and shape */
    uint64_t frame;
} vx_signs;

void vx_signs_free(vx_signs *signs);
void vx_signs_draw(vx_signs *signs, const vx_drawing *drawing);
