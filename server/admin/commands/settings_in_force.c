/* `settings`: the values in force, and where each comes from. */
#include <strings.h>

#include "server/accounts/admission.h"
#include "server/admin/commands/table.h"
#include "server/assets/mod_settings.h"
#include "server/settings/passwords.h"

typedef struct setting_row {
    const char *key, *value, *initial, *source, *help;
    bool live;
} setting_row;

static void add(vx_call *call, json_t *rows, const char *prefix, setting_row row) {
    if (prefix && strncasecmp(row.key, prefix, strlen(prefix)) != 0)
        return;
    vx_call_say(call, "%s = %s  (%s)", row.key, row.value, row.source);
    json_array_append_new(rows, json_pack("{ss ss ss ss sb ss?}", "key", row.key, "value",
                                          row.value, "default", row.initial, "source", row.source,
                                          "live", row.live, "help", row.help));
}

static const char *source_of(bool on_command_line, bool is_set) {
    return on_command_line ? "command line" : is_set ? "server.conf" : "default";
}

static void add_own(vx_call *call, json_t *rows, const char *prefix, const vx_setting *setting) {
    const vx_config *config = call->game->settings->config;
    const vx_config *overrides = call->game->settings->source.overrides;
    const char *key = setting->key;
    char *value = vx_passwords_shown_value(config, key);
    setting_row row = {
        key,
        value,
        setting->initial,
        source_of(overrides && vx_config_is_set(overrides, key), vx_config_is_set(config, key)),
        setting->help,
        setting->live};
    /* The seed shows where the ores are. */
    if (*value && vx_call_by_player(call) &&
        (strcmp(key, "world.seed") == 0 || strcmp(key, "cluster.database") == 0))
        row.value = VX_HIDDEN_PASSWORD;
    if (strcmp(key, "server.allow_list") == 0 && !*call->game->settings->allow_list &&
        vx_admission_in_force(call->accounts) == VX_ADMIT_LISTED) {
        row.value = "true";
        row.source = "command";
    }
    add(call, rows, prefix, row);
    free(value);
}

static void add_mod(vx_call *call, json_t *rows, const char *prefix, const vx_mod *mod) {
    const vx_config *config = call->game->settings->config;
    const vx_config *overrides = call->game->settings->source.overrides;
    json_t *values = vx_mod_settings_values(mod, config), *value;
    const char *name;
    json_object_foreach (values, name, value) {
        const json_t *declared = json_object_get(mod->settings, name);
        char *key = vx_format(VX_MOD_SECTIONS ".%s.%s", mod->name, name);
        char *text = vx_mod_setting_text(value);
        char *initial = vx_mod_setting_text(json_object_get(declared, "default"));
        add(call, rows, prefix,
            (setting_row){key, text, initial,
                          source_of(overrides && vx_config_find_extra(overrides, key),
                                    vx_config_find_extra(config, key) != NULL),
                          json_string_value(json_object_get(declared, "help")), true});
        free(key);
        free(text);
        free(initial);
    }
    json_decref(values);
}

vx_err vx_command_settings(vx_call *call) {
    call->only_reads = true;
    const char *prefix = vx_arg_word(call);
    json_t *rows = json_array();
    for (size_t i = 0; i < vx_server_setting_count; i++)
        add_own(call, rows, prefix, &vx_server_settings[i]);
    VX_EACH (mod, &call->game->assets->mods.all)
        add_mod(call, rows, prefix, mod);
    if (json_array_size(rows))
        return vx_call_answer(call, rows);
    json_decref(rows);
    return vx_fail(VX_ERR_NOT_FOUND, "no setting begins with \"%.64s\"", prefix);
}
