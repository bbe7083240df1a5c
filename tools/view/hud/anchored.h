/* The texts, images and bars that the server's mods put on the screen. */
#pragma once

#include "view/render/artwork.h"
#include "view/ui/paint.h"

/* They keep between the rows `top` and `bottom` where they fit. Returns the row above those at the
 * bottom. */
int vx_anchored_draw(vx_artwork *artwork, vx_painter *paint, int top, int bottom);
