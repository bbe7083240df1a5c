/* Finds the mods, mounts each at game/NAME and loads what they define. Main thread only. */
#pragma once

#include "core/resource.h"
#include "world/blocks/block.h"

enum { VX_MAX_MODS = 256 };

/* The actions that a mod may guard: they are refused while it cannot judge them. */
#define VX_GUARDS(X)  \
    X(PLACE, "place") \
    X(REMOVE, "remove") X(HIT, "hit") X(USE, "use") X(CHAT, "chat") X(LOGIN, "login")

typedef enum vx_guard {
#define VX_GUARD_NUMBER(NAME, word) VX_GUARD_##NAME,
    VX_GUARDS(VX_GUARD_NUMBER) VX_GUARD_COUNT
} vx_guard;

typedef struct vx_mod {
    char *name; /* its namespace */
    char *version, *description;
    char *folder;    /* on the host; NULL for the base game, which is part of the game data */
    unsigned guards; /* a bit for each vx_guard */
} vx_mod;

static inline bool vx_mod_guards(const vx_mod *mod, vx_guard guard) {
    return mod->guards >> guard & 1U;
}

/* In load order: base, then the rest by name. All zeroes is none. */
typedef struct vx_mods {
    VX_ARRAY(vx_mod) all;
    const char *names[VX_MAX_MODS]; /* of `all`, as a list for recipes */
    vx_vfs *vfs;                    /* a counted reference */
} vx_mods;

/* Takes the base game and every folder with a mod.conf in `mods_dir`, a host path that need not
 * exist. After a failure nothing is mounted and there is nothing to free. */
vx_err vx_mods_mount(vx_vfs *vfs, const char *mods_dir, vx_mods *mods);
/* Unmounts in reverse. */
void vx_mods_free(vx_mods *mods);

/* NULL if no such mod is loaded. */
const vx_mod *vx_mods_find(const vx_mods *mods, const char *name);

/* Reads each mod's voxels.json. A saved world's block table must be reserved first. */
vx_err vx_mods_load_blocks(const vx_mods *mods, vx_block_types *types, vx_resources *resources);
