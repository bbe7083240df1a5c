/* A script's values as JSON. Both may run the mod's code. */
#pragma once

#include "server/scripts/bind.h"

/* For keeping: fails for what would come back as something else, such as NaN, a Map or an actor.
 * `*json` is a string that lasts until the call ends. */
vx_err vx_js_to_json(vx_js_call *call, JSValueConst value, const char *what, JSValueConst *json);
/* For people: a new string, or an exception. */
JSValue vx_js_show(JSContext *js, JSValueConst value);
