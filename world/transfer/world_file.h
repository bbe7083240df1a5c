/* One world as a file that any server can import; docs/internals/formats.md has the format. */
#pragma once

#include "world/storage/world_list.h"
#include "world/transfer/file_limits.h"

#define VX_WORLD_FILE ((vx_output_kind){"an exported world", "voxeld export\r\n", NULL})

typedef struct vx_world_file {
    int descriptor;
    const char *name; /* for messages */
    /* May be NULL. Told of each part that is written; an error ends the work. */
    vx_err (*progress)(void *user, uint64_t records);
    void *user;
} vx_world_file;

typedef struct vx_world_file_summary {
    uint64_t records, bytes;
} vx_world_file_summary;

/* Any thread; it blocks. `frozen` is the world's vx_store_freeze(), or its view of a store over a
 * snapshot; the edits that only the journal has are applied to that. Damage makes it fail. */
vx_err vx_world_export(const vx_world_file *file, vx_store *frozen, const vx_world_record *world,
                       vx_world_file_summary *summary);

/* Any thread; it blocks. The exported world's record, from the start of the file. Its name, group,
 * terrain, seed, mode, game state and protection mean something. */
vx_err vx_world_file_peek(int descriptor, const char *name, vx_world_record *world);
