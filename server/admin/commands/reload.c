/* `reload`: reads server.conf again, and applies all that may change live, or nothing. */
#include "core/log.h"
#include "server/admin/commands/settings_file.h"
#include "server/admin/commands/table.h"
#include "server/assets/mod_settings.h"
#include "server/command/job.h"
#include "server/scripts/own_mod.h"
#include "server/settings/passwords.h"

typedef struct reading {
    char *path;
    vx_file file;
} reading;

static void free_reading(void *memory) {
    reading *job = memory;
    free(job->path);
    vx_file_free(&job->file);
}

static vx_err read_from_disk(const void *memory, const vx_job_file *file, vx_file *content) {
    (void)file;
    return vx_vfs_read_host(((const reading *)memory)->path, VX_CONFIG_MAX_FILE_SIZE, content);
}

static vx_err read_file(void *memory, const vx_job_file *file) {
    return vx_job_read_filtered(file, read_from_disk, vx_passwords_hide_in_file,
                                &((reading *)memory)->file);
}

/* Most parts read their settings through bound references. These keep a copy. */
static void update_copies(vx_game *game) {
    const vx_config *config = game->settings->config;
    vx_game_level(game)->max_actors = (size_t)*vx_config_int(config, "world.max_actors");
    vx_loader_set_history_days(game->loader,
                               (uint32_t)*vx_config_int(config, "storage.history_days"));
}

static void note(vx_call *call, json_t *report, const char *list, const char *key, char *line) {
    json_array_append_new(json_object_get(report, list), json_string(key));
    vx_call_say(call, "%s", line);
    vx_log(strcmp(list, "changed") == 0 ? VX_LOG_INFO : VX_LOG_WARNING, "%s", line);
    free(line);
}

static void note_overridden(vx_call *call, json_t *report, const char *key) {
    note(call, report, "overridden", key,
         vx_format("%s is set on the command line, which wins over the file", key));
}

static void report_mod(vx_call *call, const vx_mod *mod, const vx_config *in_file,
                       const vx_config *wanted, json_t *report) {
    json_t *before = vx_mod_settings_values(mod, call->game->settings->config);
    json_t *written = vx_mod_settings_values(mod, in_file);
    json_t *after = vx_mod_settings_values(mod, wanted), *value;
    const char *name;
    json_object_foreach (after, name, value) {
        char *key = vx_format(VX_MOD_SECTIONS ".%s.%s", mod->name, name);
        char *text = vx_mod_setting_text(value);
        if (vx_config_find_extra(in_file, key) &&
            !json_equal(value, json_object_get(written, name)))
            note_overridden(call, report, key);
        if (!json_equal(value, json_object_get(before, name)))
            note(call, report, "changed", key, vx_format("%s is now \"%s\"", key, text));
        free(text);
        free(key);
    }
    json_decref(before);
    json_decref(written);
    json_decref(after);
}

static json_t *apply(vx_call *call, const vx_config *in_file, const vx_config *wanted) {
    vx_config *config = call->game->settings->config, *defaults = vx_server_config_create();
    json_t *report = json_pack("{s[] s[] s[]}", "changed", "needs_restart", "overridden");
    for (size_t i = 0; i < vx_server_setting_count; i++) {
        const char *key = vx_server_settings[i].key;
        if (!vx_config_agree(in_file, wanted, key) && !vx_config_agree(in_file, defaults, key))
            note_overridden(call, report, key);
        if (vx_config_agree(config, wanted, key)) {
            if (vx_config_is_set(config, key) != vx_config_is_set(wanted, key))
                vx_config_take(config, wanted, key); /* `settings` shows where it comes from */
            continue;
        }
        if (vx_server_settings[i].live) {
            vx_config_take(config, wanted, key);
            note(call, report, "changed", key,
                 vx_format("%s is now \"%s\"", key, vx_config_string(config, key)));
        } else { /* without the value, which may be the seed */
            note(call, report, "needs_restart", key, vx_format("%s needs a restart", key));
        }
    }
    VX_EACH (mod, &call->game->assets->mods.all)
        report_mod(call, mod, in_file, wanted, report);
    vx_config_take_extras(config, wanted);
    vx_config_destroy(defaults);
    VX_EACH (game, &call->game->common->games)
        update_copies(*game);
    return report;
}

static vx_err parse(const vx_call *call, const vx_file *file, vx_config *in_file,
                    vx_config *wanted) {
    vx_config_refuse_empty_files(in_file); /* the defaults would open a private server */
    VX_TRY(vx_config_parse(in_file, file->name, vx_file_bytes(file)));
    vx_config_overlay(wanted, in_file);
    vx_config_overlay(wanted, call->game->settings->source.overrides);
    return vx_mods_check_settings(&call->game->assets->mods.all, wanted);
}

static vx_err await_file(vx_call *call, const vx_file **file) {
    reading *job = vx_call_job_memory(call, sizeof *job, free_reading);
    if (!job->path)
        job->path = vx_copy_string(call->game->settings->source.path);
    *file = &job->file;
    return vx_call_offload(call, read_file);
}

vx_err vx_call_check_settings_file(vx_call *call) {
    const vx_file *file;
    VX_TRY(await_file(call, &file));
    vx_config *in_file = vx_server_config_create(), *wanted = vx_server_config_create();
    const vx_err err = parse(call, file, in_file, wanted);
    vx_config_destroy(in_file);
    vx_config_destroy(wanted);
    return err ? vx_fail(VX_ERR_INVALID, "%s; the server would not start again", vx_error_message())
               : VX_OK;
}

static vx_err parse_and_apply(vx_call *call, const vx_file *file, json_t **report) {
    const vx_config_source *source = &call->game->settings->source;
    vx_config *in_file = vx_server_config_create(), *wanted = vx_server_config_create();
    vx_err err = parse(call, file, in_file, wanted);
    if (!err) {
        err = source->adopt ? source->adopt(source->host, wanted) : VX_OK;
        if (vx_tape_observe(call->game->tape, VX_VALUE_SETTINGS_REFUSED, err != VX_OK) && !err)
            err = vx_fail(VX_ERR_REFUSED, "the recorded server could not apply them");
    }
    if (!err)
        *report = apply(call, in_file, wanted);
    vx_config_destroy(in_file);
    vx_config_destroy(wanted);
    return err;
}

static void note_reloading(const vx_config_source *source, bool under_way) {
    if (source->note_reloading)
        source->note_reloading(source->host, under_way);
}

vx_err vx_command_reload(vx_call *call, vx_scripts *scripts) {
    const vx_config_source *source = &call->game->settings->source;
    if (!source->path)
        return vx_fail(VX_ERR_REFUSED, "only voxeld reads its settings again");
    const vx_file *file;
    vx_err err = await_file(call, &file);
    if (call->waiting)
        return err;

    json_t *report = NULL;
    note_reloading(source, true);
    if (!err)
        err = parse_and_apply(call, file, &report);
    note_reloading(source, false);
    if (err) {
        vx_log_error("the settings are left as they were: %s", vx_error_message());
        /* Not a usage error: the arguments are valid. */
        return vx_fail(err == VX_ERR_USAGE ? VX_ERR_INVALID : err, "%s; nothing was changed",
                       vx_error_message());
    }
    vx_scripts_follow_settings(scripts);
    vx_log_info("reloaded %s", source->path);
    vx_call_say(call, "reloaded %s", source->path);
    return vx_call_answer(call, report);
}
