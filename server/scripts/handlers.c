#include "server/scripts/handlers.h"

#include <stdio.h>

#include "core/text.h"
#include "server/game/events.h"
#include "server/scripts/event_members.h"
#include "server/scripts/listeners.h"
#include "server/scripts/runtime/bind.h"
#include "server/scripts/runtime/causes.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/runtime/share.h"
#include "server/scripts/runtime/text.h"
#include "world/level/blame.h"

enum {
    MAX_HANDLERS = 256, /* for one event in one mod */
    /* An async "start" that takes longer is taken for the mod's main loop. */
    MAX_START_SECONDS = 10,
};

typedef struct handler {
    int64_t serial;
    JSValue function;
    uint32_t player; /* the player who caused it to be added, or 0 */
    vx_handler_filter *accepts;
    int key, priority;
} handler;

typedef struct events {
    VX_ARRAY(handler) handlers[VX_EVENT_KINDS]; /* by falling priority, then rising serial */
    int64_t last_serial;
    vx_delivery *current;
    bool listening; /* from "start" to "stop" */
    vx_start_state start_state;
    VX_ARRAY(JSValue) start_promises;
    unsigned start_steps;
} events;

static events *events_of(const vx_script *script) {
    return script->parts[VX_PART_EVENTS];
}

unsigned vx_event_guard(vx_event_kind kind) {
    return vx_event_forms[kind].guard;
}

bool vx_event_is_report(vx_event_kind kind) {
    return vx_event_forms[kind].report;
}

bool vx_handlers_exist(const vx_script *script, vx_event_kind kind) {
    return events_of(script)->handlers[kind].count > 0;
}

int vx_handlers_priority_below(const vx_script *script, vx_event_kind kind, int above) {
    VX_EACH (entry, &events_of(script)->handlers[kind])
        if (entry->priority < above)
            return entry->priority;
    return VX_NO_PRIORITY;
}

unsigned vx_handlers_guards(const vx_script *script) {
    unsigned guards = 0;
    for (vx_event_kind kind = 0; kind < VX_EVENT_KINDS; kind++)
        VX_EACH (entry, &events_of(script)->handlers[kind])
            guards |= entry->accepts ? 0 : vx_event_forms[kind].guard;
    return guards;
}

vx_start_state vx_handlers_start_state(const vx_script *script) {
    return events_of(script)->start_state;
}

/* ---- on() and veto() ---- */

static int64_t serial_in(JSContext *js, const JSValue *data) {
    int64_t serial = 0;
    JS_ToInt64(js, &serial, data[0]);
    return serial;
}

static JSValue new_closure(JSContext *js, JSCFunctionData *function, int magic, int64_t serial) {
    JSValue data = JS_NewInt64(js, serial);
    return JS_NewCFunctionData(js, function, 0, magic, 1, &data);
}

static JSValue remove_handler(JSContext *js, JSValueConst self, int count, JSValueConst *arguments,
                              int kind, JSValue *data) {
    (void)self, (void)count, (void)arguments;
    events *all = events_of(vx_script_of(js));
    sigjmp_buf *paused = vx_sandbox_pause(vx_sandbox_of(js));
    VX_EACH (entry, &all->handlers[kind]) {
        if (entry->serial != serial_in(js, data))
            continue;
        JSValue function = entry->function;
        const handler *last = all->handlers[kind].items + --all->handlers[kind].count;
        memmove(entry, entry + 1, (size_t)(last - entry) * sizeof *entry);
        JS_FreeValue(js, function);
        break;
    }
    vx_sandbox_resume(vx_sandbox_of(js), paused);
    return JS_UNDEFINED;
}

static vx_err find_kind(const char *name, int *kind) {
    vx_nearest nearest = {.word = name};
    for (*kind = 0; *kind < VX_EVENT_KINDS; ++*kind) {
        if (strcmp(vx_event_forms[*kind].name, name) == 0)
            return VX_OK;
        vx_nearest_offer(&nearest, vx_event_forms[*kind].name);
    }
    return vx_fail(VX_ERR_NOT_FOUND, "there is no event \"%s\"; the nearest is \"%s\"", name,
                   nearest.best);
}

static void add(vx_js_call *call, vx_event_kind kind, handler added) {
    events *all = events_of(call->script);
    added.serial = ++all->last_serial;
    added.function = JS_DupValue(call->js, added.function);
    added.player = call->scripts ? call->game->common->causing_player : 0;
    vx_array_push(&all->handlers[kind], added);
    handler *first = all->handlers[kind].items, *place = first + all->handlers[kind].count - 1;
    for (; place > first && place[-1].priority < added.priority; place--)
        *place = place[-1];
    *place = added;
}

