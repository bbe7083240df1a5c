/* What the server keeps of a module. */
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
    struct vx_worlds *worlds;      /* NULL until it is installed */
    void (*before_callback)(void); /* may be NULL */
    char name[VX_NAMESPACE_SIZE];
    const char *version;
    vx_library library;
    VX_ARRAY(vx_native_type *) types;
    VX_ARRAY(vx_class) classes; /* the factory takes over their components */
    vx_actor_list nearby;       /* scratch for searches */
    uint32_t author;            /* its number in the history of blocks; 0 until it is needed */
    bool reported_damage;       /* a bad one that it gave a hit has been logged */
    bool sending;               /* it is in its call of travel() */
    bool leaving;               /* its last callbacks are running */
};
