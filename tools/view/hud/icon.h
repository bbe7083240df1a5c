/* A block type as a small picture of its shape, seen from above one corner. */
#pragma once

#include "view/render/artwork.h"
#include "view/ui/paint.h"

void vx_icon_draw(vx_artwork *artwork, vx_painter *paint, vx_rect square,
                  const vx_block_type *type);
