/* The game's events, told to each mod's script in load order. */
#pragma once

#include "server/game/events.h"

typedef struct vx_scripts vx_scripts;

/* It refuses an action if a mod vetoes it, or if one that guards it cannot
 * answer. A mod that cannot hear a report now does so later. */
vx_err vx_scripts_offer_event(vx_scripts *scripts, vx_event *event);
/* Before anything else in a step: delivers the events that have waited. */
void vx_events_catch_up(vx_scripts *scripts);
