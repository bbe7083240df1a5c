#include "server/scripts/runtime.h"

#include <stdio.h>
#include <time.h>

#include "core/log.h"
#include "core/text.h"
#include "server/scripts/imports.h"
#include "server/scripts/part.h"
#include "server/scripts/repeatable.h"
#include "server/state.h"

enum {
    STACK_BYTES = 512 * 1024,
    /* Granted once the cap is met, so that the error can be built with its stack. */
    MEMORY_GRACE = 256 * 1024,
    STRIKE_STEPS = 60000 / VX_STEP_MS, /* one failure is forgiven each minute */
    STRIKES_FOR_A_LIMIT = 4,           /* an overrun harms everyone, so it counts for more */
    MAX_STACK_LINES = 12,
    BLOCK_STEP = 16,
    /* A replay that has gone astray may never be told to stop a script. */
    REPLAY_PATIENCE_MS = 20000,
};

#define PART_ADDRESS(NAME, name) &vx_##name##_part,
const vx_script_part *const vx_script_parts[VX_SCRIPT_PARTS] = {VX_SCRIPT_PART_TABLE(PART_ADDRESS)};

/* ---- Memory ---- */

static bool fits(vx_script *script, size_t more) {
    size_t cap =
        ((size_t)*script->limits.memory_mib << 20) + (script->out_of_memory ? MEMORY_GRACE : 0);
    /* Outside a call only the host allocates, a little, and it must be able to rely on that. */
    if (!script->depth || (more <= cap && script->memory_used <= cap - more))
        return true;
    script->out_of_memory = true;
    return false;
}

/* Each block begins with its size. The allocator's own idea of that differs from run to run, and
 * would decide when a script is collected or runs out. */
static size_t usable_size(const void *memory) {
    return memory ? ((const size_t *)memory)[-1] : 0;
}

static void *reallocate(JSMallocState *state, void *old, size_t size) {
    vx_script *script = state->opaque;
    const size_t old_size = usable_size(old);
    if (size > old_size && !fits(script, size - old_size))
        return NULL;
    size_t *block = old ? (size_t *)old - 1 : NULL;
    if (size) {
        size = (size + BLOCK_STEP - 1) / BLOCK_STEP * BLOCK_STEP;
        block = vx_realloc(block, 1, sizeof *block + size);
        *block = size;
    } else {
        free(block);
    }
    state->malloc_size += size - old_size; /* it paces the collector */
    script->memory_used += size - old_size;
    return size ? block + 1 : NULL;
}

static void *allocate(JSMallocState *state, size_t size) {
    return reallocate(state, NULL, size);
}

static void release(JSMallocState *state, void *memory) {
    reallocate(state, memory, 0);
}

/* ---- Time ---- */

static uint64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static int64_t budget_ms(const vx_script *script) {
    return *(script->state == VX_SCRIPT_LOADING ? script->limits.load_budget_ms
                                                : script->limits.budget_ms);
}

/* The cheap clock asks, and the thread's own confirms: a busy machine is not the mod's fault. */
static bool has_used(const vx_script *script, uint64_t spent_ns, int64_t ms) {
    const uint64_t ns = (uint64_t)ms * 1000000;
    return spent_ns > ns && read_clock(CLOCK_THREAD_CPUTIME_ID) - script->step_cpu_ns > ns;
}

static bool is_out_of_time(vx_script *script, uint64_t spent_ns) {
    if (script->out_of_time)
        return true;
    vx_tape *tape = script->server ? script->server->def.tape : NULL;
    const bool replays = vx_tape_replays(tape);
    const bool overdue =
        has_used(script, spent_ns, budget_ms(script) + (replays ? REPLAY_PATIENCE_MS : 0));
    script->out_of_time = vx_tape_observe(tape, VX_VALUE_SCRIPT_OVERDUE, overdue) || overdue;
    return script->out_of_time;
}

static bool must_stop(vx_script *script) {
    return script->out_of_memory || script->state == VX_SCRIPT_FAILED ||
           is_out_of_time(script,
                          script->step_ns + read_clock(CLOCK_MONOTONIC) - script->entered_ns);
}

static int on_interrupt(JSRuntime *runtime, void *user) {
    (void)runtime;
    vx_script *script = user;
    return script->depth && must_stop(script);
}

bool vx_script_overdue(vx_script *script) {
    if (!must_stop(script))
        return false;
    JS_ThrowInternalError(script->js, "interrupted");
    JSValue error = JS_GetException(script->js);
    JS_SetUncatchableError(script->js, error, true);
    JS_Throw(script->js, error);
    return true;
}

void vx_script_begin_step(vx_script *script) {
    script->step_ns = 0;
    script->out_of_time = false;
    script->strikes -= script->strikes > 0;
    script->excused -= script->excused > 0;
}

/* ---- Failures ---- */

