#include "server/daemon/setup.h"

#include <sys/stat.h>

#include "core/log.h"
#include "server/admin/mods/dry_run.h"
#include "server/backup/last_backup.h"
#include "server/daemon/last_start.h"
#include "server/settings/settings.h"
#include "world/storage/backup.h"
#include "world/terrain/generator.h"

static const vx_option options[] = {
    {"config", "FILE",
     "Read settings from FILE instead of " VX_SETTINGS_FILE " in the user directory"},
    {"user-dir", "DIR", "Where the world, the key and the settings are (~/.local/share/voxeld)"},
    {"data-dir", "DIR", "Where the base game's data is"},
    {"mods-dir", "DIR", "Where mods are (mods in the user directory)"},
    {"bind", "ADDR", "IPv4 or IPv6 address to listen on (server.bind)"},
    {"port", "N", "UDP port; 0 takes a free one (server.port)"},
    {"threads", "N", "Threads that generate and load terrain (server.threads)"},
    {"seed", "N", "Seed of a new world (world.seed)"},
    {"set", "SECTION.KEY=VALUE", "Override a setting; may be repeated"},
    {"record", "FILE",
     "Record this run for voxel-world replay, in a new file or in a folder. It is private: it "
     "holds the seed and the chat"},
    {"json", NULL, "Have the console print replies as JSON"},
    {"check-config", NULL, "Check the settings and the mods, say which files were read, and exit"},
    {"default-config", NULL, "Print every setting with its default and a comment, and exit"},
};

static const struct {
    const char *option, *key;
} shorthands[] = {
    {"bind", "server.bind"},
    {"port", "server.port"},
    {"threads", "server.threads"},
    {"seed", "world.seed"},
};

const vx_program vx_daemon_program = {
    .name = "voxeld",
    .usage = "[OPTIONS]",
    .summary =
        "Runs a voxel game server. Control it with voxelctl; SIGTERM or Ctrl-C saves and stops.",
    .options = options,
    .option_count = VX_COUNT(options),
};

/* For a world that came without its settings. */
static vx_err write_closed_settings(const char *path) {
    vx_config *config = vx_server_config_create();
    vx_writer text = {0};
    VX_ASSERT(!vx_config_set(config, "server.allow_list", "true") &&
              !vx_config_set(config, "storage.history_days", "0") &&
              !vx_config_set(config, "storage.audit_days", "0"));
    vx_config_write_values(config, &text);
    const vx_err err = vx_file_create(path, vx_writer_bytes(&text), 0644);
    vx_writer_free(&text);
    vx_config_destroy(config);
    if (!err)
        vx_log_warning("this world came without its settings, so %s now has the allow list on, and "
                       "keeps history and the audit log for ever; put its own settings there",
                       path);
    return err;
}

/* The defaults would open a private server and shorten its history, so only a new one gets them. */
static vx_err handle_missing_file(const char *user_dir, const char *path, bool may_write) {
    struct stat link;
    if (lstat(path, &link) == 0)
        return vx_fail(VX_ERR_USAGE, "%s is a symbolic link to a file that is missing", path);
    char *mark = vx_format("%s/world/format", user_dir);
    const bool has_world = vx_file_exists(mark);
    free(mark);
    if (!has_world)
        return VX_OK;
    vx_last_start last;
    vx_err err = vx_last_start_read(user_dir, &last);
    const char *other = last.restored_path ? last.restored_path : last.config_path;
    if (other && strcmp(other, path) != 0)
        err =
            vx_fail(VX_ERR_USAGE,
                    "there is no %s, and this world's settings were in %s; name them with --config",
                    path, other);
    else if (last.known || err || !may_write)
        err = vx_fail(VX_ERR_USAGE,
                      "%s is missing, though there is a world; put it back, or take the defaults, "
                      "which let anyone join: voxeld --default-config > '%s'",
                      path, path);
    else
        err = write_closed_settings(path);
    vx_last_start_free(&last);
    return err;
}

