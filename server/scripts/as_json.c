#include "server/scripts/as_json.h"

#include <inttypes.h>

#include "core/text.h"
#include "server/scripts/actors/objects.h"

/* Whether JSON would see nothing of what it holds, as with a Map or a Set. */
static bool is_opaque(JSContext *js, JSValueConst value) {
    if (!JS_IsObject(value) || JS_IsArray(js, value) || JS_IsFunction(js, value))
        return false;
    JSValue sample = JS_NewObject(js);
    const bool plain = JS_GetClassID(value) == JS_GetClassID(sample);
    JS_FreeValue(js, sample);
    JSPropertyEnum *names;
    uint32_t count;
    if (plain ||
        JS_GetOwnPropertyNames(js, &names, &count, value, JS_GPN_STRING_MASK | JS_GPN_ENUM_ONLY))
        return false;
    for (uint32_t i = 0; i < count; i++)
        JS_FreeAtom(js, names[i].atom);
    js_free(js, names);
    return count == 0;
}

static JSValue stringify(JSContext *js, JSValueConst value, JSCFunctionMagic *replace) {
    JSValue replacer = JS_NewCFunctionMagic(js, replace, "toJSON", 2, JS_CFUNC_generic_magic, 0);
    if (JS_IsException(replacer))
        return replacer;
    JSValue json = JS_JSONStringify(js, value, replacer, JS_UNDEFINED);
    JS_FreeValue(js, replacer);
    return json;
}

VX_JS_FUNCTION(refuse_loss) {
    JSValueConst value = vx_js_arg(call, 1);
    if (JS_IsNumber(value))
        VX_TRY(vx_js_number(call, value, "a stored number", -INFINITY, INFINITY, &(double){0}));
    if (vx_js_is_actor(value))
        return vx_fail(VX_ERR_INVALID, "JSON cannot hold an actor; keep its id, or a player's key");
    if (is_opaque(call->js, value))
        return vx_fail(VX_ERR_INVALID, "JSON cannot hold a Map, a Set or the like; keep [...it]");
    return vx_js_return(call, JS_DupValue(call->js, value));
}

vx_err vx_js_to_json(vx_js_call *call, JSValueConst value, const char *what, JSValueConst *json) {
    *json = stringify(call->js, value, refuse_loss);
    VX_TRY(vx_js_keep(call, *json));
    return JS_IsString(*json)
               ? VX_OK
               : vx_fail(VX_ERR_INVALID, "the value of \"%s\" cannot be written as JSON", what);
}

static JSValue describe_actor(JSContext *js, JSValueConst value) {
    const vx_actor_ref ref = vx_js_handle_of(value)->owner;
    const vx_actor *actor = vx_actor_deref(ref);
    const char *name = actor ? actor->name : "";
    char *text = vx_format("<%s %" PRIu64 "%s%s>", actor ? actor->type->id.text : "gone", ref.id,
                           *name ? " " : "", name);
    JSValue description = JS_NewString(js, text);
    free(text);
    return description;
}

VX_JS_FUNCTION(reveal) {
    JSContext *js = call->js;
    JSValueConst value = vx_js_arg(call, 1), size, array, from;
    if (vx_js_is_actor(value))
        return vx_js_return(call, describe_actor(js, value));
    if (!is_opaque(js, value))
        return vx_js_return(call, JS_DupValue(js, value));
    VX_TRY(vx_js_option(call, value, "size", &size));
    if (!JS_IsNumber(size)) /* neither a Map nor a Set */
        return vx_js_return(call, JS_ToString(js, value));
    JSValue global = JS_GetGlobalObject(js);
    VX_TRY(vx_js_keep(call, global));
    VX_TRY(vx_js_option(call, global, "Array", &array));
    VX_TRY(vx_js_option(call, array, "from", &from));
    return vx_js_return(call, JS_Call(js, from, array, 1, &value));
}

JSValue vx_js_show(JSContext *js, JSValueConst value) {
    if (vx_js_is_actor(value))
        return describe_actor(js, value);
    if (JS_IsObject(value) && !JS_IsError(js, value)) {
        JSValue json = stringify(js, value, reveal);
        if (JS_IsString(json))
            return json;
        JS_FreeValue(js, JS_GetException(js));
    }
    return JS_ToString(js, value);
}
