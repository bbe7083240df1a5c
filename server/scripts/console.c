/* `console`. */
#include "core/allowance.h"
#include "core/log.h"
#include "core/text.h"
#include "server/scripts/actors/as_json.h"
#include "server/scripts/runtime/part.h"
#include "world/blocks/position.h"

enum { MAX_LINE = 1000, LINES_PER_SECOND = 20, LINE_BURST = 200, WARNING_INTERVAL_US = 60000000 };

typedef struct console {
    vx_allowance lines, warnings;
    uint64_t now_ms;
} console;

VX_JS_FUNCTION(write_line) {
    console *state = call->script->parts[VX_PART_CONSOLE];
    if (!vx_allowance_take(&state->lines, state->now_ms, 1000000 / LINES_PER_SECOND, LINE_BURST)) {
        if (vx_allowance_take(&state->warnings, state->now_ms, WARNING_INTERVAL_US, 1))
            vx_log_warning("mod %s: it logs over %d lines a second; the rest are dropped",
                           call->script->mod, LINES_PER_SECOND);
        return VX_OK;
    }
    char line[MAX_LINE + 1] = "";
    for (int i = 0; i < call->count; i++) {
        JSValue shown = vx_js_show(call->js, call->arguments[i]);
        VX_TRY(vx_js_keep(call, shown));
        const char *text = JS_ToCString(call->js, shown);
        if (!text)
            return vx_js_thrown();
        size_t length = strlen(line);
        if (i > 0 && length < MAX_LINE)
            line[length++] = ' ';
        vx_text_copy(line + length, sizeof line - length, text);
        JS_FreeCString(call->js, text);
    }
    vx_log((vx_log_level)call->magic, "mod %s: %s", call->script->mod, line);
    return VX_OK;
}

static void install(vx_script *script) {
    static const vx_js_member members[] = {
        {"log", .function = write_line, .magic = VX_LOG_INFO},
        {"info", .function = write_line, .magic = VX_LOG_INFO},
        {"warn", .function = write_line, .magic = VX_LOG_WARNING},
        {"error", .function = write_line, .magic = VX_LOG_ERROR},
        {"debug", .function = write_line, .magic = VX_LOG_DEBUG},
    };
    JSContext *js = script->js;
    JSValue global = JS_GetGlobalObject(js), object = JS_NewObject(js);
    vx_js_define(js, object, members, VX_COUNT(members));
    vx_js_put(js, global, "console", object);
    JS_FreeValue(js, global);
}

static void step(vx_script *script) {
    ((console *)script->parts[VX_PART_CONSOLE])->now_ms += VX_STEP_MS;
}

const vx_script_part vx_console_part = {
    .state_size = sizeof(console), .install = install, .step = step};
