#include "server/scripts/repeatable.h"

#include "server/scripts/bind.h"
#include "server/scripts/loading.h"
#include "server/scripts/part.h"

static _Thread_local int64_t date_ms;

void vx_script_set_date(int64_t unix_ms) {
    date_ms = unix_ms;
}

int vx_script_time_of_day(struct timeval *now, void *zone) {
    (void)zone;
    *now = (struct timeval){.tv_sec = date_ms / 1000, .tv_usec = date_ms % 1000 * 1000};
    return 0;
}

struct tm *vx_script_local_time(const time_t *time, struct tm *local) {
    (void)time;
    *local = (struct tm){0};
    return local;
}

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
