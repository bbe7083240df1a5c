/* Draws the actors in view as their models. */
#pragma once

#include "view/render/drawing.h"

/* All zeroes is none. */
typedef struct vx_figures {
    vx_map by_actor;
    uint64_t now_ms;
} vx_figures;

/* Eases each actor's up, heading and light toward what they are now. */
void vx_figures_update(vx_figures *figures, const vx_client *client, uint64_t now_ms);
void vx_figures_forget(vx_figures *figures, uint64_t actor);
void vx_figures_draw(const vx_figures *figures, const vx_drawing *drawing);
void vx_figures_free(vx_figures *figures);
