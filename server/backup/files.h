/* The files that a backup holds besides the world: mods, changed game data, levels and modules. Any
 * thread. */
#pragma once

#include "core/config.h"
#include "world/storage/backup.h"

/* Adds them to `files`, which the caller frees after a failure too. */
vx_err vx_backup_files_list(const vx_dirs *dirs, const vx_config *config, vx_backup_entries *files);
/* Adds the file or all in the folder at `path`, under `name`. Like the server, it passes over names
 * that start with a dot, and follows a symbolic link only if it is `path` or stays inside that. */
vx_err vx_backup_files_add(const char *path, const char *name, vx_backup_entries *files);
void vx_backup_files_free(vx_backup_entries *files);

/* Whether the server takes that entry of the mods folder for a mod. */
bool vx_backup_files_is_mod(const vx_vfs_entry *entry);
/* False also if either cannot be read. */
bool vx_backup_files_equal(const char *path, const char *other_path);
