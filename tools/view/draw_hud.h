/* All that is drawn over the world. */
#pragma once

#include "view/game.h"

/* Follows vx_scene_draw() on the game's canvas. */
void vx_hud_draw(vx_play *game);
/* The keys, over a dimmed picture. */
void vx_hud_draw_help(vx_play *game);
/* Fills the canvas with a progress bar. */
void vx_hud_draw_loading(vx_play *game);
