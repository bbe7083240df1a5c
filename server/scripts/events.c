#include "server/scripts/events.h"

#include <inttypes.h>

#include "core/log.h"
#include "core/text.h"
#include "server/scripts/actors.h"
#include "server/scripts/part.h"
#include "server/state.h"

enum { MAX_HANDLERS = 256 /* for one event in one mod */, MAX_DAMAGE = 1000000 };

/* Beside `name`, each text is what scripts call that member of vx_script_event. */
typedef struct event_form {
    const char *name;
    const char *actor, *other, *text, *key, *at, *number, *flag;
    bool vetoable;
    unsigned guard; /* its bit of vx_mod.guards, if it has one */
} event_form;

#define BLOCK_EDIT .actor = "player", .at = "at", .text = "id"
static const event_form FORMS[VX_SCRIPT_EVENT_KINDS] = {
    [VX_ON_START] = {"start", .flag = "reloaded"},
    [VX_ON_STOP] = {"stop", .flag = "reloading"},
    [VX_ON_STEP] = {"step", .number = "seconds"},
    [VX_ON_LOGIN] = {"login", .text = "name", .key = "key", .vetoable = true,
                     .guard = 1U << VX_GUARD_LOGIN},
    [VX_ON_JOIN] = {"join", .actor = "player"},
    [VX_ON_LEAVE] = {"leave", .actor = "player"},
    [VX_ON_CHAT] = {"chat", .actor = "player", .text = "text", .vetoable = true,
                    .guard = 1U << VX_GUARD_CHAT},
    [VX_ON_PLACE] = {"place", BLOCK_EDIT, .number = "orientation", .vetoable = true,
                     .guard = 1U << VX_GUARD_PLACE},
    [VX_ON_REMOVE] = {"remove", BLOCK_EDIT, .vetoable = true, .guard = 1U << VX_GUARD_REMOVE},
    [VX_ON_PLACED] = {"placed", BLOCK_EDIT, .number = "orientation"},
    [VX_ON_REMOVED] = {"removed", BLOCK_EDIT},
    [VX_ON_HIT] = {"hit", .actor = "player", .other = "target", .number = "damage",
                   .vetoable = true, .guard = 1U << VX_GUARD_HIT},
    [VX_ON_USE] = {"use", .actor = "player", .other = "target", .vetoable = true,
                   .guard = 1U << VX_GUARD_USE},
    [VX_ON_OVERLAP] = {"overlap", .actor = "trigger", .other = "actor", .flag = "entered"},
    [VX_ON_DEATH] = {"death", .actor = "actor", .other = "attacker", .vetoable = true},
    [VX_ON_RESPAWN] = {"respawn", .actor = "player"},
    [VX_ON_ANIMATION] = {"animation", .actor = "actor", .text = "name"},
};

typedef struct handler {
    int64_t serial;
    JSValue function;
} handler;

/* One event on its way through one mod. */
typedef struct delivery {
    vx_script_event *event;
    int64_t serial;
    bool vetoed;
    char reason[VX_MAX_NOTICE + 1];
    struct delivery *outer; /* the one whose handler caused it */
} delivery;

typedef struct events {
    VX_ARRAY(handler) handlers[VX_SCRIPT_EVENT_KINDS]; /* by rising serial */
    int64_t last_serial;
    delivery *current;
    bool listening; /* from "start" to "stop" */
} events;

static events *events_of(const vx_script *script) {
    return script->parts[VX_PART_EVENTS];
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
    VX_EACH (entry, &all->handlers[kind]) {
        if (entry->serial != serial_in(js, data))
            continue;
        JSValue function = entry->function;
        const handler *last = all->handlers[kind].items + --all->handlers[kind].count;
        memmove(entry, entry + 1, (size_t)(last - entry) * sizeof *entry);
        JS_FreeValue(js, function);
        break;
    }
    return JS_UNDEFINED;
}

static vx_err find_kind(const char *name, int *kind) {
    vx_nearest nearest = {.word = name};
    for (*kind = 0; *kind < VX_SCRIPT_EVENT_KINDS; ++*kind) {
        if (strcmp(FORMS[*kind].name, name) == 0)
            return VX_OK;
        vx_nearest_offer(&nearest, FORMS[*kind].name);
    }
    return vx_fail(VX_ERR_NOT_FOUND, "there is no event \"%s\"; the nearest is \"%s\"", name,
                   nearest.best);
}

VX_JS_FUNCTION(on) {
    char name[VX_ID_SIZE];
    int kind;
    events *all = events_of(call->script);
    VX_TRY(vx_js_string(call, vx_js_arg(call, 0), "the event's name", name, sizeof name));
    VX_TRY(find_kind(name, &kind));
    VX_TRY(vx_js_function(call, vx_js_arg(call, 1), "the handler"));
    if (all->handlers[kind].count == MAX_HANDLERS)
        return vx_fail(VX_ERR_LIMIT, "a mod may have %d handlers of one event", MAX_HANDLERS);
    VX_TRY(vx_js_return(call, new_closure(call->js, remove_handler, kind, ++all->last_serial)));
    handler added = {all->last_serial, JS_DupValue(call->js, vx_js_arg(call, 1))};
    vx_array_push(&all->handlers[kind], added);
    return VX_OK;
}

