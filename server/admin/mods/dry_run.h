/* Loads mods' data into a game of its own, which has no world on disk and no players, to learn
 * whether it can be used. It shares nothing with the server, so a worker can do it. */
#pragma once

#include "core/config.h"
#include "server/assets/locales.h"
#include "server/assets/mods.h"
#include "server/modules/outline.h"
#include "world/ai/spawn_rules.h"
#include "world/engine.h"

typedef struct vx_dry_run {
    /* The caller sets these. They are freed with the rest. */
    vx_mods mods;
    vx_block_types *types;
    vx_id terrain;
    uint64_t seed;
    vx_module_outline modules;

    vx_resources *resources;
    vx_writer recipe;
    vx_generator *generator;
    vx_world *world;
    vx_engine *engine;
    vx_spawn_rules spawn_rules;
    vx_locales locales;
} vx_dry_run;

/* Loads the data of all mods, or replaces in `types` and loads that of `only`, which may be a mod
 * that has been removed. Free it after a failure too. */
vx_err vx_dry_run_load(vx_dry_run *run, const char *only);
void vx_dry_run_free(vx_dry_run *run);

/* Checks the mods as a start-up would. Their scripts are loaded, but not started. */
vx_err vx_mods_check(vx_vfs *vfs, const vx_dirs *dirs, const vx_config *config);
