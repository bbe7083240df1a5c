/* Runs the spawner for the players who are online. */
#pragma once

#include "server/assets/mods.h"
#include "world/ai/spawner.h"

typedef struct vx_common vx_common;
typedef struct vx_game vx_game;

/* Reads the rules of every mod, or of `only`. Their class files must be loaded; classes that may
 * come from a script or from another mod than `only` are taken on trust. */
vx_err vx_spawning_read(const vx_mods *mods, const char *only, const vx_factory *factory,
                        const vx_generator *generator, vx_spawn_rules *rules);
/* Once the scripts run: logs each rule that cannot spawn anything. */
void vx_spawning_review(const vx_common *common);
void vx_spawning_step(vx_game *game);