VX_JS_FUNCTION(record_veto) {
    delivery *under_way = events_of(call->script)->current;
    while (under_way && under_way->serial != serial_in(call->js, &call->self))
        under_way = under_way->outer;
    if (!under_way)
        return vx_fail(VX_ERR_REFUSED, "it is too late to veto: the event is over");
    under_way->vetoed = true; /* even if the reason is of no use */
    if (vx_js_absent(vx_js_arg(call, 0)))
        return VX_OK;
    return vx_js_string(call, vx_js_arg(call, 0), "the reason", under_way->reason,
                        sizeof under_way->reason);
}

/* A closure, so that it also works when taken out of the event. */
static JSValue veto(JSContext *js, JSValueConst self, int count, JSValueConst *arguments, int magic,
                    JSValue *data) {
    (void)self;
    return record_veto(js, data[0], count, arguments, magic);
}

/* ---- Delivery to one mod ---- */

/* Takes over `value`. */
static bool put(JSContext *js, JSValueConst object, const char *name, JSValue value) {
    return !JS_IsException(value) &&
           JS_DefinePropertyValueStr(js, object, name, value, JS_PROP_C_W_E) >= 0;
}

static JSValue new_event_object(vx_script *script, const delivery *under_way) {
    const vx_script_event *event = under_way->event;
    const event_form *form = &FORMS[event->kind];
    JSContext *js = script->js;
    JSValue object = JS_NewObject(js);
#define PUT(member, value) (!form->member || put(js, object, form->member, value))
    if (!JS_IsException(object) && PUT(actor, vx_js_actor(script, event->actor)) &&
        PUT(other, vx_js_actor(script, event->other)) &&
        PUT(at, vx_js_new_block_pos(js, event->at)) && PUT(text, JS_NewString(js, event->text)) &&
        PUT(key, JS_NewString(js, event->key)) && PUT(number, JS_NewFloat64(js, event->number)) &&
        PUT(flag, JS_NewBool(js, event->flag)) &&
        (!form->vetoable || put(js, object, "veto", new_closure(js, veto, 0, under_way->serial))))
        return object;
    JS_FreeValue(js, object);
    return JS_EXCEPTION;
}

VX_JS_FUNCTION(take_damage) {
    JSValueConst damage;
    VX_TRY(vx_js_option(call, call->self, "damage", &damage));
    return vx_js_number(call, damage, "damage", 0, MAX_DAMAGE,
                        &events_of(call->script)->current->event->number);
}

static JSValue call_handler(vx_script *script, const delivery *under_way, JSValueConst function) {
    JSContext *js = script->js;
    JSValue object = new_event_object(script, under_way);
    if (JS_IsException(object))
        return object;
    JSValue outcome = JS_Call(js, function, JS_UNDEFINED, 1, &object);
    if (under_way->event->kind == VX_ON_HIT && !JS_IsException(outcome)) {
        JS_FreeValue(js, outcome);
        outcome = take_damage(js, object, 0, NULL, 0);
    }
    JS_FreeValue(js, object);
    return outcome;
}

/* Handlers come and go meanwhile. One added since the event began does not hear of it. */
static const handler *next_handler(const events *all, const delivery *under_way, int64_t after) {
    VX_EACH (entry, &all->handlers[under_way->event->kind])
        if (entry->serial > after)
            return entry->serial < under_way->serial ? entry : NULL;
    return NULL;
}

/* False if any handler failed or could not be called. */
static bool deliver(vx_script *script, delivery *under_way) {
    events *all = events_of(script);
    bool answered = all->listening && script->state == VX_SCRIPT_RUNNING && !script->out_of_time;
    if (!answered || !all->handlers[under_way->event->kind].count)
        return answered;
    char what[32] = "the event ";
    vx_text_copy(what + strlen(what), sizeof what - strlen(what),
                 FORMS[under_way->event->kind].name);
    under_way->serial = ++all->last_serial;
    under_way->outer = all->current;
    all->current = under_way;
    const handler *entry;
    for (int64_t last = 0; !under_way->vetoed && (entry = next_handler(all, under_way, last));) {
        last = entry->serial;
        if (!vx_script_enter(script)) {
            answered = false;
            break;
        }
        JSValue function = JS_DupValue(script->js, entry->function);
        JSValue outcome = call_handler(script, under_way, function);
        JS_FreeValue(script->js, function);
        answered &= vx_script_leave(script, outcome, what);
    }
    all->current = under_way->outer;
    return answered;
}

