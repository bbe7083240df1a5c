/* Loading, reloading or unloading one mod on a running server: all of it, or nothing. */
#pragma once

#include "server/admin/mods/dry_run.h"
#include "server/admin/mods/new_terrains.h"
#include "server/admin/mods/trial.h"
#include "server/modules/modules.h"
#include "server/scripts/scripts.h"

/* The parts in which a mod is present. */
typedef struct vx_mod_hosts {
    vx_game *game; /* the main one */
    vx_replication *replication;
    vx_scripts *scripts;
    vx_modules *modules;
} vx_mod_hosts;

typedef struct vx_mod_change {
    char name[VX_ID_SIZE];
    bool unloads, committed;
    char *mods_dir;
    vx_config *config; /* a copy of the server's, at the beginning */
    VX_ARRAY(vx_id) models_in_use;
    size_t type_count; /* the server's, at the beginning */
    vx_dry_run next;
    vx_new_terrains terrains;
    struct vx_script *script; /* until it is adopted */
    vx_trial trial;
    unsigned trials; /* how many were begun */
} vx_mod_change;

/* `change` is all zeroes. Free it whatever happens. */
vx_err vx_mod_change_begin(const vx_mod_hosts *hosts, const char *name, bool unloads,
                           vx_mod_change *change);
/* For a worker: reads and checks the files and runs main.js. It touches nothing of the server's. */
vx_err vx_mod_change_read(vx_mod_change *change);
/* False if another change was applied meanwhile; this one must then begin again. */
bool vx_mod_change_is_current(const vx_mod_hosts *hosts, const vx_mod_change *change);
/* Once it is read. Such a change is tried in a copy of the server before it is applied. */
bool vx_mod_change_starts_script(const vx_mod_change *change);
/* Between steps. Await `trial` next. */
void vx_mod_change_begin_trial(const vx_mod_hosts *hosts, vx_mod_change *change);
/* Between steps, once. After a failure the server is as it was. After a success,
 * vx_scripts_reload_outcome() tells how its script starts. */
vx_err vx_mod_change_apply(const vx_mod_hosts *hosts, vx_mod_change *change);
/* Any thread. */
void vx_mod_change_free(vx_mod_change *change);
