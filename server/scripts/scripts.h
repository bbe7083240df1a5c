/* The scripts of all mods, in load order. */
#pragma once

#include "server/scripts/runtime/roster.h"

vx_script_limits vx_script_limits_bind(const vx_config *config);

/* NULL for a mod without a script. */
vx_scripted_mod *vx_scripts_find(const vx_scripts *scripts, const char *mod);

/* The two halves of starting a mod's script, or of replacing the one that runs. Both are for
 * between frames. The first changes nothing; destroy its result if the second is not called. */
vx_err vx_scripts_prepare(vx_scripts *scripts, const char *mod, const char *version,
                          vx_script **prepared);
/* The first half in parts, around vx_script_run_main() on a worker. If it fails, the second part
 * destroys the script. */
vx_script *vx_scripts_create(vx_scripts *scripts, const char *mod) VX_ALLOCATES;
vx_err vx_scripts_adopt(vx_scripts *scripts, vx_script *script, const char *version);
/* Starts the script. Fails if any of its code fails meanwhile, but it has replaced the old one even
 * then. */
vx_err vx_scripts_commit(vx_scripts *scripts, vx_script *script);
/* vx_scripts_commit() for a script that has passed a trial. If its start fails all the same, now or
 * after it has waited for something, the mod goes back to the script that it had. */
void vx_scripts_reload(vx_scripts *scripts, vx_script *script);
/* Of the mod's latest reload: VX_ERR_BUSY until it has started, or has failed and gone back. */
vx_err vx_scripts_reload_outcome(const vx_scripts *scripts, const char *mod);
/* Stops the mod's script, if it has one, and forgets it. */
void vx_scripts_remove(vx_scripts *scripts, const char *mod);

/* At start-up. A mod whose script fails is logged and switched off, and the rest go on. */
vx_err vx_scripts_start(vx_scripts *scripts);
/* Before a step's input: brings back the mods whose heaps were dropped, delivers the events that
 * have waited, and runs the decorators. */
void vx_scripts_begin_step(vx_scripts *scripts);
/* After the simulation: removes the mods that have failed, and renews the budgets of the rest. */
void vx_scripts_review(vx_scripts *scripts);
/* At a stop: tells the mods of every player's leave, each with a fresh share of time. */
void vx_scripts_announce_leaves(vx_scripts *scripts);
/* Stops them all, in reverse order. */
void vx_scripts_stop(vx_scripts *scripts);
