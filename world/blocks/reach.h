/* Where a player may edit. The server enforces this rule, and a client may ask it beforehand. */
#pragma once

#include "world/blocks/world.h"

/* The nearest point of the block's cube must be within `reach` metres of `eye`, and some part of
 * the cube in sight, with no solid shape between. What is at `at` itself does not matter.
 * VX_ERR_REFUSED or _NOT_LOADED, with a message for the player. */
vx_err vx_check_reach(const vx_world *world, vx_pos eye, vx_ivec3 at, float reach);
