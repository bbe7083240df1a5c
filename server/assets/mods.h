/* Finds the mods, mounts each at game/NAME and loads what they define. One thread at a time. */
#pragma once

#include "core/resource.h"
#include "core/vfs.h"
#include "server/assets/manifest.h"
#include "world/items/items.h"

enum { VX_MAX_MODS = 256 };

/* In load order: base first, each after those that it depends on, and otherwise by name. All zeroes
 * is none. */
typedef struct vx_mods {
    vx_mod_list all;
    const char *names[VX_MAX_MODS]; /* of `all`, as a list for recipes */
    vx_vfs *vfs;                    /* a counted reference */
    uint32_t revision;              /* grows with each reload and unload */
} vx_mods;

/* Takes the base game and every folder and zip with a mod.conf in `mods_dir`, a host path that need
 * not exist. After a failure nothing is mounted and there is nothing to free. */
vx_err vx_mods_mount(vx_vfs *vfs, const char *mods_dir, vx_mods *mods);
/* Unmounts in reverse. */
void vx_mods_free(vx_mods *mods);

/* A copy with a filesystem of its own, in which to try a change. */
void vx_mods_fork(const vx_mods *mods, vx_mods *fork);
/* Reloads the mod's manifest and mount from `mods_dir`, whether or not it was loaded before. After
 * a failure of this function or the next, the list can only be freed. */
vx_err vx_mods_renew(vx_mods *mods, const char *mods_dir, const char *name);
vx_err vx_mods_remove(vx_mods *mods, const char *name);
/* Adopts the list and the mounts of a copy from vx_mods_fork(). */
void vx_mods_follow(vx_mods *mods, const vx_mods *fork);

/* NULL if no such mod is loaded. */
static inline const vx_mod *vx_mods_find(const vx_mods *mods, const char *name) {
    return vx_mod_list_find(&mods->all, name);
}

/* Reads each mod's voxels.json. A saved world's block table must be reserved first. */
vx_err vx_mods_load_blocks(const vx_mods *mods, vx_block_types *types, vx_resources *resources);

/* Reads the items.json and recipes.json of all into `items`, which has none yet. */
vx_err vx_mods_load_items(const vx_mods *mods, const vx_block_types *types, vx_items *items);

bool vx_mod_has_script(const vx_vfs *vfs, const char *mod);
/* Logs a warning if it has JavaScript but no entry, as with an index.js. Any thread. */
void vx_mod_warn_of_idle_scripts(const vx_vfs *vfs, const char *mod);
