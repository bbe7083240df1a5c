/* The game's data and the mods, as a recording holds them: a path and a blob for each file. A
 * replay unpacks them under one root. Any thread. */
#pragma once

#include "core/buffer.h"
#include "core/dirs.h"

enum { VX_PACKED_MAX_BYTES = 512 << 20, VX_PACKED_MAX_DEPTH = 24 };

/* The folders under the root. */
#define VX_PACKED_USER "user"
#define VX_PACKED_DATA "data"
#define VX_PACKED_MODS "mods"

/* All that a start reads. */
vx_err vx_files_pack_game(const vx_dirs *dirs, vx_writer *packed);
/* All that a reload of one mod reads. `mod_path` is NULL for the base game; otherwise the mod goes
 * in the folder `mods`. */
vx_err vx_files_pack_mod(const vx_dirs *dirs, const char *mod_path, const char *mods,
                         vx_writer *packed);

/* Each folder that was packed replaces its namesake. It trusts nothing. */
vx_err vx_files_unpack(vx_bytes packed, const char *root);
