/* One mod's mod.conf. */
#pragma once

#include "core/config.h"
#include "core/id.h"
#include "proto/ui.h"

#define VX_BASE_MOD "base"

/* The actions that a mod may guard: they are refused while its script cannot run. */
#define VX_GUARDS(X)    \
    X(PLACE, "place")   \
    X(REMOVE, "remove") \
    X(HIT, "hit")       \
    X(USE, "use")       \
    X(CHAT, "chat")     \
    X(LOGIN, "login") X(USE_BLOCK, "useBlock") X(TRANSFER, "transfer") X(CRAFT, "craft")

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
    vx_language language;       /* that its texts are written in */
    unsigned guards, unguarded; /* a bit for each vx_guard */
    vx_mod_names depends, optional_depends, conflicts;
    struct json_t *settings; /* once it is mounted: see mod_settings.h */
} vx_mod;

#define VX_MANIFEST "mod.conf"

typedef VX_ARRAY(vx_mod) vx_mod_list;

extern const vx_setting vx_manifest_keys[];
extern const size_t vx_manifest_key_count;

/* After a failure of either there is nothing to free. */
vx_err vx_manifest_read_base(const vx_vfs *vfs, vx_mod *mod);
/* `path` is a folder or a zip on the host. VX_ERR_NOT_FOUND if it has no mod.conf. */
vx_err vx_manifest_read(const char *path, bool is_zip, vx_mod *mod);

vx_mod vx_mod_copy(const vx_mod *mod);
void vx_mod_free(vx_mod *mod);

/* The namespace that a name stands for, as people type it. */
vx_err vx_mod_name_parse(const char *text, char name[VX_ID_SIZE]);
bool vx_mod_names_have(const vx_mod_names *names, const char *name);

/* NULL if there is none of that name. */
const vx_mod *vx_mod_list_find(const vx_mod_list *list, const char *name);
