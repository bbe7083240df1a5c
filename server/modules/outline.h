/* A copy of what modules declare, without their code. Mods' files may name those classes and
 * components, so a check of the files needs it. It may go to another thread, and outlive them. */
#pragma once

#include "core/config.h"
#include "core/dirs.h"
#include "server/assets/mods.h"
#include "server/modules/modules.h"

typedef struct vx_outlined_class {
    vx_id id;
    char *components; /* JSON, or NULL */
} vx_outlined_class;

/* All zeroes is an empty one. */
typedef struct vx_module_outline {
    VX_ARRAY(char *) names;
    VX_ARRAY(struct vx_outlined_type *) types;
    VX_ARRAY(vx_outlined_class) classes;
    bool proven; /* they are loaded, so their classes may have components that only a server has */
} vx_module_outline;

void vx_outline_take(vx_module_outline *outline, const vx_modules *modules);
/* Opens and closes each module of modules.load. Free it after a failure too. */
vx_err vx_outline_read(vx_module_outline *outline, const vx_config *config, const vx_dirs *dirs);
/* Adds it all to a level that will have no actors, and must not outlive it. Fails if one of `mods`
 * has a module's name. */
vx_err vx_outline_apply(const vx_module_outline *outline, const vx_mods *mods, vx_level *level);
void vx_outline_free(vx_module_outline *outline);