static vx_err read_file(const vx_args *args, const char *named, vx_setup *setup) {
    char *world = vx_format("%s/world", setup->dirs.user);
    if (vx_file_exists(world)) /* the defaults would open a private server */
        vx_config_refuse_empty_files(setup->config);
    free(world);
    setup->config_path =
        named ? vx_copy_string(named) : vx_format("%s/" VX_SETTINGS_FILE, setup->dirs.user);
    if (named || vx_file_exists(setup->config_path))
        return vx_config_load_host(setup->config, setup->config_path) ? VX_ERR_USAGE : VX_OK;
    const bool checking = vx_args_has(args, "check-config");
    VX_TRY(handle_missing_file(setup->dirs.user, setup->config_path, !checking));
    if (!checking)
        return vx_config_load_or_create(setup->config, setup->vfs, VX_SETTINGS_FILE);
    vx_err err = vx_config_load(setup->config, setup->vfs, VX_SETTINGS_FILE);
    return err == VX_ERR_NOT_FOUND ? VX_OK : err;
}

static vx_err apply_option(vx_config *config, const vx_given_option *given) {
    if (strcmp(given->option->name, "set") == 0)
        return vx_config_assign(config, given->value);
    for (size_t i = 0; i < VX_COUNT(shorthands); i++)
        if (strcmp(given->option->name, shorthands[i].option) == 0)
            return vx_config_set(config, shorthands[i].key, given->value);
    return VX_OK;
}

vx_err vx_setup_load(const vx_args *args, vx_setup *setup) {
    return vx_setup_load_from(args, vx_args_string(args, "user-dir", NULL),
                              vx_args_string(args, "config", NULL), setup);
}

vx_err vx_setup_load_from(const vx_args *args, const char *user_dir, const char *config_path,
                          vx_setup *setup) {
    *setup = (vx_setup){.config_named = config_path != NULL,
                        .mods_named = vx_args_has(args, "mods-dir"),
                        .data_named = vx_args_has(args, "data-dir"),
                        .json_console = vx_args_has(args, "json"),
                        .record_path = vx_args_string(args, "record", NULL),
                        .config = vx_server_config_create(),
                        .overrides = vx_server_config_create()};
    VX_TRY(vx_dirs_resolve(user_dir, vx_args_string(args, "data-dir", NULL),
                           vx_args_string(args, "mods-dir", NULL), &setup->dirs));
    vx_dirs mounted = setup->dirs;
    if (vx_args_has(args, "check-config") && !vx_file_exists(mounted.user))
        mounted.user = NULL;
    VX_TRY(vx_vfs_create(&mounted, &setup->vfs));
    VX_TRY(read_file(args, config_path, setup));
    VX_EACH (given, &args->given)
        VX_TRY(vx_context(apply_option(setup->overrides, given), "--%s", given->option->name));
    vx_config_overlay(setup->config, setup->overrides);
    vx_log_set_level((vx_log_level)*vx_config_choice(setup->config, "server.log_level"));
    return VX_OK;
}

void vx_setup_note_start(const vx_setup *setup) {
    const vx_dirs *dirs = &setup->dirs;
    char *config_path = setup->config_named ? vx_dirs_absolute(setup->config_path) : NULL;
    const vx_last_start start = {.config_path = config_path,
                                 .mods_dir = setup->mods_named ? dirs->mods : NULL,
                                 .data_dir = setup->data_named ? dirs->data : NULL,
                                 .overrides = setup->overrides};
    if (vx_last_start_write(dirs->user, &start))
        vx_log_warning("a backup while the server is stopped will not know how it was started: %s",
                       vx_error_message());
    if (vx_last_backup_prepare(dirs->user))
        vx_log_warning("the date of the last backup cannot be kept: %s", vx_error_message());
    free(config_path);
}

void vx_setup_free(vx_setup *setup) {
    vx_config_destroy(setup->config);
    vx_config_destroy(setup->overrides);
    free(setup->config_path);
    if (setup->vfs)
        vx_vfs_release(setup->vfs);
    vx_dirs_free(&setup->dirs);
}

vx_err vx_setup_check_mods(const vx_setup *setup) {
    const char *vector_path = vx_config_string(setup->config, "world.vector_path");
    bool failed = vx_context(vx_vector_path_force(vector_path), "world.vector_path") ||
                  vx_mods_check(setup->vfs, &setup->dirs, setup->config);
    return failed ? VX_ERR_USAGE : VX_OK;
}
