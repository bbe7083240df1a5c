/* `Date` and `Math.random` in forms that replay exactly. */
#include "server/scripts/runtime/bind.h"
#include "server/scripts/runtime/date.h"
#include "server/scripts/runtime/part.h"

VX_JS_FUNCTION(random_number) {
    uint64_t bits = vx_random_next(call->script->parts[VX_PART_RANDOM]);
    return vx_js_return(call, JS_NewFloat64(call->js, (double)(bits >> 11) * 0x1p-53));
}

static void install(vx_script *script) {
    /* A sequence of its own, so that one mod's draws change nothing for another. */
    vx_random *random = script->parts[VX_PART_RANDOM];
    random->state = vx_key_string(script->mod).low ^ script->origin->seed;
    JSValue global = JS_GetGlobalObject(script->js);
    JSValue math = JS_GetPropertyStr(script->js, global, "Math");
    vx_js_define(script->js, math, &(vx_js_member){"random", .function = random_number}, 1);
    JS_FreeValue(script->js, math);
    JS_FreeValue(script->js, global);
}

const vx_script_part vx_random_part = {.state_size = sizeof(vx_random), .install = install};
