/* One mod's mod.conf. */
#pragma once

#include "core/config.h"
#include "server/assets/mods.h"

#define VX_MANIFEST "mod.conf"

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
