#include "server/scripts/own_mod.h"

#include "server/assets/mod_settings.h"
#include "server/scripts/events.h"
#include "server/scripts/runtime/bind.h"
#include "server/scripts/runtime/part.h"

enum { NS_PER_QUARTER_MS = 250000 }; /* any finer, and a recording would grow with each call */

VX_JS_FUNCTION(budget_left) {
    VX_TRY(vx_js_running(call));
    const uint64_t quarters =
        vx_tape_observe(call->script->sandbox.tape, VX_VALUE_BUDGET_LEFT,
                        vx_script_time_left(call->script) / NS_PER_QUARTER_MS);
    return vx_js_return(call, JS_NewFloat64(call->js, (double)quarters / 4));
}

/* ---- Settings ---- */

/* `self` is the key. */
VX_JS_FUNCTION(read_setting) {
    char key[VX_MAX_SETTING_KEY + 1];
    VX_TRY(vx_js_string(call, call->self, "the key", key, sizeof key));
    const json_t *value = json_object_get(call->script->origin->settings, key);
    if (json_is_string(value))
        return vx_js_return(call, JS_NewString(call->js, json_string_value(value)));
    if (json_is_number(value))
        return vx_js_return(call, JS_NewFloat64(call->js, json_number_value(value)));
    return value ? vx_js_return(call, JS_NewBool(call->js, json_is_true(value))) : VX_OK;
}

static JSValue get_setting(JSContext *js, JSValueConst self, int count, JSValueConst *arguments,
                           int magic, JSValue *data) {
    (void)self;
    return read_setting(js, data[0], count, arguments, magic);
}

static JSValue new_settings(const vx_script *script) {
    JSContext *js = script->js;
    JSValue object = JS_NewObject(js);
    const char *key;
    json_t *value;
    json_object_foreach (script->origin->settings, key, value) {
        JSValue name = JS_NewString(js, key);
        const JSAtom atom = JS_NewAtom(js, key);
        JS_DefinePropertyGetSet(js, object, atom,
                                JS_NewCFunctionData(js, get_setting, 0, 0, 1, &name), JS_UNDEFINED,
                                JS_PROP_ENUMERABLE);
        JS_FreeAtom(js, atom);
        JS_FreeValue(js, name);
    }
    return object;
}

/* Returns the values that it had. */
static json_t *renew_settings(vx_script *script) {
    const vx_common *common = &script->scripts->worlds->common;
    json_t *before = script->origin->settings;
    script->origin->settings = vx_mod_settings_values(
        vx_mods_find(&common->assets->mods, script->mod), common->settings->config);
    return before;
}

void vx_scripts_follow_settings(vx_scripts *scripts) {
    json_t *before[VX_MAX_MODS] = {0};
    for (size_t i = 0; i < scripts->mods.count; i++)
        if (scripts->mods.items[i].script)
            before[i] = renew_settings(scripts->mods.items[i].script);
    for (size_t i = 0; i < scripts->mods.count; i++) {
        vx_scripted_mod *mod = &scripts->mods.items[i];
        if (!mod->script)
            continue;
        const char *key;
        json_t *value;
        json_object_foreach (before[i], key, value) {
            if (!json_equal(value, json_object_get(mod->script->origin->settings, key)))
                vx_scripts_tell_mod(scripts, mod, (vx_event){VX_ON_SETTING, .text = key});
        }
        json_decref(before[i]);
    }
}

/* ---- The part ---- */

static void install(vx_script *script) {
    JSContext *js = script->js;
    JSValue mod = JS_NewObject(js);
    JS_DefinePropertyValueStr(js, mod, "name", JS_NewString(js, script->mod), JS_PROP_ENUMERABLE);
    JS_DefinePropertyValueStr(js, mod, "version", JS_NewString(js, script->version),
                              JS_PROP_ENUMERABLE);
    JS_DefinePropertyValueStr(js, mod, "settings", new_settings(script), 0);
    vx_js_define(js, mod, &(vx_js_member){"budgetLeft", .function = budget_left}, 1);
    vx_js_put(js, script->exports, "mod", mod);
}

/* They may have changed while it loaded on a worker. */
static void start(vx_script *script, vx_script *previous) {
    (void)previous;
    json_decref(renew_settings(script));
}

const vx_script_part vx_own_mod_part = {.install = install, .start = start};