/* ---- Delivery to all ---- */

static bool guards(const vx_server *server, const char *name, vx_script_event_kind kind) {
    VX_EACH (mod, &server->mods.all)
        if (strcmp(mod->name, name) == 0)
            return mod->guards & FORMS[kind].guard;
    return false;
}

static vx_err ask_mod(vx_server *server, const vx_scripted_mod *mod, vx_script_event *event) {
    delivery under_way = {.event = event};
    const uint32_t player = mod->script ? vx_cause_of_actor(server, event->actor) : 0;
    const vx_cause_scope cause = vx_cause_begin(mod->script, player, VX_CAUSE_DIRECT);
    bool answered = mod->script && deliver(mod->script, &under_way);
    vx_cause_end(&cause);
    char reason[sizeof under_way.reason];
    if (under_way.vetoed && under_way.reason[0])
        return vx_fail(VX_ERR_REFUSED, "%s",
                       vx_text_escape(reason, sizeof reason, under_way.reason));
    if (under_way.vetoed)
        return vx_fail(VX_ERR_REFUSED, "the mod %s does not allow that", mod->name);
    if (!answered && guards(server, mod->name, event->kind))
        return vx_fail(VX_ERR_REFUSED, "the mod %s guards this action, and %s", mod->name,
                       mod->script ? "failed to check it" : "is switched off; tell an admin");
    return VX_OK;
}

vx_err vx_events_ask(vx_server *server, vx_script_event *event) {
    vx_err err = VX_OK;
    vx_level_lock(vx_server_level(server));
    for (size_t i = 0; !err && i < server->scripts.mods.count; i++)
        err = ask_mod(server, &server->scripts.mods.items[i], event);
    /* Unlocking can run scripts, whose own failures would replace the message. */
    char reason[VX_ERROR_MESSAGE_SIZE];
    vx_text_copy(reason, sizeof reason, err ? vx_error_message() : "");
    vx_level_unlock(vx_server_level(server));
    return err ? vx_fail(err, "%s", reason) : VX_OK;
}

void vx_events_tell(vx_server *server, vx_script_event event) {
    (void)vx_events_ask(server, &event); /* these have neither a veto nor a guard */
}

/* ---- The level's events ---- */

static void on_crossing(void *server, vx_actor *trigger, vx_actor_id id, bool entered) {
    vx_log_debug("actor %" PRIu64 " %s trigger %" PRIu64, id, entered ? "entered" : "left",
                 trigger->id);
    vx_actor *actor = vx_level_find(vx_server_level(server), id);
    if (actor)
        vx_events_tell(server, (vx_script_event){VX_ON_OVERLAP, trigger, actor, .flag = entered});
}

static void on_animation(vx_level *level, vx_actor *actor, const char *name) {
    vx_events_tell(level->host, (vx_script_event){VX_ON_ANIMATION, actor, .text = name});
}

static bool may_die(vx_level *level, vx_actor *actor, vx_actor *attacker) {
    return !vx_events_ask(
        level->host, &(vx_script_event){.kind = VX_ON_DEATH, .actor = actor, .other = attacker});
}

void vx_events_watch_level(vx_server *server) {
    vx_level *level = vx_server_level(server);
    level->host = server;
    level->trigger_listener = (vx_trigger_listener){server, on_crossing};
    level->on_animation_event = on_animation;
    level->may_die = may_die;
}

/* ---- The part ---- */

static void tell_one(vx_script *script, vx_script_event event) {
    vx_level_lock(vx_server_level(script->server));
    deliver(script, &(delivery){.event = &event});
    vx_level_unlock(vx_server_level(script->server));
}

static void install(vx_script *script) {
    static const vx_js_member members[] = {{"on", .function = on}};
    vx_js_define(script->js, script->exports, members, VX_COUNT(members));
}

static void start(vx_script *script, vx_script *previous) {
    events_of(script)->listening = true;
    tell_one(script, (vx_script_event){VX_ON_START, .flag = previous != NULL});
}

static void step(vx_script *script) {
    if (script->server->engine->state == VX_GAME_PLAYING)
        tell_one(script, (vx_script_event){VX_ON_STEP, .number = VX_STEP_MS / 1000.0});
}

static void stop(vx_script *script, vx_script *next) {
    tell_one(script, (vx_script_event){VX_ON_STOP, .flag = next != NULL});
    events_of(script)->listening = false;
}

static void release(vx_script *script) {
    events *all = events_of(script);
    for (size_t kind = 0; kind < VX_SCRIPT_EVENT_KINDS; kind++) {
        VX_EACH (entry, &all->handlers[kind])
            JS_FreeValue(script->js, entry->function);
        vx_array_free(&all->handlers[kind]);
    }
}

const vx_script_part vx_events_part = {.state_size = sizeof(events),
                                       .install = install,
                                       .start = start,
                                       .step = step,
                                       .stop = stop,
                                       .release = release};
