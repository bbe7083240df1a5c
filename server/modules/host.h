/* What a module can ask of the server. */
#pragma once

#include "server/modules/loaded.h"

/* What lies behind the `self` of a callback. */
typedef struct vx_module_context {
    vx_module_self self; /* first */
    vx_module *module;
    vx_actor *actor; /* whose component is called; NULL in an event */
    uint32_t player; /* whom the callback answers, or 0 */
} vx_module_context;

extern const vx_module_host vx_module_functions;
