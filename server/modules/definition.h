/* What a module declares, checked and in the factory's terms. */
#pragma once

#include "server/modules/loaded.h"

/* Links a library that was read, and takes it over. The classes have no components yet. */
vx_err vx_module_open(const char *name, vx_library *library, vx_module **opened);
/* Gives the classes their components, and checks that everything fits the level. It changes no
 * type or class of the level. `old`, which may be NULL, is the build that this one will replace. */
vx_err vx_module_prepare(vx_module *module, const vx_module *old, vx_level *level);
/* Adds what `json`, which may be NULL, says. Free the components after a failure too. */
vx_err vx_module_read_components(const char *json, vx_level *level, vx_class *type);
bool vx_module_has_class(const vx_module *module, const vx_id *id);
void vx_module_close(vx_module *module);
