/* Schedules the commits, each of which spans all worlds, and tracks the state of the disk. */
#pragma once

#include "server/game/common.h"

/* Once the world is open. One that has no date of its own yet takes that of its latest record. */
void vx_saving_start_clock(vx_save *save);

/* At the step's end, after the loader has seen its changes. */
void vx_saving_step(vx_common *common);
/* Has this step end with a commit, however recent the latest is. */
void vx_saving_hurry(vx_common *common);
/* Blocks until everything is durable. For shutdown. */
vx_err vx_saving_finish(vx_common *common);

/* For the loader: vx_store_full(), as a replay repeats it. */
bool vx_saving_is_full(void *host);
/* VX_ERR_BUSY, with the reason, while edits must be refused: the disk is far behind, or a bad page
 * stops the commits. */
vx_err vx_saving_check_room(const vx_game *game);

/* Begins a full save of edited chunks, actors and players, spread over steps. Returns a ticket. */
uint64_t vx_saving_ask(vx_common *common);
/* VX_OK once that save is durable, VX_ERR_IO while the disk fails, otherwise VX_ERR_BUSY. */
vx_err vx_saving_check(const vx_common *common, uint64_t ticket);
