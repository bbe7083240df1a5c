#include "server/scripts/runtime/failures.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/log.h"
#include "core/text.h"
#include "server/scripts/runtime/roster.h"

enum {
    STRIKE_STEPS = 60000 / VX_STEP_MS, /* one failure is forgiven each minute */
    STRIKES_FOR_A_LIMIT = 4,           /* an overrun harms everyone, so it counts for more */
    MAX_STACK_LINES = 12,
    MAX_LOGGED = 16, /* of one call */
    /* Of the calls that count for nothing against the mod. */
    EXCUSED_BURST = 30,
    EXCUSED_STEPS = 10000 / VX_STEP_MS,
    CAUSE_SIZE = 300,
};

/* ---- Text ---- */

/* Takes over `value`. Empty if it has no text. */
static void copy_text(JSContext *js, JSValue value, char *out, size_t capacity) {
    const char *text = JS_IsException(value) ? NULL : JS_ToCString(js, value);
    vx_text_copy(out, capacity, text ? text : "");
    JS_FreeCString(js, text);
    JS_FreeValue(js, value);
    if (!text)
        JS_FreeValue(js, JS_GetException(js));
}

/* Makes the stack one line. */
static void fold_stack(char *stack) {
    char *out = stack;
    const char *line = stack;
    for (int count = 0; count < MAX_STACK_LINES && *(line += strspn(line, " \n")); count++) {
        size_t length = strcspn(line, "\n");
        if (out != stack)
            *out++ = ' ';
        memmove(out, line, length);
        out += length;
        line += length;
    }
    *out = '\0';
}

static void read_stack(JSContext *js, JSValueConst error, char stack[VX_STACK_TEXT_SIZE]) {
    copy_text(js, JS_GetPropertyStr(js, error, "stack"), stack, VX_STACK_TEXT_SIZE);
    fold_stack(stack);
}

/* ---- Logging and counting ---- */

static uint64_t allowed_strikes(const vx_script *script) {
    return (uint64_t)(*script->limits.max_failures - 1) * STRIKE_STEPS;
}

/* A full disk makes every write throw. That is not the mod's fault, and it passes. */
static bool is_excused(const vx_script *script, const vx_call_report *report) {
    return script->by_player || script->serving ||
           (!report->stopped && script->scripts &&
            script->scripts->worlds->common.saving.status.full);
}

static bool has_room_in_log(const vx_failures *failures) {
    return failures->excused <= (uint64_t)(EXCUSED_BURST - 1) * EXCUSED_STEPS;
}

/* The caller of a load gets the first message, and decides what to do with it. */
static bool is_logged(const vx_script *script, const vx_call_report *report) {
    return script->state == VX_SCRIPT_RUNNING &&
           (!is_excused(script, report) || script->sandbox.halted ||
            has_room_in_log(&script->faults));
}

static void note(vx_script *script, vx_call_report *report, const char *cause, const char *stack) {
    if (script->state == VX_SCRIPT_FAILED)
        return;
    vx_error_set("mod %s: in %s: %s%s%s", script->mod, report->what, cause, *stack ? " " : "",
                 stack);
    if (report->count++ == 0 || (report->stopped && script->state == VX_SCRIPT_RUNNING))
        vx_text_copy(script->last_failure, sizeof script->last_failure, vx_error_message());
    if (is_logged(script, report))
        vx_log_error("%s", vx_error_message());
}

void vx_report_stop(vx_script *script, vx_call_report *report) {
    const vx_halt why = script->sandbox.halted ? script->sandbox.halted : script->stop;
    /* The mod that called a provided function is told, and is over its own budget too. */
    if (report->stopped || (script->serving && why == VX_HALT_TIME && !script->sandbox.halted))
        return;
    report->stopped = true;
    char cause[CAUSE_SIZE] = "it made the JavaScript engine fail";
    if (why == VX_HALT_MEMORY)
        snprintf(cause, sizeof cause, "it is out of memory (scripts.memory_mib is %zu)",
                 script->sandbox.cap >> 20);
    else if (why == VX_HALT_TIME)
        snprintf(cause, sizeof cause, "it is over its time budget of %d ms",
                 (int)script->budget_ms);
    fold_stack(script->sandbox.halted_at);
    note(script, report, cause,
         script->sandbox.halted_at[0] ? script->sandbox.halted_at : script->faults.stopped_at);
}

void vx_report_finish(vx_script *script, const vx_call_report *report) {
    if (script->state == VX_SCRIPT_FAILED)
        return;
    script->failures++;
    if (script->state == VX_SCRIPT_LOADING) {
        script->state = VX_SCRIPT_FAILED;
        return;
    }
    vx_failures *own = &script->faults;
    if (!is_excused(script, report))
        own->strikes += STRIKE_STEPS * (uint64_t)(report->stopped ? STRIKES_FOR_A_LIMIT : 1);
    else if (has_room_in_log(own))
        own->excused += EXCUSED_STEPS;
    else
        own->unlogged += !script->sandbox.halted;
    const bool too_many = !is_excused(script, report) && own->strikes > allowed_strikes(script);
    script->wants_restart = script->sandbox.halted && !too_many;
    if (script->sandbox.halted || too_many)
        script->state = VX_SCRIPT_FAILED;
}

