/* The component base:inventory. Its stacks are saved with the actor, in the step that changes them.
 */
#pragma once

#include "world/items/items.h"
#include "world/level/builtin.h"
#include "world/level/component.h"

extern const vx_component_type vx_inventory_type;

/* NULL if the actor has no such component, or has been stored for the last time. */
vx_inventory *vx_actor_inventory(const vx_level *level, const vx_actor *actor);
