#include "server/scripts/actors/as_json.h"

#include <inttypes.h>

#include "server/scripts/actors/objects.h"

/* Takes over `sample`. QuickJS does not name its own classes. */
static JSClassID class_of(JSContext *js, JSValue sample) {
    const JSClassID id = JS_GetClassID(sample);
    JS_FreeValue(js, sample);
    return id;
}

/* Whether JSON would see nothing of what it holds, as with a Map or a Set. */
static bool is_opaque(JSContext *js, JSValueConst value) {
    if (!JS_IsObject(value) || JS_IsArray(js, value) || JS_IsFunction(js, value))
        return false;
    const bool plain = JS_GetClassID(value) == class_of(js, JS_NewObject(js));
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

JSValue vx_js_stringify(JSContext *js, JSValueConst value, JSCFunctionMagic *replace) {
    JSValue replacer = JS_NewCFunctionMagic(js, replace, "toJSON", 2, JS_CFUNC_generic_magic, 0);
    if (JS_IsException(replacer))
        return replacer;
    JSValue json = JS_JSONStringify(js, value, replacer, JS_UNDEFINED);
    JS_FreeValue(js, replacer);
    return json;
}

vx_err vx_js_replaced_date(vx_js_call *call, JSValueConst *date) {
    JSContext *js = call->js;
    *date = JS_UNDEFINED;
    if (!JS_IsString(vx_js_arg(call, 1)) && !JS_IsNull(vx_js_arg(call, 1)))
        return VX_OK;
    const JSAtom key = JS_ValueToAtom(js, vx_js_arg(call, 0));
    JSValue original = key == JS_ATOM_NULL ? JS_EXCEPTION : JS_GetProperty(js, call->self, key);
    JS_FreeAtom(js, key);
    if (JS_IsObject(original) && JS_GetClassID(original) == class_of(js, JS_NewDate(js, 0))) {
        *date = original;
        return vx_js_keep(call, original);
    }
    JS_FreeValue(js, original);
    return JS_IsException(original) ? vx_js_thrown() : VX_OK;
}

int vx_js_binary_kind(JSContext *js, JSValueConst value) {
    const JSClassID id = JS_GetClassID(value);
    if (!JS_IsObject(value) || JS_IsArray(js, value) || id == class_of(js, JS_NewObject(js)))
        return -1;
    if (id == class_of(js, JS_NewArrayBufferCopy(js, (const uint8_t *)"", 0)))
        return VX_JS_ARRAY_BUFFER;
    JSValue empty[] = {JS_NewInt32(js, 0), JS_UNDEFINED, JS_UNDEFINED};
    const JSClassID first = class_of(js, JS_NewTypedArray(js, 3, empty, JS_TYPED_ARRAY_UINT8C));
    return first && id - first <= JS_TYPED_ARRAY_FLOAT64 ? (int)(id - first) : -1;
}

vx_err vx_js_check_storable(vx_js_call *call, JSValueConst value) {
    if (JS_IsNumber(value))
        return vx_js_number(call, value, "a stored number", -INFINITY, INFINITY, &(double){0});
    if (vx_js_is_actor(value))
        return vx_fail(VX_ERR_INVALID, "JSON cannot hold an actor; keep its id, or a player's key");
    if (JS_IsFunction(call->js, value) || JS_IsSymbol(value) || JS_IsError(call->js, value))
        return vx_fail(VX_ERR_INVALID,
                       "a function, a symbol or an Error cannot be written as JSON");
    if (is_opaque(call->js, value))
        return vx_fail(
            VX_ERR_INVALID,
            "JSON cannot hold a Map, a Set or the like, nor a promise; keep [...it], or await it");
    return VX_OK;
}

VX_JS_FUNCTION(refuse_loss) {
    JSValueConst value = vx_js_arg(call, 1), date;
    VX_TRY(vx_js_replaced_date(call, &date));
    if (!JS_IsUndefined(date))
        return vx_fail(VX_ERR_INVALID, "JSON cannot hold a Date; keep its getTime()");
    if (vx_js_binary_kind(call->js, value) >= 0)
        return vx_fail(VX_ERR_INVALID, "JSON cannot hold a typed array or a buffer; keep [...it]");
    if (JS_IsUndefined(value) && JS_IsArray(call->js, call->self))
        return vx_fail(VX_ERR_INVALID, "JSON cannot hold undefined in a list; use null");
    VX_TRY(vx_js_check_storable(call, value));
    return vx_js_return(call, JS_DupValue(call->js, value));
}

vx_err vx_js_to_json(vx_js_call *call, JSValueConst value, const char *what, JSValueConst *json) {
    *json = vx_js_stringify(call->js, value, refuse_loss);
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
        JSValue json = vx_js_stringify(js, value, reveal);
        if (JS_IsString(json))
            return json;
        JS_FreeValue(js, JS_GetException(js));
    }
    return JS_ToString(js, value);
}
