/* One mod's JavaScript, as data. runtime.h calls into it. */
#pragma once

#include "core/id.h"
#include "core/resource.h"
#include "server/scripts/runtime/part_table.h"
#include "server/scripts/sandbox/sandbox.h"

typedef struct vx_scripts vx_scripts;

/* A world, for the length of a call. */
typedef struct vx_script_world {
    const char *name;
    struct vx_game *game; /* NULL unless it is loaded */
} vx_script_world;

/* The numbers are stored in recordings. */
typedef enum vx_throttle_level {
    VX_THROTTLE_NONE,
    VX_THROTTLE_PERIODIC, /* no timers, step events, updates of actors, decorators or promises */
    VX_THROTTLE_ALL,      /* nothing at all, since that was not enough */
} vx_throttle_level;

/* One mod's. All zeroes at the start. */
typedef struct vx_share {
    vx_throttle_level rest; /* in this step */
    bool throttled;         /* it has skipped a step recently */
    uint64_t skipped;       /* steps skipped in all */
    uint64_t step_ns;       /* taken in this step */

    /* Private. */
    uint64_t debt_ns, last_ns;
    unsigned rested; /* consecutive steps skipped before this one */
    unsigned steps_since_rest;
    bool chosen;
} vx_share;

typedef struct vx_rejection {
    JSValue promise, reason; /* undefined once it has a handler */
} vx_rejection;

/* All zeroes at the start. */
typedef struct vx_failures {
    uint64_t strikes; /* recent failures, in steps for which they still count */
    uint64_t excused; /* the same for those that only limit what is logged */
    uint64_t unlogged;
    VX_ARRAY(vx_rejection) rejections;
    vx_map by_promise;                   /* their places, plus one */
    char stopped_at[VX_STACK_TEXT_SIZE]; /* where the calls under way were interrupted */
} vx_failures;

typedef struct vx_script_file {
    char *module, *text;
    char *real; /* `module` without symbolic links; its imports start there */
    enum {
        VX_FILE_IDLE,
        VX_FILE_COMPILING,
        VX_FILE_COMPILED, /* for an import that is still under way */
        VX_FILE_UNUSABLE
    } state;
} vx_script_file;

/* All zeroes at the start. */
typedef struct vx_imports {
    vx_resources *resources;          /* NULL if there are only `files` */
    VX_ARRAY(vx_script_file *) files; /* kept, so that a restart runs the same code */
    bool closed;                      /* main.js has run */
    unsigned depth;
    bool met_cycle;
} vx_imports;

/* All that main.js can learn of the server, copied. */
typedef struct vx_script_origin {
    uint64_t seed;
    int64_t unix_ms;
    int64_t budget_ms, memory_mib;
    char *directories[3]; /* mods, data and user; NULL without a server */
    /* JSON objects: one with a member for each mod that is there, and this one's settings. */
    struct json_t *mods, *settings;
    bool replays;
    bool timed_out;
} vx_script_origin;

typedef enum vx_script_state {
    VX_SCRIPT_LOADING, /* main.js is running or has run: it may only register things */
    VX_SCRIPT_RUNNING,
    VX_SCRIPT_FAILED, /* nothing more is called; it is taken out or restarted when the step ends */
} vx_script_state;

/* How a call ended. */
typedef enum vx_script_ending {
    VX_CALL_RETURNED,
    VX_CALL_THREW,   /* or left a promise rejected with no handler */
    VX_CALL_STOPPED, /* over the time budget or the memory cap */
} vx_script_ending;

typedef struct vx_script_limits {
    const int64_t *budget_ms, *load_budget_ms, *memory_mib, *max_failures;
} vx_script_limits;

typedef struct vx_script_def {
    const char *mod, *version;
    vx_resources *resources;
    vx_script_limits limits;
    vx_scripts *scripts; /* NULL when mods are only being checked */
    /* Only then, and optional. */
    const struct vx_mods *mods;
    const struct vx_config *config;
} vx_script_def;

typedef struct vx_script {
    char mod[VX_NAMESPACE_SIZE];
    char *version;
    vx_scripts *scripts; /* NULL while main.js runs */
    vx_script_limits limits;
    vx_script_state state;
    JSRuntime *runtime;
    JSContext *js;
    JSValue exports;              /* of the module "voxeld" */
    JSAtom axes[3];               /* x, y and z */
    void *parts[VX_SCRIPT_PARTS]; /* each part's own state */

    /* A restart keeps these. */
    uint64_t total_ns; /* of CPU time in its callbacks since it loaded */
    uint64_t failures, restarts;
    vx_share share;

    size_t memory_used; /* when its last call ended */
    char last_failure[VX_ERROR_MESSAGE_SIZE];
    /* Set from before vx_script_enter() until after vx_script_leave(), and then restored, for a
     * call that a player triggered. However that ends, it counts for nothing against the mod. */
    bool by_player;
    vx_script_ending ending; /* of the call that was left last */
    /* It has failed only because its heap was dropped, and is started again when the step ends. */
    bool wants_restart;
    /* The same text has started within its budget before, in a trial or before a restart. */
    bool has_started_before;

    bool out_of_time; /* nothing is called until the next step */
    /* Unless it is NULL, the next native call works there in place of the current world. */
    const vx_script_world *bound_world;

    /* The rest is private to the runtime. */
    vx_sandbox sandbox;
    vx_meter meter;
    int64_t budget_ms;          /* as it was when the meter was last reset */
    uint64_t counted_ns;        /* what `total_ns` has of the meters */
    VX_ARRAY(vx_meter *) outer; /* for each call under way, the meter that it interrupted */
    unsigned loans;             /* calls of other mods under way in it */
    bool serving;               /* the innermost is of a provided function */
    uint64_t heard_ns;          /* in this step, in long handlers of other mods' events */
    vx_halt stop;               /* why the calls under way are being interrupted */
    unsigned steps_over_cap;    /* in which it has held more than its cap, counting garbage */
    vx_failures faults;
    vx_imports imports;
    vx_script_origin *origin;
    struct vx_restart *restart;
    struct vx_fallback *fallback; /* see restart.h */
} vx_script;

static inline vx_script *vx_script_of(JSContext *js) {
    return VX_CONTAINER_OF(vx_sandbox_of(js), vx_script, sandbox);
}

/* vx_error_message() for a script to see, with "mods", "data" and "user" in place of the paths of
 * those directories. They differ in a replay, and are no player's business. */
const char *vx_script_error_message(const vx_script *script);
