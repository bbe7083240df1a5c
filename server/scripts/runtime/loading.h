/* Loading a script in three parts, so that main.js can run on a worker and no step waits for it.
 * vx_script_load() does them in a row. */
#pragma once

#include "server/scripts/runtime/runtime.h"

/* Main thread. It takes the mod, the limits and the server from `def`, and runs nothing. The result
 * may be destroyed on any thread until it is adopted. */
vx_script *vx_script_create(const vx_script_def *def) VX_ALLOCATES;
/* Any thread, before main.js runs: replaces what it knows of the mods, and its settings. */
void vx_script_set_mods(vx_script *script, const struct vx_mods *mods,
                        const struct vx_config *config);
/* Any thread. With no resources it has only the files in script->imports. In a replay this is left
 * to vx_script_adopt(), which knows whether the recorded load was stopped. */
void vx_script_run_main(vx_script *script, const char *version, vx_resources *resources);
/* Main thread. Fails, and destroys it, if main.js did. */
vx_err vx_script_adopt(vx_script *script, const vx_script_def *def);

/* Runs game/MOD/main.js. The error gives file, line and stack. */
vx_err vx_script_load(const vx_script_def *def, vx_script **loaded);
/* Not from inside one of its own calls. Accepts NULL. */
void vx_script_destroy(vx_script *script);
