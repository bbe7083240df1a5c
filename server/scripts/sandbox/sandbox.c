/* No allocation fails, because the engine does not survive that everywhere. */
#include "server/scripts/sandbox/sandbox.h"

#include "core/memory.h"
#include "core/text.h"

enum { MIN_THRESHOLD = 256 * 1024, SLACK_BYTES = 1 << 20 /* for slabs that are hardly used */ };

extern __typeof__(JS_NewRuntime2) quickjs_JS_NewRuntime2;
extern __typeof__(JS_NewContext) quickjs_JS_NewContext;

/* ---- Collections ---- */

/* At the cap at the latest, unless that would have a nearly full heap collected all the time. One
 * that would not be excused is put off. */
static void plan_collection(vx_sandbox *sandbox) {
    const size_t live = sandbox->live, cap = sandbox->cap;
    const size_t usual = VX_MIN(live + live / 2, VX_MAX(cap, live + cap / 4));
    sandbox->threshold = VX_MAX(usual, sandbox->excused_blocks ? MIN_THRESHOLD : cap + cap / 2);
    JS_SetGCThreshold(sandbox->runtime, sandbox->threshold);
}

/* The engine has no hook for this, but it visits an object of ours early in each collection. */
static void begin_collection(JSRuntime *runtime, JSValueConst marker, JS_MarkFunc *mark) {
    (void)marker, (void)mark;
    vx_sandbox *sandbox = JS_GetRuntimeOpaque(runtime);
    if (sandbox->collecting)
        return;
    vx_watchdog_hold();
    sandbox->collecting = true;
    sandbox->interrupted = vx_thread_watchdog.meter;
    if (sandbox->excused_blocks)
        vx_watchdog_switch(&sandbox->collections);
    sandbox->excused_blocks -= VX_MIN(sandbox->excused_blocks, sandbox->heap.blocks);
    vx_watchdog_release();
}

/* It allocates nothing, so the next allocation marks its end. */
static void end_collection(vx_sandbox *sandbox) {
    vx_watchdog_hold();
    vx_watchdog_switch(sandbox->interrupted);
    sandbox->collecting = false;
    sandbox->live = sandbox->heap.used;
    sandbox->over_cap = sandbox->live > sandbox->cap;
    plan_collection(sandbox);
    vx_watchdog_release();
}

void vx_sandbox_collect(vx_sandbox *sandbox) {
    JS_RunGC(sandbox->runtime);
    if (sandbox->collecting)
        end_collection(sandbox);
}

void vx_sandbox_renew(vx_sandbox *sandbox, size_t cap, size_t excused_blocks) {
    sandbox->cap = cap;
    sandbox->excused_blocks = excused_blocks;
    plan_collection(sandbox);
}

void vx_sandbox_halt(vx_sandbox *sandbox, vx_halt cause) {
    if (!sandbox->halted)
        sandbox->halted = cause;
    if (sandbox->collecting)
        vx_watchdog_switch(sandbox->interrupted);
    sandbox->collecting = false;
}

/* ---- The allocator ---- */

/* The engine would make an error here too, if the allocation failed. */
static _Noreturn void run_out(vx_sandbox *sandbox) {
    JSContext *js = sandbox->js;
    sandbox->halting = true;
    JS_SetGCThreshold(sandbox->runtime, SIZE_MAX);
    JSValue error = JS_CallConstructor(js, sandbox->error_class, 0, NULL);
    const char *stack =
        JS_IsException(error) ? NULL : JS_ToCString(js, JS_GetPropertyStr(js, error, "stack"));
    vx_watchdog_hold();
    vx_text_copy(sandbox->halted_at, sizeof sandbox->halted_at, stack ? stack : "");
    vx_watchdog_release();
    vx_watchdog_jump(VX_HALT_MEMORY);
}

static void check_room(vx_sandbox *sandbox, size_t size, size_t old_size) {
    const vx_heap *heap = &sandbox->heap;
    const size_t cap = sandbox->cap;
    if (size <= old_size || !vx_thread_watchdog.landing)
        return;
    if (sandbox->halting && size > SLACK_BYTES)
        vx_watchdog_jump(VX_HALT_MEMORY);
    if (!sandbox->halting && (size > cap || heap->used + (size - old_size) > 2 * cap ||
                              heap->reserved > 4 * cap + SLACK_BYTES))
        run_out(sandbox);
}

static void release(JSMallocState *state, void *block) {
    vx_sandbox *sandbox = state->opaque;
    if (block)
        vx_heap_free(&sandbox->heap, block);
    state->malloc_size = sandbox->heap.used; /* it paces the collector */
}

static void *reallocate(JSMallocState *state, void *old, size_t size) {
    vx_sandbox *sandbox = state->opaque;
    if (old && !size) {
        release(state, old);
        return NULL;
    }
    if (sandbox->collecting)
        end_collection(sandbox);
    check_room(sandbox, size, vx_heap_size_of(old));
    void *block = old ? vx_heap_resize(&sandbox->heap, old, size)
                      : vx_heap_alloc(&sandbox->heap, VX_MAX(size, 1));
    state->malloc_size = sandbox->heap.used;
    return block;
}

static void *allocate(JSMallocState *state, size_t size) {
    return reallocate(state, NULL, size);
}

void vx_sandbox_open(vx_sandbox *sandbox) {
    static const JSMallocFunctions memory = {allocate, release, reallocate, vx_heap_size_of};
    static JSClassID marker_class;
    sandbox->collections = (vx_meter){.soft_ns = UINT64_MAX, .hard_ns = UINT64_MAX};
    sandbox->runtime = quickjs_JS_NewRuntime2(&memory, sandbox);
    JS_SetRuntimeOpaque(sandbox->runtime, sandbox);
    vx_sandbox_renew(sandbox, SIZE_MAX / 8, SIZE_MAX);
    sandbox->js = quickjs_JS_NewContext(sandbox->runtime);
    JS_SetContextOpaque(sandbox->js, sandbox);
    JSValue global = JS_GetGlobalObject(sandbox->js);
    sandbox->error_class = JS_GetPropertyStr(sandbox->js, global, "Error");
    JS_FreeValue(sandbox->js, global);
    const JSClassID marker = JS_NewClassID(&marker_class);
    JS_NewClass(sandbox->runtime, marker, &(JSClassDef){"Marker", .gc_mark = begin_collection});
    JS_NewObjectClass(sandbox->js, (int)marker); /* it lasts as long as the heap */
}

void vx_sandbox_close(vx_sandbox *sandbox) {
    vx_heap_drop(&sandbox->heap);
}
