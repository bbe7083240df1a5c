/* Changing component types and classes under living actors, in all levels that share the
 * factory. Never while one of them is locked.
 *
 * A type whose code goes away becomes dormant: it keeps its kind, and its components stay on their
 * actors and are saved as before, but nothing is called and it cannot be found by name. */
#pragma once

#include "world/level/level.h"

/* Adds the type, or replaces the one of its name, whose properties must still be readable. Actors
 * and classes keep each property whose name, type and range still fit; all else is as new. Taking
 * over from a live type calls nothing. From a dormant one, components are attached and begin play
 * afresh. It fails, changing nothing, only as vx_factory_check_component() does. Afterwards call
 * vx_actor_store_wake(), for stored components of a type that was unknown. */
vx_err vx_level_put_component(vx_level *level, const vx_component_type *type,
                              vx_component_kind *kind);
/* Calls `end_play` and `destroy` on each component, and makes the type dormant. Nothing that the
 * definition points to is used afterwards. */
void vx_level_retire_component(vx_level *level, vx_component_kind kind);

/* Adds the class, or replaces the one of its name, and takes over its `components`. Living actors
 * keep what they have, and gain the components that are new to the class. */
vx_err vx_level_put_class(vx_level *level, const vx_class *type);
