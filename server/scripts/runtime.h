/* One mod's JavaScript: a runtime of its own, with a time budget and a memory cap. Whatever goes
 * wrong inside is logged and counted here, and goes no further. Main thread only, except
 * while it loads. */
#pragma once

#include "core/id.h"
#include "core/resource.h"
#include "server/scripts/failures.h"
#include "server/scripts/imports.h"
#include "server/scripts/part_table.h"
#include "server/scripts/sandbox/sandbox.h"
#include "server/scripts/share.h"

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

    /* The rest is private to the runtime. */
    vx_sandbox sandbox;
    vx_meter meter;
    int64_t budget_ms;          /* as it was when the meter was last reset */
    uint64_t counted_ns;        /* what `total_ns` has of the meters */
    VX_ARRAY(vx_meter *) outer; /* for each call under way, the meter that it interrupted */
    vx_halt stop;               /* why the calls under way are being interrupted */
    unsigned steps_over_cap;    /* in which it has held more than its cap, counting garbage */
    vx_failures faults;
    vx_imports imports;
    struct vx_script_origin *origin; /* see loading.h */
    struct vx_restart *restart;
    struct vx_fallback *fallback; /* see restart.h */
} vx_script;

static inline vx_script *vx_script_of(JSContext *js) {
    return VX_CONTAINER_OF(vx_sandbox_of(js), vx_script, sandbox);
}

/* Runs game/MOD/main.js. The error gives file, line and stack. */
vx_err vx_script_load(const vx_script_def *def, vx_script **loaded);
/* Not from inside one of its own calls. Accepts NULL. */
void vx_script_destroy(vx_script *script);

/* Renews the budget. Not from inside one of its own calls. */
void vx_script_begin_step(vx_script *script);
/* The same with other limits than the settings', or for a script that has no server yet. */
void vx_script_renew(vx_script *script, int64_t budget_ms, int64_t memory_mib);
/* What is left of a step's budget, while calls run on one of their own. */
typedef struct vx_script_budget {
    vx_meter meter;
    uint64_t collections_ns, counted_ns;
    bool out_of_time;
} vx_script_budget;

/* The calls between these two have a whole budget, and take nothing from the step's. Not from
 * inside one of its own calls. */
vx_script_budget vx_script_set_budget_aside(vx_script *script);
void vx_script_restore_budget(vx_script *script, const vx_script_budget *saved);
/* Adds to this step's budget. */
void vx_script_allow(vx_script *script, uint64_t more_ns);
/* Gives the event "start" a whole budget, whatever the mod's actors have taken before it. */
void vx_script_allow_start(vx_script *script);
/* Once a step, in the simulation: eventually collects a heap that is over its cap, to learn whether
 * the excess is garbage. */
void vx_script_check_heap(vx_script *script);

/* Everything that may run the mod's code or allocate in its runtime goes between these two, which
 * nest. If `enter` is false, the mod is off or has used up this step's budget, and nothing may be
 * done. `leave` takes the outcome; it returns false, after logging and counting it under `what`,
 * if that is an exception. The outermost also runs the promise jobs.
 *
 * Any call of the engine can fail once the heap is dropped: see sandbox/sandbox.h. */
bool vx_script_enter(vx_script *script);
bool vx_script_leave(vx_script *script, JSValue outcome, const char *what);

/* For the loops of costly native functions, which nothing else can interrupt: true, with an
 * exception thrown that no script can catch, once the budget is used up. */
bool vx_script_overdue(vx_script *script);

/* vx_error_message() for a script to see, with "mods", "data" and "user" in place of the paths of
 * those directories. They differ in a replay, and are no player's business. */
const char *vx_script_error_message(const vx_script *script);
