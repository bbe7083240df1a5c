/* What a module declares, checked and in the factory's terms. */
#pragma once

#include "server/modules/library.h"
#include "world/level/level.h"

typedef struct vx_module vx_module;

/* The `user` of its `type`. */
typedef struct vx_native_type {
    vx_component_type type;
    vx_property properties[VX_MAX_PROPERTIES];
    const vx_module_component *declared;
    vx_module *module;
    uint64_t reported; /* a bit for each property whose bad value has been logged */
} vx_native_type;

struct vx_module {
    struct vx_modules *modules;
    char name[VX_NAMESPACE_SIZE];
    const char *version;
    vx_library library;
    VX_ARRAY(vx_native_type *) types;
    VX_ARRAY(vx_class) classes; /* the factory takes over their components */
    uint32_t author;            /* its number in the history of blocks; 0 until it is needed */
    bool leaving;               /* its last callbacks are running */
};

/* Links a library that was read, and takes it over. The classes have no components yet. */
vx_err vx_module_open(const char *name, vx_library *library, vx_module **opened);
/* Gives the classes their components, and checks that everything fits the level. It changes no
 * type or class of the level. `old`, which may be NULL, is the build that this one will replace. */
vx_err vx_module_prepare(vx_module *module, const vx_module *old, vx_level *level);
/* Adds what `json`, which may be NULL, says. Free the components after a failure too. */
vx_err vx_module_read_components(const char *json, vx_level *level, vx_class *type);
bool vx_module_has_class(const vx_module *module, const vx_id *id);
void vx_module_close(vx_module *module);
