/* What can be made: classes of actor and types of component, by name. */
#pragma once

#include "world/level/actor.h"

struct vx_class {
    vx_id id;
    /* Attaches the components. On failure the actor is taken apart again. */
    vx_err (*construct)(vx_level *level, vx_actor *actor);
    void *user;
    size_t instances; /* the factory's own: actors of this class, in any state */
};

/* A component type's number in this process. Never stored or sent. */
typedef uint32_t vx_component_kind;

typedef struct vx_component_type vx_component_type;

/* One component, as its callbacks see it. */
typedef struct vx_component {
    vx_level *level;
    vx_actor *actor;
    void *data;
    const vx_component_type *type;
} vx_component;

typedef void vx_component_callback(const vx_component *component);

/* Every callback is optional, and may spawn, destroy, attach and detach. */
struct vx_component_type {
    vx_id id;
    size_t size;
    vx_component_callback *on_attach;  /* at once, on zeroed data */
    vx_component_callback *begin_play; /* when the game starts, or on the next tick */
    vx_component_callback *update;     /* every frame, even while the game is stopped */
    vx_component_callback *tick;       /* every game tick, while enabled */
    vx_component_callback *end_play;   /* on stop, removal or destruction, if play had begun */
    vx_component_callback *destroy;
    void *user;
    /* The factory's own. */
    uint32_t hash;
    vx_component_kind kind;
};

enum { VX_MAX_CLASSES = 4096, VX_MAX_COMPONENT_TYPES = 256, VX_MAX_COMPONENT_SIZE = 16384 };

/* All zeroes is an empty one. */
typedef struct vx_factory {
    vx_map classes;
    VX_ARRAY(vx_component_type *) component_types; /* by kind */
} vx_factory;

void vx_factory_free(vx_factory *factory);

/* Both copy the definition. */
vx_err vx_factory_add_class(vx_factory *factory, const vx_class *type);
vx_err vx_factory_add_component(vx_factory *factory, const vx_component_type *type,
                                vx_component_kind *kind);
/* For names as people type them: the message offers the nearest. */
vx_err vx_factory_find_class(const vx_factory *factory, const char *name, vx_class **type);

/* 32-bit xxHash of the name: the same in every release and on every machine. */
uint32_t vx_component_hash(const char *name);