static void abbreviate(const char *directory, const char *word) {
    const size_t length = strlen(directory);
    const char *message = vx_error_message(), *found = strstr(message, directory);
    if (found && found[length] == '/')
        vx_error_set("%.*s%s%s", (int)(found - message), message, word, found + length);
}

const char *vx_script_error_message(const vx_script *script) {
    if (script->server) {
        const vx_dirs *dirs = script->server->def.dirs;
        abbreviate(dirs->mods, "mods");
        abbreviate(dirs->data, "data");
        abbreviate(dirs->user, "user");
    }
    return vx_error_message();
}

/* Takes over `value`. Empty if it has no text. */
static void copy_text(JSContext *js, JSValue value, char *out, size_t capacity) {
    const char *text = JS_IsException(value) ? NULL : JS_ToCString(js, value);
    vx_text_copy(out, capacity, text ? text : "");
    JS_FreeCString(js, text);
    JS_FreeValue(js, value);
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

/* Takes over `thrown`, which can be any value at all, and fills in `last_failure`. */
static void describe(vx_script *script, JSValue thrown, const char *what) {
    JSContext *js = script->js;
    char cause[300], stack[600] = "";
    const bool is_error = JS_IsError(js, thrown);
    if (is_error)
        copy_text(js, JS_GetPropertyStr(js, thrown, "stack"), stack, sizeof stack);
    fold_stack(stack);
    copy_text(js, thrown, cause, sizeof cause);
    if (script->out_of_memory)
        snprintf(cause, sizeof cause, "it is out of memory (scripts.memory_mib is %d)",
                 (int)*script->limits.memory_mib);
    else if (script->out_of_time)
        snprintf(cause, sizeof cause, "it is over its time budget of %d ms",
                 (int)budget_ms(script));
    if (!is_error)
        vx_text_copy(stack, sizeof stack, "(no stack: throw an Error to get one)");
    vx_error_set("mod %s: in %s: %s%s%s", script->mod, what, cause, stack[0] ? " " : "", stack);
    vx_text_copy(script->last_failure, sizeof script->last_failure, vx_error_message());
}

static void fail(vx_script *script, JSValue thrown, const char *what) {
    if (script->state == VX_SCRIPT_FAILED) {
        JS_FreeValue(script->js, thrown);
        return;
    }
    describe(script, thrown, what);
    script->failures++;
    if (script->state == VX_SCRIPT_LOADING) {
        script->state = VX_SCRIPT_FAILED;
        return;
    }
    uint64_t allowed = (uint64_t)(*script->limits.max_failures - 1) * STRIKE_STEPS;
    /* A full disk makes every write throw. That is not the mod's fault, and it passes. */
    bool disk_full = script->server && script->server->saving.status.full;
    const bool stopped = script->ending == VX_CALL_STOPPED;
    if (script->by_player || (disk_full && !stopped)) {
        if (script->excused <= allowed / 2) {
            vx_log_error("%s", script->last_failure);
            script->excused += STRIKE_STEPS;
        }
        return;
    }
    vx_log_error("%s", script->last_failure);
    script->strikes += STRIKE_STEPS * (stopped ? STRIKES_FOR_A_LIMIT : 1);
    if (script->strikes > allowed)
        script->state = VX_SCRIPT_FAILED;
}

/* A rejection is a failure only if it still has no handler when the call ends. */
static void on_rejection(JSContext *js, JSValueConst promise, JSValueConst reason, JS_BOOL handled,
                         void *user) {
    vx_script *script = user;
    if (handled ? !JS_SameValue(js, promise, script->rejected_promise)
                : !JS_IsUndefined(script->rejected_promise))
        return;
    JS_FreeValue(js, script->rejected_promise);
    JS_FreeValue(js, script->rejection);
    script->rejected_promise = handled ? JS_UNDEFINED : JS_DupValue(js, promise);
    script->rejection = handled ? JS_UNDEFINED : JS_DupValue(js, reason);
}

/* ---- Calls ---- */

bool vx_script_enter(vx_script *script) {
    if (script->state == VX_SCRIPT_FAILED || script->out_of_time)
        return false;
    if (script->depth++ == 0) {
        if (script->step_ns == 0)
            script->step_cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
        script->entered_ns = read_clock(CLOCK_MONOTONIC);
        vx_script_set_date(script->server ? script->server->now.unix_ms : 0);
    }
    return true;
}

/* Promise jobs share the budget of the call that made them. Returns an exception, or undefined. */
static JSValue run_jobs(vx_script *script) {
    JSContext *js = script->js, *job_context;
    while (JS_IsJobPending(script->runtime))
        if (vx_script_overdue(script) || JS_ExecutePendingJob(script->runtime, &job_context) < 0)
            return JS_EXCEPTION;
    if (JS_IsUndefined(script->rejected_promise))
        return JS_UNDEFINED;
    JSValue outcome = JS_Throw(js, JS_DupValue(js, script->rejection));
    on_rejection(js, script->rejected_promise, JS_UNDEFINED, true, script);
    return outcome;
}

static void finish_outermost(vx_script *script) {
    if (script->out_of_memory)
        JS_RunGC(script->runtime);
    script->out_of_memory = false;
    on_rejection(script->js, script->rejected_promise, JS_UNDEFINED, true, script);
}

bool vx_script_leave(vx_script *script, JSValue outcome, const char *what) {
    bool outermost = script->depth == 1;
    if (outermost && !JS_IsException(outcome)) {
        JS_FreeValue(script->js, outcome);
        outcome = run_jobs(script);
    }
    uint64_t spent_ns = outermost ? read_clock(CLOCK_MONOTONIC) - script->entered_ns : 0;
    /* Many short calls can use up the budget too, and a script can catch running out of memory. */
    if (outermost && !JS_IsException(outcome) &&
        (is_out_of_time(script, script->step_ns + spent_ns) || script->out_of_memory))
        outcome = JS_ThrowInternalError(script->js, "interrupted");
    bool succeeded = !JS_IsException(outcome);
    script->ending = succeeded                                      ? VX_CALL_RETURNED
                     : script->out_of_time || script->out_of_memory ? VX_CALL_STOPPED
                                                                    : VX_CALL_THREW;
    if (succeeded)
        JS_FreeValue(script->js, outcome);
    else
        fail(script, JS_GetException(script->js), what);
    if (outermost && !succeeded)
        finish_outermost(script);
    script->step_ns += spent_ns;
    script->total_ns += spent_ns;
    script->depth--;
    return succeeded;
}

/* ---- Loading ---- */

static vx_script *create(const vx_script_def *def) {
    static const JSMallocFunctions memory = {allocate, release, reallocate, usable_size};
    vx_script *script = VX_NEW(vx_script);
    vx_text_copy(script->mod, sizeof script->mod, def->mod);
    script->version = vx_copy_string(def->version);
    script->server = def->server;
    script->resources = def->resources;
    script->limits = def->limits;
    script->rejected_promise = script->rejection = JS_UNDEFINED;
    script->runtime = JS_NewRuntime2(&memory, script);
    JS_SetMaxStackSize(script->runtime, STACK_BYTES);
    JS_SetInterruptHandler(script->runtime, on_interrupt, script);
    JS_SetHostPromiseRejectionTracker(script->runtime, on_rejection, script);
    script->js = JS_NewContext(script->runtime);
    JS_SetContextOpaque(script->js, script);
    script->exports = JS_NewObject(script->js);
    for (int axis = 0; axis < 3; axis++)
        script->axes[axis] = JS_NewAtomLen(script->js, &"xyz"[axis], 1);
    for (size_t i = 0; i < VX_SCRIPT_PARTS; i++)
        script->parts[i] = vx_alloc(1, vx_script_parts[i]->state_size);
    for (size_t i = 0; i < VX_SCRIPT_PARTS; i++)
        if (vx_script_parts[i]->install)
            vx_script_parts[i]->install(script);
    return script;
}

vx_err vx_script_load(const vx_script_def *def, vx_script **loaded) {
    vx_script *script = create(def);
    vx_script_enter(script);
    JSValue promise = vx_script_import_main(script);
    JSValue kept = JS_DupValue(script->js, promise);
    bool succeeded = vx_script_leave(script, promise, "main.js");
    bool pending = succeeded && JS_PromiseState(script->js, kept) == JS_PROMISE_PENDING;
    JS_FreeValue(script->js, kept);
    vx_err err = VX_OK;
    if (!succeeded)
        err = vx_fail(VX_ERR_INVALID, "%s", script->last_failure);
    else if (pending)
        err = vx_fail(VX_ERR_INVALID,
                      "mod %s: main.js waits at its top level; do that in a handler of \"start\"",
                      script->mod);
    if (err) {
        vx_script_destroy(script);
        return err;
    }
    vx_script_begin_step(script);
    *loaded = script;
    return VX_OK;
}

void vx_script_destroy(vx_script *script) {
    if (!script)
        return;
    VX_ASSERT(script->depth == 0);
    script->state = VX_SCRIPT_FAILED;
    for (size_t i = VX_SCRIPT_PARTS; i-- > 0;)
        if (vx_script_parts[i]->release)
            vx_script_parts[i]->release(script);
    on_rejection(script->js, script->rejected_promise, JS_UNDEFINED, true, script);
    JS_FreeValue(script->js, script->exports);
    for (int axis = 0; axis < 3; axis++)
        JS_FreeAtom(script->js, script->axes[axis]);
    JS_FreeContext(script->js);
    JS_FreeRuntime(script->runtime);
    /* Last, since finalizers may still look at them. */
    for (size_t i = 0; i < VX_SCRIPT_PARTS; i++)
        free(script->parts[i]);
    free(script->version);
    free(script);
}
