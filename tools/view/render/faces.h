/* Draws chunks' meshes. The sky's light is added here, so a change of it needs no new mesh. */
#pragma once

#include "view/render/drawing.h"
#include "view/render/meshes.h"

/* All zeroes at the start. */
typedef struct vx_faces {
    VX_ARRAY(const vx_texture *) textures; /* by type and side; NULL until looked up */
} vx_faces;

void vx_faces_draw(vx_faces *faces, const vx_meshes *meshes, const vx_drawing *drawing);
void vx_faces_free(vx_faces *faces);
