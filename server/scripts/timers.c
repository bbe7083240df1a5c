/* setTimeout, setInterval and their cancellation, in steps of their world's game time. */
#include "server/scripts/runtime/bind.h"
#include "server/scripts/runtime/causes.h"
#include "server/scripts/runtime/part.h"

enum { MAX_TIMERS = 65536, POSTPONE_MS = 250 };

typedef struct timer {
    uint64_t due; /* in steps */
    int64_t number;
    double due_ms, interval_ms; /* exact, so that an interval does not drift */
    JSValue callback;
    struct timer_queue *queue;
    size_t place;    /* in its heap */
    uint32_t player; /* who caused it, or 0 */
} timer;

/* Those of one world. */
typedef struct timer_queue {
    vx_world_name world;
    VX_ARRAY(timer *) heap; /* the next one due first; equals in the order made */
    uint64_t now;
    bool runs; /* in this step */
} timer_queue;

typedef struct timers {
    VX_ARRAY(timer_queue *) queues; /* an empty one is dropped when a step ends */
    vx_map by_world, by_number;
    int64_t last_number;
} timers;

static timers *timers_of(const vx_script *script) {
    return script->parts[VX_PART_TIMERS];
}

static bool sooner(const timer *a, const timer *b) {
    return a->due != b->due ? a->due < b->due : a->number < b->number;
}

static void swap(timer_queue *all, size_t a, size_t b) {
    timer **heap = all->heap.items, *moved = heap[a];
    heap[a] = heap[b];
    heap[b] = moved;
    heap[a]->place = a;
    heap[b]->place = b;
}

static void settle(timer_queue *all, size_t place) {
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

static void schedule(timer *entry, double due_ms) {
    timer_queue *all = entry->queue;
    entry->due_ms = VX_MAX(due_ms, (double)all->now * VX_STEP_MS);
    entry->due = VX_MAX((uint64_t)ceil(entry->due_ms / VX_STEP_MS), all->now + 1);
    settle(all, entry->place);
}

static void cancel(vx_script *script, timer *entry) {
    timer_queue *all = entry->queue;
    size_t place = entry->place;
    swap(all, place, --all->heap.count);
    if (place < all->heap.count)
        settle(all, place);
    vx_map_remove(&timers_of(script)->by_number, vx_key_number((uint64_t)entry->number));
    JS_FreeValue(script->js, entry->callback);
    free(entry);
}

static timer_queue *queue_for(timers *all, vx_script_world world) {
    const vx_key key = vx_key_string(world.name);
    timer_queue *queue = vx_map_get(&all->by_world, key);
    if (queue)
        return queue;
    queue = VX_NEW(timer_queue);
    queue->world = vx_world_name_of(world);
    vx_array_push(&all->queues, queue);
    vx_map_put(&all->by_world, key, queue);
    return queue;
}

VX_JS_FUNCTION(set_timer) {
    const double longest_ms = 1e12;
    double ms = 0;
    timers *all = timers_of(call->script);
    VX_TRY(vx_js_function(call, vx_js_arg(call, 0), "the callback"));
    if (!vx_js_absent(vx_js_arg(call, 1)))
        VX_TRY(vx_js_number(call, vx_js_arg(call, 1), "the delay", -longest_ms, longest_ms, &ms));
    if (all->by_number.count == MAX_TIMERS)
        return vx_fail(VX_ERR_LIMIT, "a mod may have %d timers at one time", MAX_TIMERS);
    timer_queue *queue =
        queue_for(all, call->scripts ? call->world : (vx_script_world){.name = VX_MAIN_WORLD});
    timer *entry = VX_NEW(timer);
    *entry = (timer){.number = ++all->last_number,
                     .interval_ms = call->magic ? VX_MAX(ms, VX_STEP_MS) : 0,
                     .callback = JS_DupValue(call->js, vx_js_arg(call, 0)),
                     .queue = queue,
                     .place = queue->heap.count,
                     .player = call->scripts ? call->scripts->causes.player : 0};
    vx_array_push(&queue->heap, entry);
    vx_map_put(&all->by_number, vx_key_number((uint64_t)entry->number), entry);
    schedule(entry, (double)queue->now * VX_STEP_MS + ms);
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
        schedule(entry, entry->due_ms + entry->interval_ms);
    else
        cancel(script, entry);
    JSValue outcome = JS_Call(script->js, callback, JS_UNDEFINED, 0, NULL);
    JS_FreeValue(script->js, callback);
    vx_script_leave(script, outcome, "a timer");
    return true;
}

static bool has_due(const timer_queue *queue) {
    return queue->runs && queue->heap.count && queue->heap.items[0]->due <= queue->now;
}

/* False if the time budget is used up. The rest then run in a later step. */
static bool fire_due(vx_script *script, timer_queue *queue) {
    const vx_world_scope world = vx_world_scope_resume(
        script->scripts, vx_script_world_named(script->scripts, queue->world.text));
    bool reached = true;
    while (reached && has_due(queue)) {
        timer *entry = queue->heap.items[0];
        if (vx_cause_check(script->scripts, entry->player, VX_CAUSE_FOLLOW_UP)) {
            schedule(entry, (double)queue->now * VX_STEP_MS + POSTPONE_MS);
            continue;
        }
        const vx_cause_scope cause = vx_cause_begin(script, entry->player, VX_CAUSE_FOLLOW_UP);
        reached = fire(script, entry);
        vx_cause_end(&cause);
    }
    vx_world_scope_end(&world);
    return reached;
}

/* The timers of a deleted world go on, since they may be about more than that world. */
static bool is_playing(const vx_scripts *scripts, const char *name) {
    const vx_game *game = vx_script_world_named(scripts, name).game;
    if (game)
        return game->engine->state == VX_GAME_PLAYING;
    const vx_world_entry *entry = vx_worlds_named(scripts->worlds, name);
    return !entry || !entry->record.game_state;
}

static void drop_empty_queues(timers *all) {
    for (size_t i = all->queues.count; i-- > 0;) {
        timer_queue *queue = all->queues.items[i];
        if (queue->heap.count)
            continue;
        vx_map_remove(&all->by_world, vx_key_string(queue->world.text));
        vx_array_swap_remove(&all->queues, i);
        vx_array_free(&queue->heap);
        free(queue);
    }
}

static void step(vx_script *script) {
    timers *all = timers_of(script);
    VX_EACH (queue, &all->queues) {
        (*queue)->runs = is_playing(script->scripts, (*queue)->world.text);
        (*queue)->now += (*queue)->runs;
    }
    /* A different world is first in each step, so that none takes the whole budget every time. */
    const size_t count = script->share.rest ? 0 : all->queues.count;
    for (size_t i = 0; i < count; i++) {
        timer_queue *queue = all->queues.items[(script->scripts->worlds->common.tick + i) % count];
        if (has_due(queue) && !fire_due(script, queue))
            break;
    }
    drop_empty_queues(all);
}

static void release(vx_script *script) {
    timers *all = timers_of(script);
    VX_EACH (queue, &all->queues)
        while ((*queue)->heap.count)
            cancel(script, (*queue)->heap.items[(*queue)->heap.count - 1]);
    drop_empty_queues(all);
    vx_array_free(&all->queues);
    vx_map_free(&all->by_world);
    vx_map_free(&all->by_number);
}

const vx_script_part vx_timers_part = {
    .state_size = sizeof(timers), .install = install, .step = step, .release = release};
