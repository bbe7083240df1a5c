#include "server/scripts/stored_value.h"

#include <sodium.h>

#include "server/game/mod_data.h"
#include "server/scripts/actors/as_json.h"

enum { MARK = '~', BASE64 = sodium_base64_VARIANT_ORIGINAL };

/* By JSTypedArrayEnum, and then the buffer itself. */
static const char *const binary_tags[] = {
    "~Uint8ClampedArray:", "~Int8Array:",    "~Uint8Array:",   "~Int16Array:",
    "~Uint16Array:",       "~Int32Array:",   "~Uint32Array:",  "~BigInt64Array:",
    "~BigUint64Array:",    "~Float32Array:", "~Float64Array:", "~ArrayBuffer:"};
_Static_assert(VX_COUNT(binary_tags) == VX_JS_ARRAY_BUFFER + 1, "one for each kind");

/* ---- Encoding ---- */

/* `tag`, and then `value` as a string. */
static vx_err return_tagged(vx_js_call *call, const char *tag, JSValueConst value) {
    size_t size;
    const char *text = JS_ToCStringLen(call->js, &size, value);
    char *joined = text ? js_malloc(call->js, strlen(tag) + size + 1) : NULL;
    if (joined)
        memcpy(stpcpy(joined, tag), text, size);
    JSValue result = joined ? JS_NewStringLen(call->js, joined, strlen(tag) + size) : JS_EXCEPTION;
    js_free(call->js, joined);
    JS_FreeCString(call->js, text);
    return vx_js_return(call, result);
}

static vx_err return_binary(vx_js_call *call, JSValueConst value, int kind) {
    size_t offset = 0, size = 0, whole;
    JSValueConst buffer = value;
    if (kind != VX_JS_ARRAY_BUFFER) {
        buffer = JS_GetTypedArrayBuffer(call->js, value, &offset, &size, NULL);
        VX_TRY(vx_js_keep(call, buffer));
    }
    const uint8_t *bytes = JS_GetArrayBuffer(call->js, &whole, buffer);
    if (!bytes)
        return vx_js_thrown();
    size = kind == VX_JS_ARRAY_BUFFER ? whole : size;
    const size_t capacity = sodium_base64_encoded_len(size, BASE64);
    if (capacity > VX_MAX_DATA_VALUE)
        return vx_fail(VX_ERR_LIMIT, "%zu bytes of binary data are over %d bytes as text", size,
                       VX_MAX_DATA_VALUE);
    char *text = js_malloc(call->js, strlen(binary_tags[kind]) + capacity);
    if (!text)
        return vx_js_thrown();
    sodium_bin2base64(stpcpy(text, binary_tags[kind]), capacity, bytes + offset, size, BASE64);
    JSValue result = JS_NewString(call->js, text);
    js_free(call->js, text);
    return vx_js_return(call, result);
}

static bool is_negative_zero(JSValueConst value) {
    return JS_VALUE_GET_NORM_TAG(value) == JS_TAG_FLOAT64 && JS_VALUE_GET_FLOAT64(value) == 0 &&
           signbit(JS_VALUE_GET_FLOAT64(value));
}

static bool starts_with_mark(JSContext *js, JSValueConst string) {
    const char *text = JS_ToCString(js, string);
    const bool marked = !text || text[0] == MARK; /* a failure is then met again, and thrown */
    JS_FreeCString(js, text);
    return marked;
}

VX_JS_FUNCTION(replace) {
    JSContext *js = call->js;
    JSValueConst value = vx_js_arg(call, 1), date;
    VX_TRY(vx_js_replaced_date(call, &date));
    if (!JS_IsUndefined(date)) {
        double time;
        return JS_ToFloat64(js, &time, date)
                   ? vx_js_thrown()
                   : return_tagged(call, "~Date:", JS_NewFloat64(js, time));
    }
    if (JS_IsUndefined(value))
        return vx_js_return(call, JS_NewString(js, "~undefined"));
    if (is_negative_zero(value))
        return vx_js_return(call, JS_NewString(js, "~-0"));
    if (JS_IsBigInt(js, value))
        return return_tagged(call, "~BigInt:", value);
    if (JS_IsString(value) && starts_with_mark(js, value))
        return return_tagged(call, "~", value);
    const int kind = vx_js_binary_kind(js, value);
    if (kind >= 0)
        return return_binary(call, value, kind);
    VX_TRY(vx_js_check_storable(call, value));
    return vx_js_return(call, JS_DupValue(js, value));
}

vx_err vx_js_encode_stored(vx_js_call *call, JSValueConst value, const char *what, char **text) {
    if (JS_IsUndefined(value))
        return vx_fail(VX_ERR_INVALID, "undefined cannot be written as JSON; delete \"%s\"", what);
    JSValue json = vx_js_stringify(call->js, value, replace);
    VX_TRY(vx_js_keep(call, json));
    const char *plain = JS_ToCString(call->js, json);
    *text = plain ? js_malloc(call->js, strlen(plain) + 2) : NULL;
    if (*text)
        stpcpy(stpcpy(*text, strstr(plain, "\"~") ? "~" : ""), plain);
    JS_FreeCString(call->js, plain);
    return *text ? VX_OK : vx_js_thrown();
}

