#include "server/scripts/cluster/requests.h"

#include "core/text.h"
#include "server/scripts/stored_value.h"

vx_err vx_js_cluster_name(vx_js_call *call, JSValueConst value, const char *what, char *name,
                          size_t capacity) {
    VX_TRY(vx_js_string(call, value, what, name, capacity));
    return *name && vx_text_is_printable(name)
               ? VX_OK
               : vx_fail(VX_ERR_INVALID, "%s may not be empty or hold control characters", what);
}

vx_err vx_js_cluster_value(vx_js_call *call, JSValueConst value, const char *what, size_t max_size,
                           char **text) {
    if (JS_IsUndefined(value))
        return vx_fail(VX_ERR_INVALID, "the value for \"%s\" is undefined", what);
    char *encoded;
    VX_TRY(vx_js_encode_stored(call, value, what, &encoded));
    const size_t size = strlen(encoded);
    if (size <= max_size)
        *text = vx_copy_string(encoded);
    js_free(call->js, encoded);
    return size <= max_size
               ? VX_OK
               : vx_fail(VX_ERR_LIMIT, "the value for \"%s\" has %zu bytes; the limit is %zu", what,
                         size, max_size);
}

JSValue vx_js_reject_if_thrown(vx_script *script, JSValue outcome) {
    if (!JS_IsException(outcome) || vx_script_overdue(script))
        return outcome;
    JSContext *js = script->js;
    JSValue settlers[2], error = JS_GetException(js);
    JSValue promise = JS_NewPromiseCapability(js, settlers);
    if (!JS_IsException(promise)) {
        JS_FreeValue(js, JS_Call(js, settlers[1], JS_UNDEFINED, 1, &error));
        JS_FreeValue(js, settlers[0]);
        JS_FreeValue(js, settlers[1]);
    }
    JS_FreeValue(js, error);
    return promise;
}