void vx_failures_blame_caller(vx_script *script, const char *provider, const char *function) {
    if (script->by_player || script->serving)
        return;
    snprintf(script->last_failure, sizeof script->last_failure,
             "mod %s: its call of %s.%s() has made a mod restart", script->mod, provider, function);
    vx_log_error("%s", script->last_failure);
    script->failures++;
    script->faults.strikes += (uint64_t)STRIKE_STEPS * STRIKES_FOR_A_LIMIT;
    if (script->faults.strikes > allowed_strikes(script)) {
        script->state = VX_SCRIPT_FAILED;
        script->wants_restart = false;
    }
}

void vx_failures_step(vx_script *script) {
    vx_failures *failures = &script->faults;
    failures->strikes -= failures->strikes > 0;
    failures->excused -= failures->excused > 0;
    if (!failures->unlogged || !has_room_in_log(failures))
        return;
    vx_log_error("mod %s: %" PRIu64 " more callbacks have failed; the latest: %s", script->mod,
                 failures->unlogged, script->last_failure);
    failures->unlogged = 0;
    failures->excused += EXCUSED_STEPS;
}

/* ---- Exceptions ---- */

/* `thrown` can be any value at all. */
static void report_value(vx_script *script, vx_call_report *report, JSValueConst thrown) {
    JSContext *js = script->js;
    char cause[CAUSE_SIZE], stack[VX_STACK_TEXT_SIZE] = "(no stack: throw an Error to get one)";
    if (JS_IsError(js, thrown))
        read_stack(js, thrown, stack);
    copy_text(js, JS_DupValue(js, thrown), cause, sizeof cause);
    if (script->sandbox.halted)
        return;
    if ((!script->stop && !report->stopped) || strcmp(cause, "InternalError: interrupted") != 0) {
        note(script, report, *cause ? cause : "an error without readable text", stack);
        return;
    }
    vx_text_copy(script->faults.stopped_at, VX_STACK_TEXT_SIZE, stack);
    vx_report_stop(script, report);
}

void vx_report_exception(vx_script *script, vx_call_report *report) {
    JSValue thrown = JS_GetException(script->js);
    report_value(script, report, thrown);
    JS_FreeValue(script->js, thrown);
}

/* ---- Rejected promises ---- */

static vx_key key_of(JSValueConst promise) {
    return vx_key_number((uintptr_t)JS_VALUE_GET_PTR(promise));
}

static void forget(vx_script *script, size_t place) {
    vx_failures *own = &script->faults;
    const vx_rejection old = own->rejections.items[place];
    own->rejections.items[place] = (vx_rejection){JS_UNDEFINED, JS_UNDEFINED};
    vx_map_remove(&own->by_promise, key_of(old.promise));
    if (!own->by_promise.count)
        own->rejections.count = 0;
    JS_FreeValue(script->js, old.promise);
    JS_FreeValue(script->js, old.reason);
}

/* A rejection is a failure only if it still has no handler when the call ends. */
static void on_rejection(JSContext *js, JSValueConst promise, JSValueConst reason, JS_BOOL handled,
                         void *user) {
    vx_script *script = user;
    vx_failures *own = &script->faults;
    sigjmp_buf *paused = vx_sandbox_pause(&script->sandbox);
    const uintptr_t known = (uintptr_t)vx_map_get(&own->by_promise, key_of(promise));
    if (handled && known) {
        forget(script, known - 1);
    } else if (!handled && !known) {
        vx_array_push(&own->rejections,
                      (vx_rejection){JS_DupValue(js, promise), JS_DupValue(js, reason)});
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        vx_map_put(&own->by_promise, key_of(promise), (void *)(uintptr_t)own->rejections.count);
        /* An async function turns an interruption into this, and its caller may never end. */
        if (script->stop && !own->stopped_at[0] && JS_IsError(js, reason))
            read_stack(js, reason, own->stopped_at);
    }
    vx_sandbox_resume(&script->sandbox, paused);
}

void vx_failures_watch(vx_script *script) {
    JS_SetHostPromiseRejectionTracker(script->runtime, on_rejection, script);
}

void vx_report_rejections(vx_script *script, vx_call_report *report) {
    vx_failures *own = &script->faults;
    size_t unlogged = 0;
    for (size_t i = 0; i < own->rejections.count && !script->sandbox.halted; i++) {
        if (JS_IsUndefined(own->rejections.items[i].promise))
            continue;
        JSValue reason = JS_DupValue(script->js, own->rejections.items[i].reason);
        const bool last = own->by_promise.count == 1;
        forget(script, i);
        if (report->count < MAX_LOGGED)
            report_value(script, report, reason);
        else
            unlogged++;
        JS_FreeValue(script->js, reason);
        if (last) /* any that are there now have come since, and start from the first place */
            break;
    }
    if (unlogged && is_logged(script, report))
        vx_log_error("mod %s: in %s: %zu more promises were rejected with no handler", script->mod,
                     report->what, unlogged);
}

void vx_failures_free(vx_failures *failures) {
    vx_array_free(&failures->rejections);
    vx_map_free(&failures->by_promise);
}
