/* An event's members as a mod sees them, also after the event has waited. */
#pragma once

#include "server/scripts/runtime/roster.h"

/* A plain object with the members. `waiting` is NULL unless the event has waited. */
JSValue vx_js_new_event(vx_script *script, const vx_event *event, const vx_waiting_event *waiting);

/* Copies what the members of `waiting->event` point to. */
void vx_event_members_save(vx_waiting_event *waiting);
void vx_event_members_free(vx_waiting_event *waiting);
