/* One mod's handlers of events. */
#pragma once

#include <limits.h>

#include "proto/packets.h"
#include "server/scripts/runtime/bind.h"

enum {
    VX_MAX_PRIORITY = 1000, /* and as far below 0 */
    VX_NO_PRIORITY = INT_MIN,
};

/* The delivery of one event to one mod's handlers. */
typedef struct vx_delivery {
    vx_event *event;
    uint32_t player;                      /* who caused it, or 0 */
    const struct vx_waiting_event *saved; /* if it has waited, since its actors may be gone */
    vx_event_progress progress;

    bool failed;     /* a handler threw or was stopped */
    bool unfinished; /* there are handlers that could not be called */
    bool vetoed, silently;
    char reason[VX_MAX_NOTICE + 1];

    int64_t serial;            /* 0 until it has begun */
    struct vx_delivery *outer; /* the one whose handler caused it */
} vx_delivery;

/* A handler of "start" may be async, and add the other handlers later. */
typedef enum vx_start_state { VX_START_PENDING, VX_START_DONE, VX_START_FAILED } vx_start_state;

/* These three touch nothing in the mod's heap, so they work for one that has failed too. */
bool vx_handlers_exist(const vx_script *script, vx_event_kind kind);
/* A bit for each vx_guard that has a handler. */
unsigned vx_handlers_guards(const vx_script *script);
vx_start_state vx_handlers_start_state(const vx_script *script);

/* Must not run the mod's code. Of the pointers of an event that has waited, only the texts
 * are valid. */
typedef bool vx_handler_filter(const vx_script *script, const vx_delivery *delivery, int key);
/* For the handlers of a type of block or item: as on(), but `function` hears only the events that
 * `accepts` lets through, after the handlers of every priority. Its failure refuses the action,
 * but it does not make the mod a guard. The caller limits their number. */
void vx_handlers_add(vx_js_call *call, vx_event_kind kind, JSValueConst function,
                     vx_handler_filter *accepts, int key);

/* The highest priority under `above` that has a handler, or VX_NO_PRIORITY. It touches nothing in
 * the heap. */
int vx_handlers_priority_below(const vx_script *script, vx_event_kind kind, int above);

/* With the level locked. The second stops before the handlers whose priority is under `least`. */
void vx_handlers_call(vx_script *script, vx_delivery *under_way);
void vx_handlers_call_down_to(vx_script *script, vx_delivery *under_way, int least);
/* Raises "step" for the handlers of one priority. The mod's own step does so for 0. */
void vx_handlers_step(vx_script *script, int priority);

/* Its bit of vx_mod.guards, or 0. */
unsigned vx_event_guard(vx_event_kind kind);
/* Whether it reports what has happened, so that a mod which cannot hear it now must do so later. */
bool vx_event_is_report(vx_event_kind kind);
