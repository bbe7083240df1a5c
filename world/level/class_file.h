/* Classes that are data: game/MOD/classes/NAME.json is the class MOD:NAME. */
#pragma once

#include "world/level/level.h"

/* Adds all of the mod's classes, or none of them. The level must have its `resources`. */
vx_err vx_classes_load(vx_level *level, const char *mod);
/* Adds one class, from its file as that is now. */
vx_err vx_class_load(vx_level *level, const vx_id *id);
