/* The temporary worlds of a mod. They stay loaded, and are deleted when they have been empty for
 * long enough or the mod is taken out. A reload keeps them. */
#pragma once

#include "server/scripts/runtime/roster.h"

/* A name that no world has had. Fails while the mod has too many. */
vx_err vx_temporary_name(vx_script *script, vx_world_name *name);
void vx_temporary_add(vx_script *script, uint32_t world, double empty_seconds);
