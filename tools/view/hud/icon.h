/* A block type as a small picture of its shape, seen from above one corner. */
#pragma once

#include "view/render/scene.h"

void vx_icon_draw(vx_canvas *canvas, vx_scene *scene, const vx_block_type *type, int x, int y,
                  int size);
