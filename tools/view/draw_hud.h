/* All that is drawn over the world, but for the screens. */
#pragma once

#include "view/game.h"

/* Follows vx_scene_draw(), and draws on its canvas. */
void vx_hud_draw_outlines(vx_play *game);
/* These use the game's painter. */
void vx_hud_draw(vx_play *game);
/* Fills the canvas with a progress bar. */
void vx_hud_draw_loading(vx_play *game);
void vx_hud_draw_world_name(vx_play *game);
