/* A script's values as JSON. These may run the mod's code. */
#pragma once

#include "server/scripts/runtime/bind.h"

/* For a property: fails for what would come back as something else, such as NaN, a Map or an actor.
 * `*json` is a string that lasts until the call ends. */
vx_err vx_js_to_json(vx_js_call *call, JSValueConst value, const char *what, JSValueConst *json);

/* JSON.stringify(), followed by three helpers for its replacer. */
JSValue vx_js_stringify(JSContext *js, JSValueConst value, JSCFunctionMagic *replace);
/* The Date that has just been turned into the replacer's value, or undefined. */
vx_err vx_js_replaced_date(vx_js_call *call, JSValueConst *date);
enum { VX_JS_ARRAY_BUFFER = JS_TYPED_ARRAY_FLOAT64 + 1 };
/* A JSTypedArrayEnum, VX_JS_ARRAY_BUFFER, or -1. */
int vx_js_binary_kind(JSContext *js, JSValueConst value);
/* Fails for what neither a property nor storage can keep. It does not look inside. */
vx_err vx_js_check_storable(vx_js_call *call, JSValueConst value);

/* For people: a new string, or an exception. */
JSValue vx_js_show(JSContext *js, JSValueConst value);
