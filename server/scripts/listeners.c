#include "server/scripts/listeners.h"

#include <stdio.h>

#include "server/scripts/runtime/part.h"

enum { MAX_LISTENERS = 1024, MAX_EVENT_NAME = 60 };

typedef struct listeners {
    vx_listeners all;
    int64_t last_serial;
} listeners;

static listeners *state_of(const vx_script *script) {
    return script->parts[VX_PART_LISTENERS];
}

const vx_listeners *vx_listeners_of(const vx_script *script) {
    return &state_of(script)->all;
}

const vx_listener *vx_listener_find(const vx_script *script, int64_t serial) {
    VX_EACH (each, vx_listeners_of(script))
        if (each->serial == serial)
            return each;
    return NULL;
}

vx_err vx_listener_event(const vx_js_call *call, const char *name, char event[VX_ID_SIZE]) {
    const char *colon = strchr(name, ':'), *own = colon ? colon + 1 : name;
    char mod[VX_ID_SIZE];
    char *typed = colon ? vx_format("%.*s", (int)(colon - name), name) : NULL;
    const vx_err err = vx_mod_name_parse(typed ? typed : call->script->mod, mod);
    free(typed);
    VX_TRY(err);
    const size_t length =
        strspn(own, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-./");
    if (own[length] || !length || length > MAX_EVENT_NAME)
        return vx_fail(VX_ERR_INVALID, "an event's name is 1 to %d of A-Z, a-z, 0-9, _, -, . and /",
                       MAX_EVENT_NAME);
    snprintf(event, VX_ID_SIZE, "%.*s:%.*s", VX_NAMESPACE_SIZE - 1, mod, MAX_EVENT_NAME, own);
    return VX_OK;
}

/* `self` is the serial. */
VX_JS_FUNCTION(remove_listener) {
    vx_listeners *all = &state_of(call->script)->all;
    int64_t serial = 0;
    JS_ToInt64(call->js, &serial, call->self);
    const vx_listener *found = vx_listener_find(call->script, serial);
    if (!found)
        return VX_OK;
    const size_t place = (size_t)(found - all->items);
    JSValue function = found->function;
    memmove(all->items + place, found + 1, (--all->count - place) * sizeof *found);
    JS_FreeValue(call->js, function);
    return VX_OK;
}

static JSValue remover(JSContext *js, JSValueConst self, int count, JSValueConst *arguments,
                       int magic, JSValue *data) {
    (void)self;
    return remove_listener(js, data[0], count, arguments, magic);
}

vx_err vx_listener_add(vx_js_call *call, const char *name, JSValueConst function, int priority) {
    listeners *own = state_of(call->script);
    char event[VX_ID_SIZE];
    VX_TRY(vx_listener_event(call, name, event));
    if (own->all.count == MAX_LISTENERS)
        return vx_fail(VX_ERR_LIMIT, "a mod may have %d handlers of mods' events", MAX_LISTENERS);
    JSValue serial = JS_NewInt64(call->js, ++own->last_serial);
    VX_TRY(vx_js_return(call, JS_NewCFunctionData(call->js, remover, 0, 0, 1, &serial)));
    vx_array_push(&own->all, (vx_listener){vx_key_string(event), own->last_serial, priority,
                                           JS_DupValue(call->js, function)});
    return VX_OK;
}

static void release(vx_script *script) {
    vx_array_free(&state_of(script)->all);
}

const vx_script_part vx_listeners_part = {.state_size = sizeof(listeners), .release = release};
