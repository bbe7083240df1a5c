/* The mods that have scripts, and what is kept for each from one version to the next. */
#pragma once

#include "server/editor/editor.h"
#include "server/scripts/runtime/script.h"
#include "server/sessions/sessions.h"

/* Each kind has its own time share, so that neither delays the other. */
typedef enum vx_cause_kind {
    VX_CAUSE_DIRECT,   /* a command, a message or an event */
    VX_CAUSE_FOLLOW_UP /* a timer, a promise or an actor that came of one */
} vx_cause_kind;

typedef struct vx_time_debt {
    uint32_t player;
    vx_cause_kind kind;
    uint64_t ns;
} vx_time_debt;

/* All zeroes at the start. */
typedef struct vx_causes {
    uint32_t player; /* 0 while the mods act on their own */
    VX_ARRAY(vx_time_debt) debts;
    uint64_t owed_ns;                         /* their sum */
    uint64_t step_ns;                         /* what was added in this step */
    uint64_t short_follow_ups_ns, reports_ns; /* in this step, and in nobody's debt */
    uint64_t budget_ns;                       /* scripts.budget_ms, as of the latest call */
} vx_causes;

/* Of one mod. Sets of actions have a bit for each vx_guard. */
typedef struct vx_guard_state {
    unsigned handled; /* as the world has it */
    unsigned declared, unguarded;
    unsigned passed;                     /* its handlers have worked at least once */
    unsigned failing;                    /* they seem to fail for everyone */
    uint64_t failed_for[VX_GUARD_COUNT]; /* whom, if the latest call failed; otherwise 0 */
    unsigned reported;
    const char *reported_cause;
    uint64_t reported_at; /* a tick */
} vx_guard_state;

/* How many of a mod's handlers have heard of an event. All zeroes is none. */
typedef struct vx_event_progress {
    size_t count;
    int64_t last_serial; /* 0 if it was another version of the mod that heard */
    int last_priority;
} vx_event_progress;

/* Mods know a world by its name, which stays when it is unloaded or reset. */
typedef struct vx_world_name {
    char text[VX_WORLD_NAME_SIZE];
} vx_world_name;

typedef struct vx_waiting_event {
    vx_world_name world;
    vx_event event;                    /* of its pointers, only the texts are valid */
    void *saved[VX_MAX_EVENT_MEMBERS]; /* what each member pointed to: see event_members.h */
    uint32_t player;
    vx_event_progress progress;
} vx_waiting_event;

/* All zeroes is empty. */
typedef struct vx_backlog {
    VX_ARRAY(vx_waiting_event) events; /* oldest first */
} vx_backlog;

/* A mod that has a main.js, or that guards something and should have one. */
typedef struct vx_scripted_mod {
    char name[VX_NAMESPACE_SIZE];
    vx_script *script; /* NULL once it is switched off */
    char *failure;     /* why, or NULL */
    vx_guard_state guards;
    /* A separate backlog, so that players cannot fill the one whose overflow switches the mod
     * off. */
    vx_backlog backlog, players_backlog;
    bool overflowed;      /* the second has, which is logged once */
    bool reloading;       /* the version from the latest reload has not finished starting */
    char *reload_failure; /* why it did not start, or NULL */
} vx_scripted_mod;

typedef struct vx_scripts {
    /* Set by the owner. They must outlive the scripts. */
    vx_worlds *worlds;
    vx_editor *editor;
    vx_commands *commands;
    vx_sessions *sessions;
    vx_ui *ui;
    struct vx_cluster *cluster; /* NULL on a lone server */

    vx_subscriber subscriber;
    VX_ARRAY(vx_scripted_mod) mods;
    vx_causes causes;
    /* These four belong to current.c. */
    vx_script_world current; /* all zeroes is the main one */
    vx_game *unloading;
    unsigned entered;              /* calls under way, in all mods */
    VX_ARRAY(vx_game *) locked;    /* until the outermost of them ends */
    VX_ARRAY(vx_game *) announced; /* mods have heard "worldLoad", and not "worldUnload" */
    VX_ARRAY(vx_game *) making;    /* loaded, but not ready to be announced */
    uint64_t last_temporary;       /* the number in the name of the latest temporary world */
    unsigned call_depth;           /* of calls and events between mods */
    unsigned dropping_calls; /* calls of provided functions that have cost their mod its heap */
} vx_scripts;
