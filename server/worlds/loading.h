/* Loads worlds when they are asked for, and unloads the empty ones. */
#pragma once

#include "server/worlds/worlds.h"

/* For how long a world stays after it was last asked for, or had anything in it. */
enum { VX_WORLD_GRACE_STEPS = 2000 / VX_STEP_MS };

/* VX_OK once `entry->game` is there. VX_ERR_NOT_LOADED asks for another call in a later step. It
 * fails for a world that is not ready, or cannot be loaded. */
vx_err vx_world_need(vx_worlds *worlds, vx_world_entry *entry);
/* The same for its maker, while it is still being made. */
vx_err vx_world_need_unfinished(vx_worlds *worlds, vx_world_entry *entry);
/* Before each step. Only this changes which worlds are loaded, and which is the main one. */
void vx_worlds_load_and_unload(vx_worlds *worlds);

/* At the start: loads it at once, which replays its journal. A failure is logged. */
void vx_world_recover(vx_worlds *worlds, vx_world_entry *entry);
void vx_world_cancel_loading(vx_worlds *worlds, vx_world_entry *entry);
