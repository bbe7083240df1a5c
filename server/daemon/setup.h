/* What the command line and the config file say, before anything is started. */
#pragma once

#include "core/args.h"
#include "core/config.h"
#include "core/vfs.h"

extern const vx_program vx_daemon_program;

typedef struct vx_setup {
    vx_dirs dirs;
    vx_vfs *vfs;
    vx_config *config; /* the defaults, then the file, then the command line */
    char *config_path;
    vx_config *overrides;                      /* the command line alone */
    bool config_named, mods_named, data_named; /* on the command line */
    bool json_console;
    const char *record_path; /* or NULL */
} vx_setup;

/* Also sets the log's level. With --check-config it writes nothing. Free the setup whether or not
 * this fails. */
vx_err vx_setup_load(const vx_args *args, vx_setup *setup);
/* Likewise, with these two in place of --user-dir and --config. Each may be NULL. */
vx_err vx_setup_load_from(const vx_args *args, const char *user_dir, const char *config_path,
                          vx_setup *setup);
/* Leaves in the user directory what tools need once the server has stopped. Failures are logged. */
void vx_setup_note_start(const vx_setup *setup);
void vx_setup_free(vx_setup *setup);

/* Loads the mods, their scripts and the terrain as a start would, and opens no world and no port.
 */
vx_err vx_setup_check_mods(const vx_setup *setup);
