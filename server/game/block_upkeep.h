/* Ties what blocks hold and do to the game's loader and its step. */
#pragma once

typedef struct vx_game vx_game;

enum { VX_SPILLED_STACKS_PER_STEP = 256 };

/* Once the engine is there, and before any chunk is loaded. */
void vx_block_upkeep_start(vx_game *game);
/* Once the step's blocks are final, and before chunks unload. */
void vx_block_upkeep_step(vx_game *game);
/* Before the engine and the loader are destroyed. It need not have been started. */
void vx_block_upkeep_stop(vx_game *game);
