/* What the edit mode adds to the picture: the selection, the place of a paste and the picked actor.
 */
#pragma once

#include "view/game.h"

void vx_editing_draw_outlines(vx_play *game);
/* Says what they are. */
void vx_editing_draw_legend(vx_play *game);
