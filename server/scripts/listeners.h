/* One mod's handlers of the events that mods emit. */
#pragma once

#include "server/scripts/runtime/bind.h"

typedef struct vx_listener {
    vx_key event;
    int64_t serial;
    int priority;
    JSValue function;
} vx_listener;

typedef VX_ARRAY(vx_listener) vx_listeners;

/* `name` is MOD:EVENT, or EVENT for one of the calling mod's. Yields the first form. */
vx_err vx_listener_event(const vx_js_call *call, const char *name, char event[VX_ID_SIZE]);
/* For on(): returns the function that removes it. */
vx_err vx_listener_add(vx_js_call *call, const char *name, JSValueConst function, int priority);
/* In the order added. */
const vx_listeners *vx_listeners_of(const vx_script *script);
/* NULL once it is removed. */
const vx_listener *vx_listener_find(const vx_script *script, int64_t serial);
