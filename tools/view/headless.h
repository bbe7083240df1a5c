/* A visit with no window, for a script, a screenshot, a recording or frame times. */
#pragma once

#include "view/script.h"

/* The script may have no steps. */
vx_err vx_headless_run(vx_play *game, vx_view_script *script);
