/* A visit in a window. */
#pragma once

#include "view/game.h"

/* Connects to the display, and fails if there is none. Close it either way. */
vx_err vx_display_open(void);
void vx_display_close(void);

/* Until the player quits, a signal arrives, the time is up or the connection ends. */
vx_err vx_window_run(vx_play *game);
