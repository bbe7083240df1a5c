/* Native game modules for voxeld: #include <voxeld/module.h>, in C11 or later. A module links with
 * nothing of the server's. It describes itself with VX_MODULE() and acts through `self->host`.
 *
 * Lengths are in metres and times in seconds. An identifier without a namespace is the module's,
 * except that of a built-in component, such as "health". */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The server refuses a module of any other version. */
#define VX_MODULE_API_VERSION 1
/* Counts additions within a version. The server refuses a module of a later revision. */
#define VX_MODULE_API_REVISION 2

/* Never reused within a world, so it is safe to keep. A player's is the same in all. Zero is none.
 */
typedef uint64_t vx_module_actor;

typedef struct vx_module_vector {
    double x, y, z;
} vx_module_vector;

typedef struct vx_module_id {
    char text[96];
} vx_module_id;

typedef struct vx_module_host vx_module_host;

/* One component, during one callback. In `on_event` there is none: `actor` and `data` are 0. */
typedef struct vx_module_self {
    const vx_module_host *host;
    vx_module_actor actor;
    void *data;     /* changes to its properties are saved and sent by themselves */
    double seconds; /* the length of a step */
    uint64_t tick;  /* steps since the world was made */
} vx_module_self;

/* The texts last until the callback ends. */
typedef struct vx_module_actor_info {
    const char *class_id, *name;
    vx_module_vector position; /* the feet */
    vx_module_vector velocity, look, up;
    bool grounded, player;
} vx_module_actor_info;

/* Only for use inside a callback, on its thread. They work in the world of its component or event,
 * and find only the actors there. A function that fails gives false, 0 or NULL,
 * changes nothing, and leaves the cause in error(). */
struct vx_module_host {
    const char *(*error)(void);
    void (*log)(const vx_module_self *self, const char *format, ...)
        __attribute__((format(printf, 2, 3)));
    /* From 0 up to 1. Unlike rand(), it gives the same numbers when a game is run again. */
    double (*random)(const vx_module_self *self);

    vx_module_actor (*spawn)(const vx_module_self *self, const char *class_id, vx_module_vector at);
    /* Refuses players. */
    bool (*destroy)(const vx_module_self *self, vx_module_actor actor);
    bool (*describe)(const vx_module_self *self, vx_module_actor actor, vx_module_actor_info *info);
    /* Returns how many there are, which may be more than `capacity`. */
    size_t (*within)(const vx_module_self *self, vx_module_vector centre, double radius,
                     vx_module_actor *found, size_t capacity);
    bool (*teleport)(const vx_module_self *self, vx_module_actor actor, vx_module_vector to);
    bool (*set_velocity)(const vx_module_self *self, vx_module_actor actor,
                         vx_module_vector velocity);
    /* Has a body go this way until told otherwise. Length 1 is full speed. Refuses players. */
    bool (*steer)(const vx_module_self *self, vx_module_actor actor, vx_module_vector direction,
                  bool jump);
    /* Raises the event "damage", also in this module, and fails if that is refused. */
    bool (*hurt)(const vx_module_self *self, vx_module_actor actor, double damage);

    bool (*attach)(const vx_module_self *self, vx_module_actor actor, const char *component);
    bool (*detach)(const vx_module_self *self, vx_module_actor actor, const char *component);
    /* Any component's property, as text in the form that `voxelctl set` takes. */
    bool (*get)(const vx_module_self *self, vx_module_actor actor, const char *component,
                const char *property, char *text, size_t capacity);
    bool (*set)(const vx_module_self *self, vx_module_actor actor, const char *component,
                const char *property, const char *text);

    /* These three fail where the world is not loaded. The identifier lasts until the callback
     * ends. */
    const char *(*get_block)(const vx_module_self *self, vx_module_vector at);
    bool (*set_block)(const vx_module_self *self, vx_module_vector at, const char *id,
                      unsigned orientation);
    bool (*field)(const vx_module_self *self, vx_module_vector at, vx_module_vector *acceleration);
    bool (*play_sound)(const vx_module_self *self, const char *id, vx_module_vector at);

    /* The rest is there since revision 2. The name lasts until the callback ends. */
    const char *(*world)(const vx_module_self *self);
    /* Raises "travel", and fails if that is refused. The player arrives in a later step: near `at`,
     * or with NULL where they last stood there, or else at the spawn. */
    bool (*travel)(const vx_module_self *self, vx_module_actor player, const char *world,
                   const vx_module_vector *at);
};

