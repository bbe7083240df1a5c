#include "server/scripts/world/async_jobs.h"

#include "core/log.h"
#include "server/scripts/runtime/causes.h"
#include "server/scripts/runtime/part.h"

typedef struct async_job {
    const vx_async_job_kind *kind;
    void *work;
    uint32_t player; /* who caused it, or 0 */
    bool ended;
    char *failure;
    /* All undefined after a reload. The error is made at the start, for the caller's stack. */
    JSValue resolve, reject, error;
} async_job;

typedef VX_ARRAY(async_job) async_jobs;

static async_jobs *async_jobs_of(const vx_script *script) {
    return script->parts[VX_PART_ASYNC_JOBS];
}

static size_t count_kind(const async_jobs *all, size_t end, const vx_async_job_kind *kind) {
    size_t count = 0;
    for (size_t i = 0; i < end; i++)
        count += all->items[i].kind == kind;
    return count;
}

static vx_err add(vx_js_call *call, const vx_async_job_kind *kind, void *work) {
    async_jobs *all = async_jobs_of(call->script);
    JSValue settlers[2];
    if (count_kind(all, all->count, kind) >= kind->limit)
        return vx_fail(VX_ERR_LIMIT, "%zu calls of %s are waiting already", kind->limit,
                       kind->name);
    VX_TRY(vx_js_return(call, JS_NewPromiseCapability(call->js, settlers)));
    JS_ThrowTypeError(call->js, "%s", "");
    vx_array_push(all, (async_job){kind, work, call->scripts->causes.player, .resolve = settlers[0],
                                   .reject = settlers[1], .error = JS_GetException(call->js)});
    return VX_OK;
}

vx_err vx_async_job_start(vx_js_call *call, const vx_async_job_kind *kind, void *work) {
    vx_err err = add(call, kind, work);
    if (err)
        kind->free(call->scripts, work);
    return err;
}

static void forget_promise(const vx_script *script, async_job *entry) {
    JS_FreeValue(script->js, entry->resolve);
    JS_FreeValue(script->js, entry->reject);
    JS_FreeValue(script->js, entry->error);
    entry->resolve = entry->reject = entry->error = JS_UNDEFINED;
}

static void discard(const vx_script *script, async_job *entry) {
    forget_promise(script, entry);
    entry->kind->free(script->scripts, entry->work);
    free(entry->failure);
}

/* What waits for the promise runs later, when the script is left. */
static JSValue settle(vx_script *script, const async_job *entry) {
    JSContext *js = script->js;
    if (JS_IsUndefined(entry->resolve)) {
        if (entry->failure)
            vx_log_error("mod %s: %s", script->mod, entry->failure);
        return JS_UNDEFINED;
    }
    JSValue value = JS_UNDEFINED;
    if (entry->failure) {
        value = JS_DupValue(js, entry->error);
        vx_js_put(js, value, "message", JS_NewString(js, entry->failure));
    } else if (entry->kind->result) {
        value = entry->kind->result(script, entry->work);
    }
    if (JS_IsException(value))
        return value;
    JSValue outcome =
        JS_Call(js, entry->failure ? entry->reject : entry->resolve, JS_UNDEFINED, 1, &value);
    JS_FreeValue(js, value);
    return outcome;
}

/* False if the time budget is used up. */
static bool settle_and_remove(vx_script *script, size_t i) {
    async_jobs *all = async_jobs_of(script);
    async_job entry = all->items[i];
    if (!vx_script_enter(script))
        return false;
    memmove(&all->items[i], &all->items[i + 1], (--all->count - i) * sizeof entry);
    JSValue outcome = settle(script, &entry);
    discard(script, &entry);
    vx_script_leave(script, outcome, entry.kind->name);
    return true;
}

/* Jobs that do not fit in the time budget wait for the next step. */
static void settle_ended(vx_script *script) {
    const async_jobs *all = async_jobs_of(script);
    for (size_t i = 0; i < all->count;) {
        const uint32_t player = all->items[i].player;
        if (!all->items[i].ended || vx_cause_check(script->scripts, player, VX_CAUSE_FOLLOW_UP)) {
            i++;
            continue;
        }
        const vx_cause_scope cause = vx_cause_begin(script, player, VX_CAUSE_FOLLOW_UP);
        i += !settle_and_remove(script, i);
        vx_cause_end(&cause);
    }
}

static void step(vx_script *script) {
    async_jobs *all = async_jobs_of(script);
    if (script->share.rest)
        return;
    settle_ended(script);
    /* By number, since the actors that one spawns may start more. */
    for (size_t i = 0; i < all->count; i++) {
        const async_job entry = all->items[i];
        if (entry.ended || (entry.kind->in_turn && count_kind(all, i, entry.kind)))
            continue;
        bool done = false;
        const vx_cause_scope cause = vx_cause_begin(script, entry.player, VX_CAUSE_FOLLOW_UP);
        vx_err err = entry.kind->advance(script, entry.work, &done);
        vx_cause_end(&cause);
        all->items[i].ended = done || err;
        if (err)
            all->items[i].failure =
                vx_format("%s: %s", entry.kind->name, vx_script_error_message(script));
    }
}

static void start(vx_script *script, vx_script *previous) {
    if (!previous)
        return;
    async_jobs *old = async_jobs_of(previous), *all = async_jobs_of(script), kept = {0};
    VX_EACH (entry, old) {
        forget_promise(previous, entry);
        if (entry->kind->outlives_reload)
            vx_array_push(&kept, *entry);
        else
            discard(previous, entry);
    }
    old->count = 0;
    VX_EACH (entry, all)
        vx_array_push(&kept, *entry);
    vx_array_free(all);
    *all = kept;
}

static void release(vx_script *script) {
    VX_EACH (entry, async_jobs_of(script))
        discard(script, entry);
    vx_array_free(async_jobs_of(script));
}

const vx_script_part vx_async_jobs_part = {
    .state_size = sizeof(async_jobs), .start = start, .step = step, .release = release};
