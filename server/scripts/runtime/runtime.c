/* A call that is over its budget is first interrupted, which keeps the mod's state. If it still
 * does not end, the watchdog abandons it, and the mod's heap is dropped. */
#include "server/scripts/runtime/runtime.h"

#include <stdatomic.h>

#include "server/scripts/runtime/current.h"
#include "server/scripts/runtime/date.h"
#include "server/scripts/runtime/failures.h"

enum {
    MS = 1000000,
    GRACE_MS = 50,    /* from the end of the budget until a call is abandoned */
    OVERTIME_MS = 10, /* of that, for the promise jobs that an interrupted call has left */
    /* For a start that is known to fit in one, since the same work can take twice as long. */
    SPARE_START_BUDGETS = 2,
    /* A replay that has diverged may never be told to stop a script. */
    REPLAY_TIMEOUT_MS = 20000,
    /* About as many as a collection visits in that time. Time itself would not replay. */
    EXCUSED_BLOCKS_PER_MS = 20000,
    LONG_HANDLER_MS = 4, /* of another mod's event */
    STACK_BYTES = 512 * 1024,
    NESTED_STACK_BYTES = 256 * 1024, /* when another mod's call leads into this one */
    STEPS_OVER_CAP = 4000 / VX_STEP_MS,
};

/* What VX_VALUE_SCRIPT_OVERDUE holds. */
enum { SCRIPT_IS_LATE = 1, STEP_IS_FULL = 2 };

/* ---- The budget ---- */

static void reset_meter(vx_script *script) {
    const uint64_t ms =
        (uint64_t)script->budget_ms + (script->origin->replays ? REPLAY_TIMEOUT_MS : 0);
    script->meter = (vx_meter){.soft_ns = ms * MS, .hard_ns = (ms + GRACE_MS) * MS};
    script->sandbox.collections.used_ns = script->counted_ns = 0;
    script->out_of_time = false;
}

void vx_script_renew(vx_script *script, int64_t budget_ms, int64_t memory_mib) {
    script->budget_ms = budget_ms;
    reset_meter(script);
    vx_sandbox_renew(&script->sandbox, (size_t)memory_mib << 20,
                     (size_t)budget_ms * EXCUSED_BLOCKS_PER_MS);
}

void vx_script_begin_step(vx_script *script) {
    vx_script_renew(script, *script->limits.budget_ms, *script->limits.memory_mib);
    script->out_of_time = script->share.rest == VX_THROTTLE_ALL;
    script->heard_ns = 0;
    vx_failures_step(script);
}

vx_script_budget vx_script_set_budget_aside(vx_script *script) {
    const vx_script_budget saved = {script->meter, script->sandbox.collections.used_ns,
                                    script->counted_ns, script->out_of_time};
    reset_meter(script);
    return saved;
}

void vx_script_restore_budget(vx_script *script, const vx_script_budget *saved) {
    script->meter = saved->meter;
    script->sandbox.collections.used_ns = saved->collections_ns;
    script->counted_ns = saved->counted_ns;
    script->out_of_time = saved->out_of_time;
}

void vx_script_allow(vx_script *script, uint64_t more_ns) {
    script->meter.soft_ns += more_ns;
    script->meter.hard_ns += more_ns;
    script->meter.late = false;
}

uint64_t vx_script_time_left(const vx_script *script) {
    const uint64_t used_ns = vx_watchdog_read(&script->meter);
    return script->meter.soft_ns - VX_MIN(used_ns, script->meter.soft_ns);
}

void vx_script_allow_start(vx_script *script) {
    const uint64_t spare_ms =
        script->has_started_before ? (uint64_t)script->budget_ms * SPARE_START_BUDGETS : 0;
    vx_script_allow(script, script->meter.used_ns + spare_ms * MS);
    script->out_of_time = false;
}

static unsigned observe(const vx_script *script, unsigned live) {
    const uint64_t recorded = vx_tape_observe(script->sandbox.tape, VX_VALUE_SCRIPT_OVERDUE, live);
    return (unsigned)recorded | (live & SCRIPT_IS_LATE);
}

static bool must_stop(vx_script *script) {
    if (!script->out_of_time && observe(script, script->meter.late ? SCRIPT_IS_LATE : 0))
        script->out_of_time = true;
    if (!script->stop && (script->sandbox.over_cap || script->out_of_time))
        script->stop = script->sandbox.over_cap ? VX_HALT_MEMORY : VX_HALT_TIME;
    return script->stop || script->state == VX_SCRIPT_FAILED;
}