/* ---- Decoding ---- */

static const char *after(const char *text, const char *tag) {
    return strncmp(text, tag, strlen(tag)) == 0 ? text + strlen(tag) : NULL;
}

static JSValue decode_binary(JSContext *js, const char *base64, int kind) {
    size_t size = strlen(base64);
    uint8_t *bytes = js_malloc(js, size + 1);
    if (!bytes)
        return JS_EXCEPTION;
    JSValue buffer = sodium_base642bin(bytes, size, base64, size, NULL, &size, NULL, BASE64)
                         ? JS_ThrowTypeError(js, "the stored binary data is damaged")
                         : JS_NewArrayBufferCopy(js, bytes, size);
    js_free(js, bytes);
    if (JS_IsException(buffer) || kind == VX_JS_ARRAY_BUFFER)
        return buffer;
    JSValue array = JS_NewTypedArray(js, 3, (JSValue[]){buffer, JS_UNDEFINED, JS_UNDEFINED},
                                     (JSTypedArrayEnum)kind);
    JS_FreeValue(js, buffer);
    return array;
}

static JSValue decode_big_integer(JSContext *js, const char *digits) {
    JSValue global = JS_GetGlobalObject(js), convert = JS_GetPropertyStr(js, global, "BigInt");
    JSValue text = JS_NewString(js, digits);
    JSValue result = JS_IsException(convert) || JS_IsException(text)
                         ? JS_EXCEPTION
                         : JS_Call(js, convert, JS_UNDEFINED, 1, &text);
    JS_FreeValue(js, text);
    JS_FreeValue(js, convert);
    JS_FreeValue(js, global);
    return result;
}

static JSValue decode_tagged(JSContext *js, const char *text, size_t size) {
    const char *rest;
    if (text[1] == MARK)
        return JS_NewStringLen(js, text + 1, size - 1);
    if (strcmp(text, "~undefined") == 0)
        return JS_UNDEFINED;
    if (strcmp(text, "~-0") == 0)
        return JS_NewFloat64(js, -0.0);
    if ((rest = after(text, "~Date:")))
        return JS_NewDate(js, strtod(rest, NULL));
    if ((rest = after(text, "~BigInt:")))
        return decode_big_integer(js, rest);
    for (int kind = 0; kind <= VX_JS_ARRAY_BUFFER; kind++)
        if ((rest = after(text, binary_tags[kind])))
            return decode_binary(js, rest, kind);
    return JS_ThrowTypeError(js, "the value was stored by a newer version");
}

static JSValue revive(JSContext *js, JSValue value);

// NOLINTNEXTLINE(misc-no-recursion): no deeper than the parser went
static bool revive_members(JSContext *js, JSValueConst object) {
    JSPropertyEnum *names;
    uint32_t count;
    if (JS_GetOwnPropertyNames(js, &names, &count, object, JS_GPN_STRING_MASK | JS_GPN_ENUM_ONLY))
        return false;
    bool done = true;
    for (uint32_t i = 0; i < count; i++) {
        JSValue member =
            done ? revive(js, JS_GetProperty(js, object, names[i].atom)) : JS_EXCEPTION;
        done = !JS_IsException(member) &&
               JS_DefinePropertyValue(js, object, names[i].atom, member, JS_PROP_C_W_E) >= 0;
        JS_FreeAtom(js, names[i].atom);
    }
    js_free(js, names);
    return done;
}

/* Takes over `value`. */
static JSValue revive(JSContext *js, JSValue value) { // NOLINT(misc-no-recursion)
    if (JS_IsObject(value) ? revive_members(js, value)
                           : !JS_IsString(value) || !starts_with_mark(js, value))
        return value;
    size_t size = 0;
    const char *text = JS_IsString(value) ? JS_ToCStringLen(js, &size, value) : NULL;
    JSValue result = text ? decode_tagged(js, text, size) : JS_EXCEPTION;
    JS_FreeCString(js, text);
    JS_FreeValue(js, value);
    return result;
}

JSValue vx_js_decode_stored(JSContext *js, const char *text, const char *what) {
    const bool tagged = text[0] == MARK;
    JSValue value = JS_ParseJSON(js, text + tagged, strlen(text + tagged), what);
    return tagged ? revive(js, value) : value;
}

JSValue vx_js_new_block_value(JSContext *js, vx_bytes value) {
    if (!value.size)
        return JS_UNDEFINED;
    const vx_bytes stored = vx_datum_stored_text(value);
    char text[VX_MAX_BLOCK_VALUE + 1];
    memcpy(text, stored.data, stored.size);
    text[stored.size] = '\0';
    return vx_js_decode_stored(js, text, "the block's data");
}