void vx_handlers_add(vx_js_call *call, vx_event_kind kind, JSValueConst function,
                     vx_handler_filter *accepts, int key) {
    add(call, kind,
        (handler){.function = function,
                  .accepts = accepts,
                  .key = key,
                  .priority = -VX_MAX_PRIORITY - 1});
}

static vx_err read_priority(vx_js_call *call, JSValueConst options, int64_t *priority) {
    JSValueConst given;
    VX_TRY(vx_js_check_options(call, options, "priority"));
    VX_TRY(vx_js_option(call, options, "priority", &given));
    return vx_js_absent(given) ? VX_OK
                               : vx_js_integer(call, given, "priority", -VX_MAX_PRIORITY,
                                               VX_MAX_PRIORITY, priority);
}

VX_JS_FUNCTION(on) {
    char name[VX_ID_SIZE];
    int kind = 0;
    int64_t priority = 0;
    events *all = events_of(call->script);
    VX_TRY(vx_js_string(call, vx_js_arg(call, 0), "the event's name", name, sizeof name));
    const bool is_emitted = strchr(name, ':');
    if (!is_emitted)
        VX_TRY(find_kind(name, &kind));
    VX_TRY(vx_js_function(call, vx_js_arg(call, 1), "the handler"));
    VX_TRY(read_priority(call, vx_js_arg(call, 2), &priority));
    if (is_emitted)
        return vx_listener_add(call, name, vx_js_arg(call, 1), (int)priority);
    if (all->handlers[kind].count >= MAX_HANDLERS)
        return vx_fail(VX_ERR_LIMIT, "a mod may have %d handlers of one event", MAX_HANDLERS);
    VX_TRY(vx_js_return(call, new_closure(call->js, remove_handler, kind, all->last_serial + 1)));
    add(call, (vx_event_kind)kind,
        (handler){.function = vx_js_arg(call, 1), .priority = (int)priority});
    return VX_OK;
}

/* Of the player who is told of a veto. */
static const char *language_of(const vx_game *game, const vx_delivery *delivery) {
    const vx_avatar *player = vx_avatar_numbered(&game->common->avatars, delivery->player);
    return delivery->event->language ? delivery->event->language : player ? player->language : "";
}

/* `magic` says whether it is silent. */
VX_JS_FUNCTION(record_veto) {
    vx_delivery *under_way = events_of(call->script)->current;
    while (under_way && under_way->serial != serial_in(call->js, &call->self))
        under_way = under_way->outer;
    if (!under_way)
        return vx_fail(VX_ERR_REFUSED, "it is too late to veto: the event is over");
    under_way->vetoed = true; /* even if the reason is of no use */
    under_way->silently = call->magic;
    if (under_way->silently || vx_js_absent(vx_js_arg(call, 0)))
        return VX_OK;
    return vx_js_text_in(call, vx_js_arg(call, 0), "the reason", language_of(call->game, under_way),
                         under_way->reason, sizeof under_way->reason);
}

/* A closure, so that it also works when taken out of the event. */
static JSValue veto(JSContext *js, JSValueConst self, int count, JSValueConst *arguments, int magic,
                    JSValue *data) {
    (void)self;
    return record_veto(js, data[0], count, arguments, magic);
}

/* ---- Delivery ---- */

/* Takes over `value`. */
static bool put(JSContext *js, JSValueConst object, const char *name, JSValue value) {
    return !JS_IsException(value) &&
           JS_DefinePropertyValueStr(js, object, name, value, JS_PROP_C_W_E) >= 0;
}

static JSValue new_event_object(vx_script *script, const vx_delivery *under_way) {
    JSContext *js = script->js;
    JSValue object = vx_js_new_event(script, under_way->event, under_way->saved);
    if (JS_IsException(object) || !vx_event_forms[under_way->event->kind].vetoable ||
        (put(js, object, "veto", new_closure(js, veto, false, under_way->serial)) &&
         put(js, object, "vetoSilently", new_closure(js, veto, true, under_way->serial))))
        return object;
    JS_FreeValue(js, object);
    return JS_EXCEPTION;
}

VX_JS_FUNCTION(take_number) {
    vx_event *event = events_of(call->script)->current->event;
    const char *name = vx_event_number_name(event->kind);
    JSValueConst number;
    VX_TRY(vx_js_option(call, call->self, name, &number));
    return vx_js_number(call, number, name, 0, vx_event_forms[event->kind].max_number,
                        &event->number);
}

