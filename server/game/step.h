/* The stages of a game's step, in order. The owner passes in input after the first, finishes the
 * pool's tasks before the third, and reads the changes before the last. */
#pragma once

#include "server/game/game.h"

void vx_game_begin_step(vx_game *game);
/* Runs the simulation. After it, blocks may not change until the step ends. */
void vx_game_simulate(vx_game *game);
/* Loads and unloads chunks, and commits. */
void vx_game_store_step(vx_game *game);
/* Forgets the step's block changes and sounds. */
void vx_game_end_step(vx_game *game);

/* Whether nothing waits for the next step. */
bool vx_game_is_idle(const vx_game *game);
/* The last save: of everything, and it waits for the disk. Stop the engine first. */
vx_err vx_game_save_now(vx_game *game);
