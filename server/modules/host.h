/* What a module can ask of the server. */
#pragma once

#include "server/modules/loaded.h"

/* The state behind a callback's `self` argument. */
typedef struct vx_module_context {
    vx_module_self self; /* first */
    vx_module *module;
    struct vx_game *game; /* of the component or the event */
    vx_actor *actor;      /* whose component is called; NULL in an event */
    uint32_t player;      /* the player who caused the callback, or 0 */
} vx_module_context;

extern const vx_module_host vx_module_functions;
