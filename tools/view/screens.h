/* Which screen is open over the world, and what it is given. */
#pragma once

#include "view/game.h"

/* Leaves the one that is open. */
void vx_screens_show(vx_play *game, vx_screen screen);
/* After the client's update: follows the forms that the server opens and closes. */
void vx_screens_update(vx_play *game);
/* Returns whether the screen had a use for the event. */
bool vx_screens_handle(vx_play *game, vx_ui_event event);
void vx_screens_draw(vx_play *game);
