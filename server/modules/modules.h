/* The native modules that are loaded. Never while a level is locked. */
#pragma once

#include "server/modules/definition.h"
#include "server/worlds/worlds.h"

/* All zeroes but for `worlds` at the start. */
typedef struct vx_modules {
    vx_worlds *worlds;
    VX_ARRAY(vx_module *) loaded;
    vx_subscriber subscriber;
} vx_modules;

/* NULL unless it is loaded. */
vx_module *vx_modules_find(const vx_modules *modules, const char *name);

/* Subscribes to the game, and loads those of modules.load. It comes before the mods' classes, which
 * may use their components. */
vx_err vx_modules_start(vx_modules *modules);
/* Takes over a library that was read, and loads it, in place of the module's present build if there
 * is one. A failure changes nothing. Afterwards call vx_common_wake_actors(). */
vx_err vx_modules_load(vx_modules *modules, const char *name, vx_library *library);
/* Its components go dormant, and so do the saved actors of its classes. */
void vx_modules_unload(vx_modules *modules, vx_module *module);
/* After the last save, and before the level goes. */
void vx_modules_free(vx_modules *modules);