static JSValue call_handler(vx_script *script, const vx_delivery *under_way,
                            JSValueConst function) {
    JSContext *js = script->js;
    JSValue object = new_event_object(script, under_way);
    if (JS_IsException(object))
        return object;
    JSValue outcome = JS_Call(js, function, JS_UNDEFINED, 1, &object);
    if (vx_event_forms[under_way->event->kind].max_number > 0 && !JS_IsException(outcome)) {
        JS_FreeValue(js, outcome);
        outcome = take_number(js, object, 0, NULL, 0);
    }
    if (under_way->event->kind == VX_ON_START && JS_PromiseState(js, outcome) == JS_PROMISE_PENDING)
        vx_array_push(&events_of(script)->start_promises, JS_DupValue(js, outcome));
    JS_FreeValue(js, object);
    return outcome;
}

static bool comes_after(const handler *entry, const vx_event_progress *progress) {
    return entry->priority == progress->last_priority ? entry->serial > progress->last_serial
                                                      : entry->priority < progress->last_priority;
}

/* Handlers come and go meanwhile. One added since the event began does not hear of it. */
static const handler *next_handler(const events *all, const vx_delivery *under_way) {
    const vx_event_progress *progress = &under_way->progress;
    size_t skipped = 0;
    VX_EACH (entry, &all->handlers[under_way->event->kind])
        if ((progress->last_serial ? comes_after(entry, progress) : skipped++ >= progress->count) &&
            entry->serial < under_way->serial)
            return entry;
    return NULL;
}

static void pass(vx_delivery *under_way, const handler *entry) {
    under_way->progress =
        (vx_event_progress){under_way->progress.count + 1, entry->serial, entry->priority};
}

/* False if it cannot be called now. */
static bool call_next(vx_script *script, vx_delivery *under_way, const handler *entry) {
    const vx_event_form *form = &vx_event_forms[under_way->event->kind];
    if (!vx_script_enter(script))
        return false;
    const bool of_a_type = entry->accepts;
    pass(under_way, entry);
    char what[32] = "the event ";
    vx_text_copy(what + strlen(what), sizeof what - strlen(what), form->name);
    JSValue function = JS_DupValue(script->js, entry->function);
    JSValue outcome = call_handler(script, under_way, function);
    JS_FreeValue(script->js, function);
    const bool failed = !vx_script_leave(script, outcome, what);
    under_way->failed |= failed;
    if (failed && of_a_type && form->vetoable && !under_way->vetoed) {
        under_way->vetoed = true;
        snprintf(under_way->reason, sizeof under_way->reason, "the mod %s failed to check it",
                 script->mod);
    }
    return true;
}

static uint32_t blamed(const vx_actor *actor) {
    return actor ? vx_blame_player(actor->level, actor) : 0;
}

/* For an event that no player caused directly: the player whom it follows from, or 0. */
static uint32_t causing_player(const vx_delivery *under_way, const handler *entry) {
    const vx_event *event = under_way->event;
    if (under_way->player || under_way->saved)
        return 0;
    if (event->kind == VX_ON_STEP)
        return entry->player;
    return blamed(event->other) ? blamed(event->other) : blamed(event->actor);
}

/* False if this step has none left for it. */
static bool find_time(vx_script *script, const vx_delivery *under_way, uint32_t behind,
                      vx_cause_scope *cause) {
    const vx_event_form *form = &vx_event_forms[under_way->event->kind];
    if (under_way->player) {
        *cause = vx_cause_begin(script, under_way->player, VX_CAUSE_DIRECT);
        return !vx_causes_reserve_is_spent(script->scripts);
    }
    if (form->report && !behind)
        return vx_cause_begin_report(script, form->vetoable, cause);
    *cause = vx_cause_begin(script, behind, VX_CAUSE_FOLLOW_UP);
    return true;
}

void vx_handlers_call(vx_script *script, vx_delivery *under_way) {
    vx_handlers_call_down_to(script, under_way, VX_NO_PRIORITY);
}

