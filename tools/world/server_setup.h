/* The settings and the folders of a server, as it would start now. */
#pragma once

#include "server/backup/make.h"
#include "tool.h"

/* They are those of its last start, but for what the options name. `config` stands for --config,
 * and may be NULL. Free it with vx_backup_source_free(), after a failure too. */
vx_err vx_server_setup_find(const vx_tool *tool, const char *config, vx_backup_source *setup);
