/* Starts and stops all worlds. */
#pragma once

#include "server/worlds/worlds.h"

/* `common` has only what its owner sets. `main` is there at once, but has done nothing yet. */
vx_worlds *vx_worlds_create(const vx_common *common) VX_ALLOCATES;
/* After vx_common_open(): the block types, the list of worlds, and the main one with the mods'
 * items and sounds. */
vx_err vx_worlds_load(vx_worlds *worlds);
/* Once the mods run: begins play, and recovers the worlds that were loaded at a crash. */
void vx_worlds_start(vx_worlds *worlds);
/* At a stop, in this order, with the mods stopping in between. */
void vx_worlds_end_play(vx_worlds *worlds);
vx_err vx_worlds_save_now(vx_worlds *worlds);
/* Commits first if `save` is set, and fails if that does. */
vx_err vx_worlds_destroy(vx_worlds *worlds, bool save);

/* Whether nothing waits for the next step. */
bool vx_worlds_are_idle(const vx_worlds *worlds);