static void call_down_to(vx_script *script, vx_delivery *under_way, int least) {
    events *all = events_of(script);
    if (!under_way->serial)
        under_way->serial = ++all->last_serial;
    under_way->outer = all->current;
    all->current = under_way;
    const handler *entry;
    while (!under_way->vetoed && !under_way->unfinished && (entry = next_handler(all, under_way)) &&
           entry->priority >= least) {
        const uint32_t behind = causing_player(under_way, entry);
        if ((entry->accepts && !entry->accepts(script, under_way, entry->key)) ||
            (under_way->event->kind == VX_ON_STEP &&
             vx_cause_check(script->scripts, behind, VX_CAUSE_FOLLOW_UP))) {
            pass(under_way, entry);
            continue;
        }
        vx_cause_scope cause = {0};
        under_way->unfinished = !all->listening || !find_time(script, under_way, behind, &cause) ||
                                !call_next(script, under_way, entry);
        vx_cause_end(&cause);
    }
    all->current = under_way->outer;
}

void vx_handlers_call_down_to(vx_script *script, vx_delivery *under_way, int least) {
    if (under_way->saved) { /* the backlog has set its world */
        call_down_to(script, under_way, least);
        return;
    }
    const vx_event *event = under_way->event;
    const vx_world_scope scope = vx_world_scope_begin(
        script->scripts,
        vx_event_forms[event->kind].worldless ? script->scripts->worlds->main : event->game);
    call_down_to(script, under_way, least);
    vx_world_scope_end(&scope);
}

/* ---- The part ---- */

/* False if any handler failed or could not be called. */
static bool tell_one(vx_script *script, vx_event event) {
    if (!vx_handlers_exist(script, event.kind))
        return true;
    vx_delivery delivery = {.event = &event};
    vx_level_lock(vx_game_level(script->scripts->worlds->main));
    vx_handlers_call(script, &delivery);
    vx_level_unlock(vx_game_level(script->scripts->worlds->main));
    return !delivery.failed && !delivery.unfinished;
}

static void install(vx_script *script) {
    static const vx_js_member members[] = {{"on", .function = on}};
    vx_js_define(script->js, script->exports, members, VX_COUNT(members));
}

static void follow_start(vx_script *script) {
    events *all = events_of(script);
    if (all->start_state != VX_START_PENDING || script->state != VX_SCRIPT_RUNNING)
        return;
    bool pending = false;
    VX_EACH (promise, &all->start_promises) {
        const JSPromiseStateEnum state = JS_PromiseState(script->js, *promise);
        pending |= state == JS_PROMISE_PENDING;
        if (state == JS_PROMISE_REJECTED) {
            all->start_state = VX_START_FAILED;
            return;
        }
    }
    if (!pending || ++all->start_steps > MAX_START_SECONDS * 1000 / VX_STEP_MS)
        all->start_state = VX_START_DONE;
}

static void start(vx_script *script, vx_script *previous) {
    events_of(script)->listening = true;
    vx_script_allow_start(script);
    if (!tell_one(script, (vx_event){VX_ON_START, .flag = previous != NULL}))
        events_of(script)->start_state = VX_START_FAILED;
    follow_start(script);
}

void vx_handlers_step(vx_script *script, int priority) {
    vx_game *game = script->scripts->worlds->main;
    if (game->engine->state != VX_GAME_PLAYING || script->share.rest ||
        vx_handlers_priority_below(script, VX_ON_STEP, priority + 1) != priority)
        return;
    vx_delivery delivery = {.event =
                                &(vx_event){VX_ON_STEP, .number = vx_share_seconds(&script->share)},
                            .progress = {.last_serial = INT64_MAX, .last_priority = priority + 1}};
    vx_level_lock(vx_game_level(game));
    vx_handlers_call_down_to(script, &delivery, priority);
    vx_level_unlock(vx_game_level(game));
}

static void step(vx_script *script) {
    follow_start(script);
    vx_handlers_step(script, 0);
}

static void stop(vx_script *script, vx_script *next) {
    tell_one(script, (vx_event){VX_ON_STOP, .flag = next != NULL});
    events_of(script)->listening = false;
}

static void release(vx_script *script) {
    events *all = events_of(script);
    for (size_t kind = 0; kind < VX_EVENT_KINDS; kind++) {
        VX_EACH (entry, &all->handlers[kind])
            JS_FreeValue(script->js, entry->function);
        vx_array_free(&all->handlers[kind]);
    }
    VX_EACH (promise, &all->start_promises)
        JS_FreeValue(script->js, *promise);
    vx_array_free(&all->start_promises);
}

const vx_script_part vx_events_part = {.state_size = sizeof(events),
                                       .install = install,
                                       .start = start,
                                       .step = step,
                                       .stop = stop,
                                       .release = release};
