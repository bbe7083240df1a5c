/* emit(): a mod's own events, told at once to the handlers of all mods. */
#include <stdio.h>

#include "server/scripts/listeners.h"
#include "server/scripts/runtime/part.h"
#include "server/scripts/together/parcel.h"
#include "server/scripts/together/provided.h"

typedef struct emission {
    char name[VX_ID_SIZE];
    vx_writer data; /* a parcel */
    bool vetoed;
} emission;

/* One handler's call. */
typedef struct hearing {
    emission *event;
    int64_t serial;
    struct hearing *outer;
} hearing;

typedef struct hearings {
    hearing *current;
    int64_t last_serial;
} hearings;

typedef struct turn {
    vx_script *script;
    int64_t serial;
    int priority;
    size_t order; /* among those of one priority */
} turn;

typedef VX_ARRAY(turn) turns;

static hearings *hearings_of(const vx_script *script) {
    return script->parts[VX_PART_EMIT];
}

/* `self` is the hearing's serial. */
VX_JS_FUNCTION(record_veto) {
    int64_t serial = 0;
    JS_ToInt64(call->js, &serial, call->self);
    const hearing *under_way = hearings_of(call->script)->current;
    while (under_way && under_way->serial != serial)
        under_way = under_way->outer;
    if (!under_way)
        return vx_fail(VX_ERR_REFUSED, "it is too late to veto: the event is over");
    under_way->event->vetoed = true;
    return VX_OK;
}

static JSValue veto(JSContext *js, JSValueConst self, int count, JSValueConst *arguments, int magic,
                    JSValue *data) {
    (void)self;
    return record_veto(js, data[0], count, arguments, magic);
}

static JSValue new_event_object(vx_script *script, const hearing *under_way) {
    JSContext *js = script->js;
    vx_reader parcel = vx_reader_of(vx_writer_bytes(&under_way->event->data));
    JSValue object = parcel.size ? vx_parcel_unpack(script, &parcel) : JS_NewObject(js);
    JSValue serial = JS_NewInt64(js, under_way->serial);
    static const char *const names[] = {"veto", "vetoSilently"};
    /* Not enumerable, so that the event can be stored or passed on. */
    for (size_t i = 0; i < VX_COUNT(names) && JS_IsObject(object); i++)
        JS_DefinePropertyValueStr(js, object, names[i],
                                  JS_NewCFunctionData(js, veto, 0, 0, 1, &serial),
                                  JS_PROP_CONFIGURABLE | JS_PROP_WRITABLE);
    return object;
}

/* False if it failed or could not be called. */
static bool call_handler(vx_script *script, JSValueConst handler, emission *event) {
    if (!vx_script_enter(script))
        return false;
    hearings *own = hearings_of(script);
    hearing under_way = {event, ++own->last_serial, own->current};
    own->current = &under_way;
    JSValue function = JS_DupValue(script->js, handler);
    JSValue object = new_event_object(script, &under_way);
    JSValue outcome =
        JS_IsException(object) ? object : JS_Call(script->js, function, JS_UNDEFINED, 1, &object);
    JS_FreeValue(script->js, object);
    JS_FreeValue(script->js, function);
    char what[sizeof event->name + 16];
    snprintf(what, sizeof what, "the event %s", event->name);
    const bool succeeded = vx_script_leave(script, outcome, what);
    own->current = under_way.outer;
    return succeeded;
}

static int compare_turns(const void *a, const void *b) {
    const turn *left = a, *right = b;
    if (left->priority != right->priority)
        return right->priority - left->priority;
    return left->order < right->order ? -1 : 1;
}

static void list_turns(const vx_scripts *scripts, const char *name, turns *all) {
    const vx_key key = vx_key_string(name);
    VX_EACH (mod, &scripts->mods) {
        if (!mod->script)
            continue;
        VX_EACH (each, vx_listeners_of(mod->script))
            if (each->event.low == key.low && each->event.high == key.high)
                vx_array_push(all, (turn){mod->script, each->serial, each->priority, all->count});
    }
    if (all->count > 1)
        qsort(all->items, all->count, sizeof(turn), compare_turns);
}

static vx_err tell_all(vx_js_call *call, const turns *all, emission *event) {
    bool answered = true;
    for (size_t i = 0; i < all->count && !event->vetoed; i++) {
        vx_script *script = all->items[i].script;
        const vx_listener *listener = vx_listener_find(script, all->items[i].serial);
        if (!listener)
            continue;
        if (vx_script_overdue(call->script))
            return vx_js_thrown();
        if (!vx_script_may_hear(script)) {
            answered = false;
            continue;
        }
        const vx_script_loan loan = vx_script_borrow(script, call->script, false);
        answered &= call_handler(script, listener->function, event);
        vx_script_repay(&loan);
    }
    return vx_js_return(call, JS_NewBool(call->js, answered && !event->vetoed));
}

static vx_err read_event(vx_js_call *call, emission *event) {
    char name[VX_ID_SIZE];
    JSValueConst data = vx_js_arg(call, 1);
    VX_TRY(vx_js_string(call, vx_js_arg(call, 0), "the event's name", name, sizeof name));
    VX_TRY(vx_listener_event(call, name, event->name));
    const size_t length = strlen(call->script->mod);
    if (strncmp(event->name, call->script->mod, length) != 0 || event->name[length] != ':')
        return vx_fail(VX_ERR_REFUSED, "%s is another mod's event", event->name);
    if (vx_js_absent(data))
        return VX_OK;
    VX_TRY(vx_context(vx_parcel_pack(call, &data, 1, &event->data), "the event %s", event->name));
    return vx_parcel_is_object(vx_writer_bytes(&event->data))
               ? VX_OK
               : vx_fail(VX_ERR_INVALID, "an event's data must be a plain object");
}

VX_JS_FUNCTION(emit) {
    VX_TRY(vx_js_running(call));
    VX_TRY(vx_check_call_depth(call->scripts));
    emission event = {0};
    turns all = {0};
    vx_err err = read_event(call, &event);
    if (!err) {
        list_turns(call->scripts, event.name, &all);
        call->scripts->call_depth++;
        err = tell_all(call, &all, &event);
        call->scripts->call_depth--;
    }
    vx_array_free(&all);
    vx_writer_free(&event.data);
    return err;
}

static void install(vx_script *script) {
    vx_js_define(script->js, script->exports, &(vx_js_member){"emit", .function = emit}, 1);
}

const vx_script_part vx_emit_part = {.state_size = sizeof(hearings), .install = install};
