/* The scripts of all mods, in load order. */
#pragma once

#include "core/config.h"
#include "server/scripts/backlog.h"
#include "server/scripts/causes.h"
#include "server/scripts/guards.h"
#include "server/scripts/runtime.h"

/* A mod that has a main.js, or that guards something and should have one. */
typedef struct vx_scripted_mod {
    char name[VX_NAMESPACE_SIZE];
    vx_script *script; /* NULL once it is switched off */
    char *failure;     /* why, or NULL */
    vx_guard_state guards;
    /* Apart, so that players cannot fill the one whose overflow switches the mod off. */
    vx_backlog backlog, players_backlog;
    bool overflowed; /* the second has, which is logged once */
} vx_scripted_mod;

/* All zeroes at the start. */
typedef struct vx_scripts {
    VX_ARRAY(vx_scripted_mod) mods;
    vx_causes causes;
} vx_scripts;

vx_script_limits vx_script_limits_bind(const vx_config *config);
bool vx_mod_has_script(const vx_vfs *vfs, const char *mod);
/* Logs a warning if it has JavaScript but no entry, as with an index.js. Any thread. */
void vx_mod_warn_of_idle_scripts(const vx_vfs *vfs, const char *mod);

/* NULL for a mod without a script. */
vx_scripted_mod *vx_scripts_find(const vx_scripts *scripts, const char *mod);

/* The two halves of starting a mod's script, or of replacing the one that runs. Both are for
 * between frames. The first changes nothing; destroy its result if the second is not called. */
vx_err vx_scripts_prepare(vx_server *server, const char *mod, const char *version,
                          vx_script **prepared);
/* The first half in parts, around vx_script_run_main() on a worker. If it fails, the second part
 * destroys the script. */
vx_script *vx_scripts_create(vx_server *server, const char *mod) VX_ALLOCATES;
vx_err vx_scripts_adopt(vx_server *server, vx_script *script, const char *version);
/* Fails if any of its code does meanwhile. The script has taken over all the same. */
vx_err vx_scripts_commit(vx_server *server, vx_script *script);
/* Stops the mod's script, if it has one, and forgets it. */
void vx_scripts_remove(vx_server *server, const char *mod);

/* At start-up. A mod whose script fails is logged and switched off, and the rest go on. */
vx_err vx_scripts_start(vx_server *server);
/* Before a step: brings back the mods whose heaps were dropped. */
void vx_scripts_restart(vx_server *server);
/* In the simulation. */
void vx_scripts_step(vx_server *server);
/* After it: takes out the mods that have failed, and renews the budgets of the rest. */
void vx_scripts_review(vx_server *server);
/* Stops them all, in reverse order. */
void vx_scripts_stop(vx_server *server);
