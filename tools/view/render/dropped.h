/* Stacks that lie on the ground, each a small block or picture that turns. */
#pragma once

#include "view/render/drawing.h"

void vx_dropped_draw(const vx_drawing *drawing);
