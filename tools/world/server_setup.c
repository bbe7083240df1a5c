#include "server_setup.h"

#include "server/daemon/last_start.h"
#include "server/settings/settings.h"

static vx_err find(const vx_tool *tool, const char *config, const vx_last_start *last,
                   vx_backup_source *setup) {
    /* What a restore has written holds all that an earlier command line said. */
    const bool restored = last->restored_path && vx_file_exists(last->restored_path);
    setup->config_path = config     ? vx_copy_string(config)
                         : restored ? vx_copy_string(last->restored_path)
                                    : vx_last_start_config(tool->user_dir, last);
    vx_config_refuse_empty_files(setup->config);
    const vx_err err = vx_config_load_host(setup->config, setup->config_path);
    if (err == VX_ERR_NOT_FOUND)
        return vx_fail(err, "%s; name the server's settings with --config", vx_error_message());
    VX_TRY(err);
    if (!restored)
        vx_config_overlay(setup->config, last->overrides);
    return vx_dirs_resolve(
        tool->user_dir, vx_args_string(tool->args, "data-dir", restored ? NULL : last->data_dir),
        vx_args_string(tool->args, "mods-dir", restored ? NULL : last->mods_dir), &setup->dirs);
}

vx_err vx_server_setup_find(const vx_tool *tool, const char *config, vx_backup_source *setup) {
    *setup = (vx_backup_source){.config = vx_server_config_create()};
    vx_last_start last;
    vx_err err = vx_last_start_read(tool->user_dir, &last);
    if (!err)
        err = find(tool, config, &last, setup);
    vx_last_start_free(&last);
    return err == VX_ERR_USAGE ? VX_ERR_INVALID : err;
}
