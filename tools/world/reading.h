/* Opens a world or a backup without changing it. */
#pragma once

#include "tool.h"
#include "world/storage/backup.h"
#include "world/storage/world_list.h"

/* VX_ERR_NOT_FOUND if the folder never held a world, VX_ERR_VERSION if that is from a newer
 * release.
 */
vx_err vx_world_folder_check(const vx_tool *tool);
/* The user directory's world, which a server may be using. */
vx_err vx_read_world(const vx_tool *tool, vx_snapshot **snapshot);

/* The progress of a vx_backup_file whose `user` is a vx_progress. */
vx_err vx_show_progress(void *user, uint64_t records_done, uint64_t records);
typedef vx_err vx_unpacker(const vx_backup_file *file, const char *user_dir,
                           vx_backup_summary *summary);
/* Unpacks `tool->file` into a user directory, and shows its progress. */
vx_err vx_unpack_backup(const vx_tool *tool, vx_unpacker *unpack, const char *user_dir,
                        vx_backup_summary *summary);
/* The world in `tool->file`. It takes temporary space until the snapshot is closed. */
vx_err vx_read_backup(const vx_tool *tool, vx_snapshot **snapshot, vx_backup_summary *summary);

/* A server's database, with its settings and block table. */
typedef struct vx_opened {
    vx_block_types *types;
    vx_save *save;   /* the root */
    vx_save *chosen; /* one world's; at first the root */
} vx_opened;

/* Reads `snapshot`, or if that is NULL locks the folder for writing. Close it after a failure too.
 */
vx_err vx_opened_open(const char *directory, const vx_snapshot *snapshot, vx_opened *world);
/* Makes that world the chosen one. */
vx_err vx_opened_choose(vx_opened *world, const vx_world_record *record);
/* Likewise for the one that --world names. Without that it is main, or else the oldest. */
vx_err vx_opened_choose_by_option(vx_opened *world, const vx_tool *tool, vx_world_record *record);
/* Makes the changes durable, and closes its save. */
vx_err vx_opened_commit(vx_opened *world);
/* Drops what is not committed. */
void vx_opened_close(vx_opened *world);

/* For mkdtemp(). The caller frees it. */
char *vx_scratch_pattern(void);
