/* The game's events, told to the mods' handlers by priority, and otherwise in load order. */
#pragma once

#include "server/game/events.h"

typedef struct vx_scripts vx_scripts;
typedef struct vx_scripted_mod vx_scripted_mod;

/* It refuses an action if a mod vetoes it, or if one that guards it cannot
 * answer. A mod that cannot hear a report now does so later. */
vx_err vx_scripts_offer_event(vx_scripts *scripts, vx_event *event);
/* A report for one mod, which has a script. */
void vx_scripts_tell_mod(vx_scripts *scripts, vx_scripted_mod *mod, vx_event event);
/* Raises "step" for the priorities between these two, which are both left out. */
void vx_scripts_tell_step(vx_scripts *scripts, int above, int below);
/* Before anything else in a step: delivers the events that have waited. */
void vx_events_catch_up(vx_scripts *scripts);
