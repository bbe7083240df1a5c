/* How mods depend on each other. */
#pragma once

#include "server/assets/mods.h"

/* Sorts all but the base game, which is the first, and fills in `names`. A missing dependency, a
 * conflict or a cycle is VX_ERR_USAGE, and the message names the mods. */
vx_err vx_mods_put_in_order(vx_mods *mods);
