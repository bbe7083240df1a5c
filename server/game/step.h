/* The stages of a step, in order. Each is for all games in play, since a mod that runs in one can
 * change the others. The owner passes in input after the first, finishes the pool's tasks before
 * the third, and reads the changes before the last. */
#pragma once

#include "server/game/game.h"

void vx_games_begin_step(vx_common *common);
/* Runs the simulation. After it, blocks may not change until the step ends. */
void vx_games_simulate(vx_common *common);
/* Loads and unloads chunks, and commits. */
void vx_games_store_step(vx_common *common);
/* Forgets the step's block changes and sounds. */
void vx_games_end_step(vx_common *common);

/* Whether nothing waits for the next step. */
bool vx_games_are_idle(const vx_common *common);
/* The last save: of everything, and it waits for the disk. Stop the engines first. */
vx_err vx_games_save_now(vx_common *common);
