/* How mods depend on each other. */
#pragma once

#include "server/assets/manifest.h"

/* Sorts all but the base game, which is the first. A missing dependency, a
 * conflict or a cycle is VX_ERR_USAGE, and the message names the mods. */
vx_err vx_mod_list_sort(vx_mod_list *mods);
