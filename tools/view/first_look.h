/* Chooses where a newcomer looks first, in a world of planetoids. */
#pragma once

#include "view/head.h"
#include "world/blocks/world.h"

/* Turns the head to the best view of ground, sky and bodies overhead within `range` metres. False,
 * and it is left alone, unless it is on a planetoid. */
bool vx_first_look_choose(vx_head *head, vx_world *world, float range);
