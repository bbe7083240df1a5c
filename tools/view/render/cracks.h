/* Cracks in the blocks that anybody is digging. */
#pragma once

#include "view/render/drawing.h"

enum { VX_CRACK_STAGES = 8 };

typedef struct vx_cracks {
    vx_texture *stages[VX_CRACK_STAGES];
} vx_cracks;

vx_cracks vx_cracks_create(void);
void vx_cracks_free(vx_cracks *cracks);
void vx_cracks_draw(const vx_cracks *cracks, const vx_drawing *drawing);
