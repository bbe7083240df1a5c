#include "server/daemon/check.h"

#include <stdio.h>

#include "core/text.h"
#include "server/cluster/lifecycle.h"
#include "server/daemon/last_start.h"
#include "server/daemon/restored.h"
#include "server/settings/settings.h"
#include "world/storage/backup.h"

static bool has_settings(const char *user_dir) {
    vx_last_start last;
    (void)vx_last_start_read(user_dir, &last);
    char *path = vx_last_start_config(user_dir, &last);
    const bool has = vx_file_exists(path);
    free(path);
    vx_last_start_free(&last);
    return has;
}

/* That of the other tools; or the service's, if its settings are named or are the only ones. */
static vx_err choose_user_dir(const vx_args *args, char **user_dir) {
    const char *named = vx_args_string(args, "user-dir", NULL);
    const char *config = vx_args_string(args, "config", NULL);
    VX_TRY(vx_dirs_find_user(named, NULL, user_dir));
    char *service = named ? NULL : vx_service_config(VX_SERVICE_DIR);
    if (config && !named) {
        free(*user_dir);
        *user_dir = vx_dirs_default_user("voxeld");
    }
    if (service && (config ? strcmp(config, service) == 0 : !has_settings(*user_dir))) {
        free(*user_dir);
        *user_dir = vx_copy_string(VX_SERVICE_DIR);
    }
    free(service);
    return VX_OK;
}

/* NULL for server.conf in the user directory, which may be missing. */
static vx_err choose_file(const vx_args *args, const char *user_dir, char **path) {
    const char *named = vx_args_string(args, "config", NULL);
    *path = named ? vx_copy_string(named) : vx_service_config(user_dir);
    if (*path)
        return VX_OK;
    vx_last_start last;
    const vx_err err = vx_last_start_read(user_dir, &last);
    *path = last.config_path ? vx_copy_string(last.config_path) : NULL;
    vx_last_start_free(&last);
    return err;
}

/* For a file that a start could read in place of the chosen one. Frees `path`. */
static vx_err check_other(const vx_setup *setup, char *path, vx_writer *report) {
    vx_err err = VX_OK;
    if (path && strcmp(path, setup->config_path) != 0 && vx_file_exists(path)) {
        vx_config *config = vx_server_config_create();
        err = vx_config_load_host(config, path) ? VX_ERR_USAGE : VX_OK;
        vx_config_destroy(config);
        char *line = vx_format("%s was read too, and has no mistake.\n", path);
        vx_write_raw(report, line, strlen(line));
        free(line);
    }
    free(path);
    return err;
}

static vx_err check(const vx_args *args, const vx_setup *setup, vx_writer *others) {
    const char *user_dir = setup->dirs.user;
    if (!vx_args_has(args, "config")) {
        VX_TRY(check_other(setup, vx_format("%s/" VX_SETTINGS_FILE, user_dir), others));
        if (!vx_args_has(args, "user-dir"))
            VX_TRY(check_other(setup, vx_service_config(VX_SERVICE_DIR), others));
    }
    VX_TRY(vx_setup_check_restored(setup));
    if (vx_cluster_check_settings(setup->config, user_dir))
        return VX_ERR_USAGE;
    VX_TRY(vx_setup_check_mods(setup));
    char file[VX_ERROR_MESSAGE_SIZE], mods[VX_ERROR_MESSAGE_SIZE];
    vx_text_escape(file, sizeof file, setup->config_path);
    vx_text_escape(mods, sizeof mods, setup->dirs.mods);
    if (vx_file_exists(setup->config_path))
        printf("The settings in %s and the mods in %s are in order.\n", file, mods);
    else
        printf("No settings were read: there is no %s, so a start would use the defaults. Name "
               "another file with --config. The mods in %s load.\n",
               file, mods);
    if (others->size > 0)
        fwrite(others->data, 1, others->size, stdout);
    return VX_OK;
}

vx_err vx_check_config(const vx_args *args) {
    char *user_dir, *path = NULL;
    VX_TRY(choose_user_dir(args, &user_dir));
    vx_setup setup = {0};
    vx_writer others = {0};
    vx_err err = choose_file(args, user_dir, &path);
    if (!err)
        err = vx_setup_load_from(args, user_dir, path, &setup);
    if (!err)
        err = check(args, &setup, &others);
    vx_writer_free(&others);
    vx_setup_free(&setup);
    free(path);
    free(user_dir);
    return err;
}
