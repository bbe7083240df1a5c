/* Classes that are data: game/MOD/classes/NAME.json is the class MOD:NAME. */
#pragma once

#include "world/level/level.h"

/* Adds all of the mod's classes, or none of them. The level must have its `resources`. */
vx_err vx_classes_load(vx_level *level, const char *mod);
typedef VX_ARRAY(vx_class) vx_classes;
/* Reads all of the mod's classes and adds none. They may have the names of those that its files
 * gave before. Free the list after a failure too. */
vx_err vx_classes_read(vx_level *level, const char *mod, vx_classes *classes);
void vx_classes_free(vx_classes *classes);
/* Adds one class, from its file as that is now. */
vx_err vx_class_load(vx_level *level, const vx_id *id);
