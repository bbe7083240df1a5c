/* `mods`: finding other mods, and calling what they provide. */
#include "server/scripts/runtime/failures.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/scripts.h"
#include "server/scripts/together/parcel.h"
#include "server/scripts/together/provided.h"
#include "server/scripts/together/registrations.h"

/* Of what mods.use() gives. It holds only the mod's name, so it outlasts any version of the mod. */
static JSClassID link_class;

static vx_err read_name(vx_js_call *call, JSValueConst value, char name[VX_ID_SIZE]) {
    char typed[VX_ID_SIZE];
    VX_TRY(vx_js_string(call, value, "the mod's name", typed, sizeof typed));
    return vx_mod_name_parse(typed, name);
}

static bool is_installed(const vx_js_call *call, const char *name) {
    if (call->game)
        return vx_mods_find(&call->game->assets->mods, name) != NULL;
    return json_object_get(call->script->origin->mods, name) != NULL;
}

VX_JS_FUNCTION(has) {
    char name[VX_ID_SIZE];
    VX_TRY(read_name(call, vx_js_arg(call, 0), name));
    const vx_scripted_mod *entry = call->scripts ? vx_scripts_find(call->scripts, name) : NULL;
    return vx_js_return(
        call, JS_NewBool(call->js, is_installed(call, name) && (!entry || entry->script)));
}

VX_JS_FUNCTION(caller) {
    const char *name = vx_provided_caller(call->script);
    return name ? vx_js_return(call, JS_NewString(call->js, name)) : VX_OK;
}

/* ---- Calls ---- */

static vx_err call_now(vx_js_call *call, const char *mod, const vx_mod_call *request) {
    const vx_scripted_mod *entry = vx_scripts_find(call->scripts, mod);
    if (!entry || !entry->script)
        return vx_fail(VX_ERR_NOT_FOUND, "the mod %s %s", mod,
                       entry ? "is switched off" : "has no script, or has not started yet");
    VX_TRY(vx_check_call_depth(call->scripts));
    const unsigned dropping_calls = call->scripts->dropping_calls;
    const vx_script_loan loan = vx_script_borrow(entry->script, call->script, true);
    vx_answer *answer = vx_provided_call(entry->script, request);
    vx_script_repay(&loan);
    /* The provider is excused, so a caller that catches the error could go on for ever. */
    if (call->scripts->dropping_calls != dropping_calls && entry->script != call->script)
        vx_failures_blame_caller(call->script, mod, request->function);
    return vx_js_return_answer(call, answer, JS_UNDEFINED);
}

/* `self` is MOD.FUNCTION. */
VX_JS_FUNCTION(call_function) {
    char mod[VX_NAMESPACE_SIZE + VX_FUNCTION_NAME_SIZE];
    VX_TRY(vx_js_string(call, call->self, "the function's name", mod, sizeof mod));
    char *function = strchr(mod, '.');
    *function++ = '\0';
    if (strlen(function) >= VX_FUNCTION_NAME_SIZE)
        return vx_fail(VX_ERR_LIMIT, "a function's name is over %d bytes",
                       VX_FUNCTION_NAME_SIZE - 1);
    if (!is_installed(call, mod))
        return vx_fail(VX_ERR_NOT_FOUND, "there is no mod %s; ask mods.has() first", mod);
    if (call->script->state == VX_SCRIPT_LOADING)
        return vx_context(vx_registration_add(call, mod, function), "%s.%s()", mod, function);
    VX_TRY(vx_js_running(call));
    vx_writer arguments = {0};
    vx_err err = vx_context(vx_parcel_pack(call, call->arguments, call->count, &arguments),
                            "%s.%s()", mod, function);
    if (!err)
        err = call_now(call, mod,
                       &(vx_mod_call){call->script->mod, function, vx_writer_bytes(&arguments)});
    vx_writer_free(&arguments);
    return err;
}

static JSValue call_member(JSContext *js, JSValueConst self, int count, JSValueConst *arguments,
                           int magic, JSValue *data) {
    (void)self;
    return call_function(js, data[0], count, arguments, magic);
}

static JSValue to_string(JSContext *js, JSValueConst self, int count, JSValueConst *arguments,
                         int magic, JSValue *data) {
    (void)self, (void)count, (void)arguments, (void)magic;
    return JS_DupValue(js, data[0]);
}

/* Every name is a function, apart from symbols and those that JavaScript itself would call. It can
 * be abandoned at any point, so it uses only the heap. */
static JSValue get_member(JSContext *js, JSValueConst link, JSAtom atom, JSValueConst receiver) {
    (void)receiver;
    JSValue key = JS_AtomToValue(js, atom), member = JS_UNDEFINED;
    const char *name = JS_IsString(key) ? JS_ToCString(js, key) : NULL;
    const char *mod = JS_GetOpaque(link, link_class);
    if (name && strcmp(name, "toString") == 0) {
        JSValue text = JS_NewString(js, mod);
        member = JS_NewCFunctionData(js, to_string, 0, 0, 1, &text);
        JS_FreeValue(js, text);
    } else if (name && !vx_is_reserved_function(name)) {
        char *joined = js_malloc(js, strlen(mod) + strlen(name) + 2);
        stpcpy(stpcpy(stpcpy(joined, mod), "."), name);
        JSValue path = JS_NewString(js, joined);
        member = JS_NewCFunctionData(js, call_member, 0, 0, 1, &path);
        JS_FreeValue(js, path);
        js_free(js, joined);
    }
    JS_FreeCString(js, name);
    JS_FreeValue(js, key);
    return member;
}

VX_JS_FUNCTION(use) {
    char name[VX_ID_SIZE];
    VX_TRY(read_name(call, vx_js_arg(call, 0), name));
    VX_TRY(vx_js_return(call, JS_NewObjectProtoClass(call->js, JS_NULL, link_class)));
    char *copy = js_strdup(call->js, name);
    JS_SetOpaque(call->result, copy);
    return copy ? VX_OK : vx_js_thrown();
}

static void finalize(JSRuntime *runtime, JSValue link) {
    js_free_rt(runtime, JS_GetOpaque(link, link_class));
}

static void install(vx_script *script) {
    static const vx_js_member members[] = {
        {"has", .function = has}, {"use", .function = use}, {"caller", .function = caller}};
    static JSClassExoticMethods exotic = {.get_property = get_member};
    JS_NewClass(script->runtime, JS_NewClassID(&link_class),
                &(JSClassDef){"Mod", .finalizer = finalize, .exotic = &exotic});
    vx_js_define_exported(script, "mods", members, VX_COUNT(members));
}

const vx_script_part vx_mods_part = {.install = install};
