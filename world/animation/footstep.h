#pragma once

#include "world/level/level.h"

/* Plays the step sound of the block under the actor, if it stands on one. */
void vx_sound_footstep(vx_level *level, const vx_actor *actor);
