/* registerAction */
#include "core/text.h"
#include "server/scripts/actors/actors.h"
#include "server/scripts/runtime/causes.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/runtime/text.h"
#include "server/scripts/ui/options.h"

enum { MAX_MOD_ACTIONS = 32 };

typedef struct mod_action {
    vx_action action;
    vx_script *script;
    JSValue run, options;
} mod_action;

/* It no longer grows once the mod has loaded. */
typedef VX_ARRAY(mod_action) mod_actions;

static mod_actions *actions_of(const vx_script *script) {
    return script->parts[VX_PART_ACTIONS];
}

static JSValue invoke(const mod_action *own, vx_actor *actor) {
    JSContext *js = own->script->js;
    JSValue player = vx_js_actor(own->script, actor);
    JSValue outcome =
        JS_IsException(player) ? JS_EXCEPTION : JS_Call(js, own->run, own->options, 1, &player);
    JS_FreeValue(js, player);
    return outcome;
}

static vx_err run(const vx_action *action, const vx_avatar *player) {
    const mod_action *own = VX_CONTAINER_OF(action, mod_action, action);
    vx_script *script = own->script;
    VX_TRY(vx_cause_check(script->scripts, player->identity.number, VX_CAUSE_DIRECT));
    const vx_cause_scope cause = vx_cause_begin(script, player->identity.number, VX_CAUSE_DIRECT);
    const vx_world_scope world = vx_world_scope_begin(script->scripts, player->game);
    const bool handled = vx_script_enter(script) &&
                         vx_script_leave(script, invoke(own, player->actor.actor), "an action");
    vx_world_scope_end(&world);
    vx_cause_end(&cause);
    return handled ? VX_OK
                   : vx_fail(VX_ERR_REFUSED, "the mod %s could not handle the action", script->mod);
}

static vx_err read_key(vx_js_call *call, JSValueConst options, char key[VX_MAX_KEY_NAME + 1]) {
    JSValueConst value;
    VX_TRY(vx_js_option(call, options, "key", &value));
    if (vx_js_absent(value))
        return VX_OK;
    VX_TRY(vx_js_string(call, value, "key", key, VX_MAX_KEY_NAME + 1));
    vx_text_fold(key);
    return vx_is_key_name(key)
               ? VX_OK
               : vx_fail(VX_ERR_INVALID, "key is \"%s\"; use a to z, 0 to 9, f1 to f12 or tab",
                         key);
}

VX_JS_FUNCTION(register_action) {
    mod_actions *all = actions_of(call->script);
    mod_action added = {.action.run = run, .script = call->script, .options = vx_js_arg(call, 1)};
    JSValueConst label;
    VX_TRY(vx_js_loading(call));
    VX_TRY(vx_js_own_id(call, vx_js_arg(call, 0), added.action.id.text));
    VX_TRY(vx_js_check_options(call, added.options, "label", "key", "run"));
    VX_TRY(read_key(call, added.options, added.action.key));
    VX_TRY(vx_js_option(call, added.options, "label", &label));
    VX_TRY(vx_js_option(call, added.options, "run", &added.run));
    VX_TRY(vx_js_function(call, added.run, "run"));
    VX_EACH (own, all)
        if (strcmp(own->action.id.text, added.action.id.text) == 0)
            return vx_fail(VX_ERR_EXISTS, "the action %s is registered already",
                           added.action.id.text);
    if (all->count == MAX_MOD_ACTIONS)
        return vx_fail(VX_ERR_LIMIT, "a mod may have %d actions", MAX_MOD_ACTIONS);
    VX_TRY(vx_js_phrase(call, label, "label", VX_MAX_LABEL, &added.action.label));
    added.run = JS_DupValue(call->js, added.run);
    added.options = JS_DupValue(call->js, added.options);
    vx_array_push(all, added);
    return VX_OK;
}

static void install(vx_script *script) {
    vx_js_define(script->js, script->exports,
                 &(vx_js_member){"registerAction", .function = register_action}, 1);
}

static vx_err check(vx_script *script, const vx_script *previous) {
    const size_t others =
        script->scripts->ui->actions.all.count - (previous ? actions_of(previous)->count : 0);
    if (others + actions_of(script)->count > VX_MAX_ACTIONS)
        return vx_fail(VX_ERR_LIMIT, "all mods together may have %d actions", VX_MAX_ACTIONS);
    return VX_OK;
}

static void start(vx_script *script, vx_script *previous) {
    (void)previous;
    VX_EACH (own, actions_of(script))
        vx_action_add(&script->scripts->ui->actions, &own->action);
}

static void stop(vx_script *script, vx_script *next) {
    (void)next;
    VX_EACH (own, actions_of(script))
        vx_action_remove(&script->scripts->ui->actions, &own->action);
}

static void release(vx_script *script) {
    VX_EACH (own, actions_of(script))
        vx_writer_free(&own->action.label);
    vx_array_free(actions_of(script));
}

const vx_script_part vx_actions_part = {.state_size = sizeof(mod_actions),
                                        .install = install,
                                        .check = check,
                                        .start = start,
                                        .stop = stop,
                                        .release = release};
