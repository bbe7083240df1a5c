/* The texts that the server's mods put on the screen. */
#pragma once

#include "client/client.h"
#include "view/render/canvas.h"

/* They keep between the rows `top` and `bottom` where they fit, and wrap at spaces. Returns the row
 * above those at the bottom. */
int vx_texts_draw(const vx_client *client, vx_canvas *canvas, int top, int bottom, int scale);
