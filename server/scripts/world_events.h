/* Passes on to the scripts that worlds come and go, and that players move between them. */
#pragma once

#include "server/scripts/runtime/roster.h"

/* Fills in those functions of scripts->subscriber. */
void vx_scripts_follow_worlds(vx_scripts *scripts);
/* Once a step: raises "worldLoad" for those that were loaded while they were being made. */
void vx_scripts_announce_made_worlds(vx_scripts *scripts);
/* For a script that has just started: raises "worldLoad" for each world that is in play. */
void vx_scripts_tell_worlds(vx_scripts *scripts, vx_scripted_mod *mod);
