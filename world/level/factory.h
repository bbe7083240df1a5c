/* What can be made: classes of actor and types of component, by name. Several levels may share it.
 */
#pragma once

#include "world/level/actor.h"
#include "world/level/property.h"

/* A component type's number in this process. Never stored or sent. */
typedef uint32_t vx_component_kind;

/* See prototype.h. */
typedef struct vx_prototype {
    vx_component_kind kind;
    void *data;
} vx_prototype;

typedef VX_ARRAY(vx_prototype) vx_prototypes;
void vx_prototypes_free(vx_prototypes *list);

struct vx_class {
    vx_id id;
    vx_prototypes components; /* each new actor gets a copy */
    /* Optional, and runs after that. On failure the actor is taken apart again. An actor that
     * returns from storage already has the components that this attached the first time. */
    vx_err (*construct)(vx_level *level, vx_actor *actor);
    void *user;
    vx_component_kind own_kind; /* a component that is part of the class itself, or 0 */
    bool from_file;             /* see class_file.h */
    bool transient;             /* its actors are never saved with their chunk */
    uint64_t spent_ns;          /* for a host that times classes */
    size_t instances;           /* the factory's own: its actors, in any state and level */
};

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
    const vx_property *properties;
    size_t property_count;
    /* These two work on data that may have no actor yet, and is then copied byte by byte: so they
     * allocate nothing for it. `configure` runs after properties were set from outside, to check
     * them together and derive the rest; if it fails they are put back. */
    void (*set_defaults)(void *data);
    vx_err (*configure)(vx_level *level, void *data);

    vx_component_callback *on_attach;  /* at once, with its properties set */
    vx_component_callback *begin_play; /* when the game starts, or on the next tick */
    vx_component_callback *update;     /* every frame, even while the game is stopped */
    vx_component_callback *tick;       /* every game tick, while enabled */
    vx_component_callback *end_play;   /* on stop, removal or destruction, if play had begun */
    vx_component_callback *destroy;
    void (*use)(const vx_component *component, vx_actor *user); /* a player uses the actor */
    void (*end_of_pass)(const vx_component_type *type); /* after a frame's updates, and its ticks */
    /* For saved state that is no property. The first may write nothing. The second works like
     * `configure`, and may borrow the bytes until `on_attach`. */
    void (*write_contents)(const void *data, vx_writer *writer);
    vx_err (*take_contents)(vx_level *level, void *data, vx_bytes contents);
    void *user;
    const void *defaults; /* optional: `size` bytes, in place of `set_defaults` */
    bool of_class;        /* it is a class's `own_kind`, and no other actor can have it */
    /* The factory's own. */
    bool dormant; /* see redefine.h */
    void *kept;   /* a dormant type's properties and defaults */
    uint32_t hash;
    vx_component_kind kind;
};

/* `data` is all zeroes. */
void vx_component_defaults(const vx_component_type *type, void *data);

enum { VX_MAX_CLASSES = 4096, VX_MAX_COMPONENT_TYPES = 256, VX_MAX_COMPONENT_SIZE = 16384 };

/* All zeroes is an empty one. */
typedef struct vx_factory {
    vx_map classes;
    VX_ARRAY(vx_component_type *) component_types; /* by kind */
    uint32_t redefinitions; /* prototypes made before it last grew are of no use */
    /* Those that animators use, by number - 1; NULL once dropped. */
    VX_ARRAY(const struct vx_model *) models;
    vx_actor_id next_id; /* the host saves it; a level makes it at least 1 */
    VX_ARRAY(vx_level *) levels;
    /* Actors' memory outlasts their level, since a vx_actor_ref may. */
    VX_ARRAY(vx_actor *) spare_pages;
    uint32_t pages_made;
} vx_factory;

/* After its levels. */
void vx_factory_free(vx_factory *factory);

/* Both copy the definition. A class that is added owns its `components` from then on. */
vx_err vx_factory_add_class(vx_factory *factory, const vx_class *type);
vx_err vx_factory_add_component(vx_factory *factory, const vx_component_type *type,
                                vx_component_kind *kind);
/* Frees the class. VX_ERR_BUSY while it has actors: see vx_actor_store_remove_class(). */
vx_err vx_factory_remove_class(vx_factory *factory, vx_class *type);
/* For names as people type them: the message offers the nearest. */
vx_err vx_factory_find_class(const vx_factory *factory, const char *name, vx_class **type);

/* Likewise. A bare name is one of the built-in types. */
vx_err vx_factory_find_component(const vx_factory *factory, const char *name,
                                 const vx_component_type **type);
/* By its full name, even if it is dormant. NULL if there is none. */
vx_component_type *vx_factory_component(const vx_factory *factory, const char *name);
/* Whether the type is within the limits, and has room unless it replaces one of its name. */
vx_err vx_factory_check_component(const vx_factory *factory, const vx_component_type *type);
vx_err vx_component_find_property(const vx_component_type *type, const char *name,
                                  const vx_property **property);

/* 32-bit xxHash of the name: the same in every release and on every machine. */
uint32_t vx_component_hash(const char *name);
