/* The replicated properties of the player and of the actors in view. */
#pragma once

#include "core/map.h"

enum { VX_CLIENT_MAX_PROPERTIES = 1024 }; /* of one actor */

/* By actor id. Properties are taken only for an actor between these two calls. */
void vx_properties_watch(vx_map *actors, uint64_t actor);
void vx_properties_forget(vx_map *actors, uint64_t actor);
void vx_properties_free(vx_map *actors);
