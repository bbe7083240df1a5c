/* Finds the mods, mounts each at game/NAME and loads what they define. One thread at a time. */
#pragma once

#include "core/resource.h"
#include "core/vfs_internal.h"
#include "world/blocks/block.h"

#define VX_BASE_MOD "base"

enum { VX_MAX_MODS = 256 };

/* The actions that a mod may guard: they are refused while its script cannot run. */
#define VX_GUARDS(X)  \
    X(PLACE, "place") \
    X(REMOVE, "remove") X(HIT, "hit") X(USE, "use") X(CHAT, "chat") X(LOGIN, "login")

typedef enum vx_guard {
#define VX_GUARD_NUMBER(NAME, word) VX_GUARD_##NAME,
    VX_GUARDS(VX_GUARD_NUMBER) VX_GUARD_COUNT
} vx_guard;

enum { VX_MAX_MOD_NAMES = 64 }; /* in one list of a mod.conf */

/* Ended by NULL. */
extern const char *const vx_guard_words[];
/* Adds a bit to `guards` for each word of a list. */
vx_err vx_guards_parse(const char *text, unsigned *guards);

typedef struct vx_mod_names {
    size_t count;
    char items[VX_MAX_MOD_NAMES][VX_NAMESPACE_SIZE];
} vx_mod_names;

typedef struct vx_mod {
    char *name; /* its namespace */
    char *version, *description;
    char *path; /* of its folder or zip; NULL for the base game, which is part of the game data */
    bool is_zip;
    unsigned guards, unguarded; /* a bit for each vx_guard */
    vx_mod_names depends, optional_depends, conflicts;
} vx_mod;

/* In load order: base first, each after those that it depends on, and otherwise by name. All zeroes
 * is none. */
typedef struct vx_mods {
    VX_ARRAY(vx_mod) all;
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
const vx_mod *vx_mods_find(const vx_mods *mods, const char *name);

/* Reads each mod's voxels.json. A saved world's block table must be reserved first. */
vx_err vx_mods_load_blocks(const vx_mods *mods, vx_block_types *types, vx_resources *resources);

bool vx_mod_has_script(const vx_vfs *vfs, const char *mod);
/* Logs a warning if it has JavaScript but no entry, as with an index.js. Any thread. */
void vx_mod_warn_of_idle_scripts(const vx_vfs *vfs, const char *mod);
