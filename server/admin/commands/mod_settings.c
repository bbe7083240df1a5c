/* `mod-settings`: what the mods declare, and the values in force. */
#include "server/assets/mod_settings.h"
#include "server/admin/commands/table.h"

static void describe(vx_call *call, const vx_mod *mod, json_t *list) {
    json_t *values = vx_mod_settings_values(mod, call->game->settings->config), *declared;
    const char *key;
    json_object_foreach (mod->settings, key, declared) {
        json_t *value = json_object_get(values, key);
        json_t *row = json_pack("{ss ss sO}", "mod", mod->name, "key", key, "value", value);
        json_object_update_new(row, json_deep_copy(declared));
        json_array_append_new(list, row);
        char *text = vx_mod_setting_text(value), *terms = vx_mod_setting_terms(declared);
        vx_call_say(call, VX_MOD_SECTIONS ".%s.%s = %s", mod->name, key, text);
        vx_call_say(call, "    %s", terms);
        free(terms);
        free(text);
    }
    json_decref(values);
}

vx_err vx_command_mod_settings(vx_call *call) {
    const vx_mods *mods = &call->game->assets->mods;
    const char *typed = vx_arg_word(call);
    char name[VX_ID_SIZE];
    if (typed && (vx_mod_name_parse(typed, name) || !vx_mods_find(mods, name)))
        return vx_fail(VX_ERR_NOT_FOUND, "no mod %s is loaded", typed);
    json_t *list = json_array();
    VX_EACH (mod, &mods->all)
        if (!typed || strcmp(mod->name, name) == 0)
            describe(call, mod, list);
    if (!json_array_size(list))
        vx_call_say(call, "no settings are declared");
    return vx_call_answer(call, list);
}