int vx_script_poll(JSRuntime *runtime, void *user) {
    (void)runtime;
    vx_script *script = user;
    sigjmp_buf *paused = vx_sandbox_pause(&script->sandbox);
    const bool stop = script->outer.count && must_stop(script);
    vx_sandbox_resume(&script->sandbox, paused);
    return stop;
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

/* ---- Calls between mods ---- */

vx_script_loan vx_script_borrow(vx_script *script, vx_script *lender, bool serves) {
    if (script == lender)
        return (vx_script_loan){0};
    const vx_script_loan loan = {script,
                                 lender,
                                 vx_script_set_budget_aside(script),
                                 script->stop,
                                 script->serving,
                                 script->total_ns,
                                 script->share.step_ns};
    script->stop = VX_HALT_NONE;
    script->serving = serves;
    script->loans++;
    return loan;
}

/* The meter is running. If this makes it late, its owner still has the whole grace to end in. */
static void charge(vx_meter *meter, uint64_t ns) {
    const uint64_t used_ns = vx_watchdog_read(meter) + ns;
    if (used_ns > meter->soft_ns)
        meter->hard_ns = VX_MAX(meter->hard_ns, used_ns + (uint64_t)GRACE_MS * MS);
    atomic_signal_fence(memory_order_seq_cst);
    meter->used_ns += ns;
    if (used_ns > meter->soft_ns)
        meter->late = true;
}

void vx_script_repay(const vx_script_loan *loan) {
    vx_script *script = loan->script;
    if (!script)
        return;
    const uint64_t spent_ns = script->meter.used_ns;
    const bool is_own = !script->serving && spent_ns >= (uint64_t)LONG_HANDLER_MS * MS;
    script->total_ns = loan->total_ns + script->sandbox.collections.used_ns;
    script->share.step_ns = loan->share_ns + script->sandbox.collections.used_ns;
    if (is_own) {
        script->heard_ns += spent_ns;
        script->share.step_ns += script->by_player ? 0 : spent_ns;
    }
    if (is_own || !loan->lender)
        script->total_ns += spent_ns;
    else
        charge(&loan->lender->meter, spent_ns);
    vx_script_restore_budget(script, &loan->saved);
    script->stop = loan->stop;
    script->serving = loan->was_serving;
    script->loans--;
}

bool vx_script_may_hear(const vx_script *script) {
    return !vx_tape_observe(script->sandbox.tape, VX_VALUE_BUDGET_LEFT,
                            script->heard_ns >= (uint64_t)script->budget_ms * MS);
}

/* ---- All mods in one step ---- */

/* One call that is abandoned does not fill it. */
static bool is_step_full(const vx_script *script) {
    uint64_t total_ns = script->scripts->causes.step_ns;
    VX_EACH (mod, &script->scripts->mods)
        total_ns += mod->script ? mod->script->counted_ns : 0;
    return total_ns > (uint64_t)(2 * script->budget_ms + GRACE_MS) * MS;
}

static void close_step(vx_scripts *scripts) {
    VX_EACH (mod, &scripts->mods)
        if (mod->script && !mod->script->outer.count)
            mod->script->out_of_time = true;
}

/* After the outermost call, with the meter stopped. Many short calls can use up the budget too. */
static void count_time(vx_script *script, vx_call_report *report) {
    const uint64_t before_ns = script->counted_ns;
    script->counted_ns = script->meter.used_ns + script->sandbox.collections.used_ns;
    const uint64_t spent_ns = script->counted_ns - before_ns;
    script->total_ns += spent_ns;
    /* The player who set off an overrun pays for it: see causes.h. */
    if (!script->by_player || !report->stopped)
        script->share.step_ns += spent_ns;

    unsigned live = script->meter.used_ns > script->meter.soft_ns ? SCRIPT_IS_LATE : 0;
    if (script->scripts && !script->loans && script->counted_ns / MS != before_ns / MS &&
        is_step_full(script))
        live |= STEP_IS_FULL;
    const unsigned seen = observe(script, live);
    if (seen & SCRIPT_IS_LATE) {
        script->out_of_time = true;
        script->stop = VX_HALT_TIME;
        vx_report_stop(script, report);
    }
    if (seen & STEP_IS_FULL)
        close_step(script->scripts);
}

/* ---- Calls ---- */

bool vx_script_enter(vx_script *script) {
    if (script->sandbox.halted && !script->outer.count && script->state != VX_SCRIPT_FAILED) {
        vx_call_report report = {.what = "the time between its callbacks"};
        vx_report_stop(script, &report);
        vx_report_finish(script, &report);
    }
    if (script->state == VX_SCRIPT_FAILED || script->out_of_time || script->sandbox.halted)
        return false;
    vx_script_set_date(script->scripts ? script->scripts->worlds->common.now->unix_ms
                                       : script->origin->unix_ms);
    /* Each mod has its own time and stack, also when one's call leads into another. */
    vx_meter *outer = vx_watchdog_switch(&script->meter);
    if (!script->outer.count) {
        JS_UpdateStackTop(script->runtime);
        JS_SetMaxStackSize(script->runtime, outer ? NESTED_STACK_BYTES : STACK_BYTES);
    }
    vx_array_push(&script->outer, outer);
    if (script->scripts)
        script->scripts->entered++;
    return true;
}

/* Memory that is still over the cap once the stack has unwound is freed only by a restart. */
static void enforce_cap(vx_script *script) {
    vx_sandbox *sandbox = &script->sandbox;
    if (!sandbox->over_cap && !vx_sandbox_wants_collection(sandbox))
        return;
    vx_sandbox_collect(sandbox);
    if (sandbox->over_cap)
        vx_sandbox_halt(sandbox, VX_HALT_MEMORY);
}

static bool has_loose_ends(const vx_script *script) {
    return !script->sandbox.halted && script->state != VX_SCRIPT_FAILED &&
           (JS_IsJobPending(script->runtime) || script->faults.rejections.count);
}

static void begin_overtime(vx_script *script) {
    script->meter.soft_ns = VX_MAX(script->meter.soft_ns, vx_watchdog_read(&script->meter)) +
                            (uint64_t)OVERTIME_MS * MS;
    script->meter.late = false;
    script->out_of_time = false;
    script->stop = VX_HALT_NONE;
}

/* Promise jobs belong to the call that made them, however it ended: none is left for the next. */
static void finish_jobs(vx_script *script, vx_call_report *report) {
    bool overtime = false, was_late = false;
    JSContext *job_context;
    for (enforce_cap(script); has_loose_ends(script); enforce_cap(script)) {
        if (must_stop(script)) {
            if (overtime) {
                vx_sandbox_halt(&script->sandbox, script->stop);
                break;
            }
            vx_report_stop(script, report);
            was_late = script->out_of_time;
            overtime = true;
            begin_overtime(script);
        }
        if (!JS_IsJobPending(script->runtime))
            vx_report_rejections(script, report);
        else if (JS_ExecutePendingJob(script->runtime, &job_context) < 0)
            vx_report_exception(script, report);
    }
    script->out_of_time |= was_late;
}

bool vx_script_may_go_on(vx_script *script) {
    return !script->sandbox.halted && !has_loose_ends(script) &&
           !vx_sandbox_wants_collection(&script->sandbox) && !must_stop(script);
}

bool vx_script_leave(vx_script *script, JSValue outcome, const char *what) {
    vx_call_report report = {.what = what};
    const bool outermost = script->outer.count == 1, threw = JS_IsException(outcome);
    if (threw)
        vx_report_exception(script, &report);
    JS_FreeValue(script->js, outcome);
    if (outermost)
        finish_jobs(script, &report);
    if (script->sandbox.halted || (outermost && script->stop))
        vx_report_stop(script, &report);
    vx_watchdog_switch(script->outer.items[--script->outer.count]);
    if (outermost) {
        count_time(script, &report);
        script->memory_used = script->sandbox.heap.used;
        script->stop = VX_HALT_NONE;
        script->faults.stopped_at[0] = '\0';
    }
    const bool failed = threw || report.count || report.stopped;
    if (failed)
        vx_report_finish(script, &report);
    if (script->scripts && !--script->scripts->entered)
        vx_scripts_unlock_worlds(script->scripts);
    script->ending = report.stopped ? VX_CALL_STOPPED : failed ? VX_CALL_THREW : VX_CALL_RETURNED;
    return !failed;
}

void vx_script_check_heap(vx_script *script) {
    const bool over = script->memory_used > script->sandbox.cap;
    script->steps_over_cap = over ? script->steps_over_cap + 1 : 0;
    if (script->steps_over_cap < STEPS_OVER_CAP || !vx_script_enter(script))
        return;
    script->steps_over_cap = 0;
    vx_sandbox_collect(&script->sandbox);
    vx_script_leave(script, JS_UNDEFINED, "a collection");
}
