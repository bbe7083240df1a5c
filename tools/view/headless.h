/* A visit with no window, for a screenshot, a recording or frame times. */
#pragma once

#include "view/game.h"

vx_err vx_headless_run(vx_play *game);
