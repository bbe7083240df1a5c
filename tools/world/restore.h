/* The parts of a restore beside the database. Each takes what was unpacked in the scratch folder.
 */
#pragma once

#include "rewrite.h"

/* `same_server` says that the directory's own settings are those of the backup's server. */
vx_err vx_restore_settings(vx_tool *tool, vx_rewrite *rewrite, bool same_server);
/* Mods, changed game data, levels and modules. */
vx_err vx_restore_files(vx_rewrite *rewrite);
