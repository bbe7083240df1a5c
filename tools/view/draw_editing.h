/* What the edit mode adds to the picture. */
#pragma once

#include "view/game.h"

/* Outlines the selection, the place of a paste and the picked actor, and says what they are. */
void vx_hud_draw_editing(vx_play *game, int scale);
