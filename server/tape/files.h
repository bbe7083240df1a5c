/* The game's data and the mods, as a recording holds them: all at the start, and afterwards what
 * has changed. A replay keeps them under one root. */
#pragma once

#include "core/buffer.h"
#include "core/dirs.h"
#include "core/map.h"

enum { VX_PACKED_MAX_BYTES = 512 << 20, VX_PACKED_MAX_DEPTH = 24 };

/* The folders under the root. */
#define VX_PACKED_USER "user"
#define VX_PACKED_DATA "data"
#define VX_PACKED_MODS "mods"

/* Any thread. Reads every file that a start or a reload could. */
vx_err vx_files_pack(const vx_dirs *dirs, vx_writer *packed);

/* The files that a recording holds so far. All zeroes is none. */
typedef struct vx_known_files {
    vx_map by_name;
} vx_known_files;

/* Writes how `packed` differs from the known files, and then updates those. */
void vx_files_write_changes(vx_known_files *known, vx_bytes packed, vx_writer *changes);
void vx_known_files_free(vx_known_files *known);

/* Makes those changes. It trusts nothing, and a reader of the files sees each one whole. */
vx_err vx_files_unpack(vx_bytes changes, const char *root);
