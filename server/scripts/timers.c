/* setTimeout, setInterval and their cancellation, in steps of game time. */
#include "server/scripts/runtime/bind.h"
#include "server/scripts/runtime/causes.h"
#include "server/scripts/runtime/part.h"

enum { MAX_TIMERS = 65536, POSTPONE_MS = 250 };

typedef struct timer {
    uint64_t due; /* in steps */
    int64_t number;
    double due_ms, interval_ms; /* exact, so that an interval does not drift */
    JSValue callback;
    size_t place;    /* in the heap */
    uint32_t player; /* who caused it, or 0 */
} timer;

typedef struct timers {
    VX_ARRAY(timer *) heap; /* the next one due first; equals in the order made */
    vx_map by_number;
    uint64_t now;
    int64_t last_number;
} timers;

static timers *timers_of(const vx_script *script) {
    return script->parts[VX_PART_TIMERS];
}

static bool sooner(const timer *a, const timer *b) {
    return a->due != b->due ? a->due < b->due : a->number < b->number;
}

static void swap(timers *all, size_t a, size_t b) {
    timer **heap = all->heap.items, *moved = heap[a];
    heap[a] = heap[b];
    heap[b] = moved;
    heap[a]->place = a;
    heap[b]->place = b;
}

static void settle(timers *all, size_t place) {
    timer **heap = all->heap.items;
    for (; place > 0 && sooner(heap[place], heap[(place - 1) / 2]); place = (place - 1) / 2)
        swap(all, place, (place - 1) / 2);
    for (size_t child; (child = 2 * place + 1) < all->heap.count; place = child) {
        child += child + 1 < all->heap.count && sooner(heap[child + 1], heap[child]);
        if (!sooner(heap[child], heap[place]))
            return;
        swap(all, place, child);
    }
}

static void schedule(timers *all, timer *entry, double due_ms) {
    entry->due_ms = VX_MAX(due_ms, (double)all->now * VX_STEP_MS);
    entry->due = VX_MAX((uint64_t)ceil(entry->due_ms / VX_STEP_MS), all->now + 1);
    settle(all, entry->place);
}

static void cancel(vx_script *script, timer *entry) {
    timers *all = timers_of(script);
    size_t place = entry->place;
    swap(all, place, --all->heap.count);
    if (place < all->heap.count)
        settle(all, place);
    vx_map_remove(&all->by_number, vx_key_number((uint64_t)entry->number));
    JS_FreeValue(script->js, entry->callback);
    free(entry);
}

VX_JS_FUNCTION(set_timer) {
    const double longest_ms = 1e12;
    double ms = 0;
    timers *all = timers_of(call->script);
    VX_TRY(vx_js_function(call, vx_js_arg(call, 0), "the callback"));
    if (!vx_js_absent(vx_js_arg(call, 1)))
        VX_TRY(vx_js_number(call, vx_js_arg(call, 1), "the delay", -longest_ms, longest_ms, &ms));
    if (all->heap.count == MAX_TIMERS)
        return vx_fail(VX_ERR_LIMIT, "a mod may have %d timers at one time", MAX_TIMERS);
    timer *entry = VX_NEW(timer);
    *entry = (timer){.number = ++all->last_number,
                     .interval_ms = call->magic ? VX_MAX(ms, VX_STEP_MS) : 0,
                     .callback = JS_DupValue(call->js, vx_js_arg(call, 0)),
                     .place = all->heap.count,
                     .player = call->scripts ? call->scripts->causes.player : 0};
    vx_array_push(&all->heap, entry);
    vx_map_put(&all->by_number, vx_key_number((uint64_t)entry->number), entry);
    schedule(all, entry, (double)all->now * VX_STEP_MS + ms);
    return vx_js_return(call, JS_NewInt64(call->js, entry->number));
}

VX_JS_FUNCTION(clear_timer) {
    int64_t number = 0;
    if (!vx_js_absent(vx_js_arg(call, 0)))
        VX_TRY(vx_js_integer(call, vx_js_arg(call, 0), "the timer", INT64_MIN, INT64_MAX, &number));
    timer *entry = vx_map_get(&timers_of(call->script)->by_number, vx_key_number((uint64_t)number));
    if (entry)
        cancel(call->script, entry);
    return VX_OK;
}

static void install(vx_script *script) {
    static const vx_js_member members[] = {{"setTimeout", .function = set_timer},
                                           {"setInterval", .function = set_timer, .magic = true},
                                           {"clearTimeout", .function = clear_timer},
                                           {"clearInterval", .function = clear_timer}};
    vx_js_define_globals(script, members, VX_COUNT(members));
}

/* False if the time budget is used up. */
static bool fire(vx_script *script, timer *entry) {
    if (!vx_script_enter(script))
        return false;
    JSValue callback = JS_DupValue(script->js, entry->callback);
    if (entry->interval_ms > 0)
        schedule(timers_of(script), entry, entry->due_ms + entry->interval_ms);
    else
        cancel(script, entry);
    JSValue outcome = JS_Call(script->js, callback, JS_UNDEFINED, 0, NULL);
    JS_FreeValue(script->js, callback);
    vx_script_leave(script, outcome, "a timer");
    return true;
}

static void step(vx_script *script) {
    timers *all = timers_of(script);
    if (script->scripts->game->engine->state != VX_GAME_PLAYING)
        return;
    all->now++;
    if (script->share.rest)
        return;
    /* Timers that do not fit in the time budget run in the next step. */
    for (bool reached = true; reached && all->heap.count && all->heap.items[0]->due <= all->now;) {
        timer *entry = all->heap.items[0];
        if (vx_cause_check(script->scripts, entry->player, VX_CAUSE_FOLLOW_UP)) {
            schedule(all, entry, (double)all->now * VX_STEP_MS + POSTPONE_MS);
            continue;
        }
        const vx_cause_scope cause = vx_cause_begin(script, entry->player, VX_CAUSE_FOLLOW_UP);
        reached = fire(script, entry);
        vx_cause_end(&cause);
    }
}

static void release(vx_script *script) {
    timers *all = timers_of(script);
    while (all->heap.count)
        cancel(script, all->heap.items[all->heap.count - 1]);
    vx_array_free(&all->heap);
    vx_map_free(&all->by_number);
}

const vx_script_part vx_timers_part = {
    .state_size = sizeof(timers), .install = install, .step = step, .release = release};
