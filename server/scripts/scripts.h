/* The scripts of all mods, in load order. */
#pragma once

#include "core/config.h"
#include "server/editor/editor.h"
#include "server/scripts/backlog.h"
#include "server/scripts/causes.h"
#include "server/scripts/guards.h"
#include "server/scripts/runtime.h"
#include "server/sessions/sessions.h"

/* A mod that has a main.js, or that guards something and should have one. */
typedef struct vx_scripted_mod {
    char name[VX_NAMESPACE_SIZE];
    vx_script *script; /* NULL once it is switched off */
    char *failure;     /* why, or NULL */
    vx_guard_state guards;
    /* A separate backlog, so that players cannot fill the one whose overflow switches the mod
     * off. */
    vx_backlog backlog, players_backlog;
    bool overflowed;      /* the second has, which is logged once */
    bool reloading;       /* the version from the latest reload has not finished starting */
    char *reload_failure; /* why it did not start, or NULL */
} vx_scripted_mod;

typedef struct vx_scripts {
    /* Set by the owner. They must outlive the scripts. */
    vx_game *game;
    vx_editor *editor;
    vx_commands *commands;
    vx_sessions *sessions;

    vx_subscriber subscriber;
    VX_ARRAY(vx_scripted_mod) mods;
    vx_causes causes;
} vx_scripts;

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
/* In the simulation. */
void vx_scripts_step(vx_scripts *scripts);
/* After the simulation: removes the mods that have failed, and renews the budgets of the rest. */
void vx_scripts_review(vx_scripts *scripts);
/* At a stop: tells the mods of every player's leave, each with a fresh share of time. */
void vx_scripts_announce_leaves(vx_scripts *scripts);
/* Stops them all, in reverse order. */
void vx_scripts_stop(vx_scripts *scripts);