/* The type of each in C. */
enum {
    VX_MODULE_BOOL = 1, /* bool */
    VX_MODULE_INT,      /* int32_t */
    VX_MODULE_FLOAT,    /* float */
    VX_MODULE_DOUBLE,   /* double */
    VX_MODULE_VECTOR,   /* vx_module_vector */
    VX_MODULE_ID,       /* vx_module_id; an empty text is none */
    VX_MODULE_TEXT,     /* char[], of at most 256 */
    VX_MODULE_ACTOR,    /* vx_module_actor */
};

enum {
    VX_MODULE_SAVED = 1 << 0,
    VX_MODULE_REPLICATED = 1 << 1, /* every client that sees the actor is told */
    VX_MODULE_READ_ONLY = 1 << 2,  /* files and commands cannot set it */
    VX_MODULE_OWNER_ONLY = 1 << 3, /* replicated, but only to the player whose actor it is */
};

typedef struct vx_module_property {
    const char *name;
    uint32_t type;
    size_t offset, size;
    uint32_t flags;
    double min, max; /* of a number, or of each part of a vector; two zeroes allow any */
    const char *help;
} vx_module_property;

/* VX_MODULE_PROPERTY(pad, speed, FLOAT, .flags = VX_MODULE_SAVED, .max = 60, .help = "m/s") */
#define VX_MODULE_PROPERTY(owner, member, kind, ...)                                  \
    {                                                                                 \
        .name = #member, .type = VX_MODULE_##kind, .offset = offsetof(owner, member), \
        .size = sizeof(((owner *)0)->member), __VA_ARGS__                             \
    }

typedef void vx_module_callback(const vx_module_self *self);

/* Only `name` is required. The data is moved byte by byte, so nothing may point into it. */
typedef struct vx_module_component {
    const char *name;
    size_t size;
    const void *defaults;                 /* `size` bytes; zeroes without it */
    const vx_module_property *properties; /* ended by {0} */

    vx_module_callback *on_attach;  /* at once, with its properties set: allocate here */
    vx_module_callback *begin_play; /* when the game starts, or on the next tick */
    vx_module_callback *update;     /* every step, even while the game is stopped or paused */
    vx_module_callback *tick;       /* every step of the game, while it is enabled */
    vx_module_callback *end_play;
    vx_module_callback *destroy; /* also when its actor or the module unloads: free here */
    void (*use)(const vx_module_self *self, vx_module_actor player);
} vx_module_component;

typedef struct vx_module_class {
    const char *name;
    const char *components; /* JSON, as under "components" in a class file */
    bool transient;         /* its actors are never saved */
} vx_module_class;

/* Since revision 1. The texts last until the callback ends. What an event lacks is 0 or "". */
typedef struct vx_module_event {
    const char *name; /* as for scripts, such as "place"; later releases add more */
    bool vetoable;
    vx_module_actor actor; /* the player; or the trigger, or the actor that dies or is animated */
    vx_module_actor other; /* the target, the attacker, or the actor in the trigger */
    const char *text;      /* the block's identifier, the chat, the cause of damage, or a name */
    const char *key;       /* of a login; or the world that a player travels to, from `text` */
    vx_module_vector at;   /* the block's lowest corner */
    double number;         /* the orientation, the seconds, or the damage; that may be changed */
    bool flag;             /* whether the actor has entered the trigger */
} vx_module_event;

typedef struct vx_module_info {
    uint32_t api_version, api_revision;    /* first in every version */
    const char *name;                      /* as its file's, without .so; its namespace */
    const char *version;                   /* its own, for people */
    const vx_module_component *components; /* ended by {0} */
    const vx_module_class *classes;        /* ended by {0} */

    /* Since revision 1. Hears the game's events, before any mod does. It returns NULL, or refuses a
     * vetoable one with a reason for the player. That text must outlast the return. */
    const char *(*on_event)(const vx_module_self *self, vx_module_event *event);
} vx_module_info;

/* Once in a module: VX_MODULE(.name = "x", .version = "1", .components = a, .classes = b); */
#define VX_MODULE(...)                                                             \
    __attribute__((visibility("default"))) const vx_module_info vx_this_module = { \
        .api_version = VX_MODULE_API_VERSION, .api_revision = VX_MODULE_API_REVISION, __VA_ARGS__}
