/* Measures where the loop's time goes. Nothing in the simulation reads it. */
#pragma once

#include "server/stats/counters.h"
#include "world/engine.h"

/* X(NAME, name, help), in the order of a step. */
/* clang-format off */
#define VX_PHASES(X) \
    X(RECEIVE, "receive", "Handling packets, edits among them. On one core also reading and decrypting") \
    X(INPUT, "input", "Logins, players' commands, fills and the spawner") \
    X(PHYSICS, "physics", "Fields, movement and pushing") \
    X(CREATURES, "creatures", "Creatures' sight and steering") \
    X(ANIMATION, "animation", "Animation states") \
    X(COMPONENTS, "components", "Components, and mods' actors and scripts") \
    X(SCRIPTS, "scripts", "Mods' timers and step handlers") \
    X(UPKEEP, "upkeep", "Finishing spawns, removals and deaths") \
    X(CHUNKS, "chunks", "Loading and unloading, and following players' views") \
    X(SAVING, "saving", "Handing changes to the storage thread") \
    X(REPLICATION, "replication", "Writing the frame, changes and terrain") \
    X(SEND, "send", "Making, encrypting and sending snapshots, as far as the network threads have not")
/* clang-format on */

typedef enum vx_phase {
#define VX_PHASE_NUMBER(NAME, name, help) VX_PHASE_##NAME,
    VX_PHASES(VX_PHASE_NUMBER)
#undef VX_PHASE_NUMBER
        VX_PHASE_COUNT
} vx_phase;

extern const char *const vx_phase_names[VX_PHASE_COUNT];

typedef struct vx_step_time {
    uint32_t cpu_us;  /* the loop's thread, since the end of the step before */
    uint32_t wall_us; /* in the phases, which includes waiting for a core */
} vx_step_time;

enum { VX_RECENT_STEPS = 64 };

/* All zeroes at the start. Totals are since then. */
typedef struct vx_timing {
    uint64_t steps;
    uint64_t phase_ns[VX_PHASE_COUNT];
    vx_histogram step_times;
    vx_step_time recent[VX_RECENT_STEPS]; /* by step number, which wraps */
    uint64_t classes_until;               /* each class's `spent_ns` grows up to this step */

    uint64_t mark_ns, step_wall_ns, thread_cpu_ns;
    vx_class *charged;
    uint64_t charged_ns;
} vx_timing;

/* Restarts the measurement after the loop has been idle or doing other work. */
void vx_timing_resume(vx_timing *timing);
/* Charges the time since the last resume or lap to this phase. */
void vx_timing_lap(vx_timing *timing, vx_phase finished);
/* The same for a stage of the engine's simulation. */
void vx_timing_lap_stage(vx_timing *timing, vx_stage finished);
void vx_timing_end_step(vx_timing *timing);
/* What each level needs for the next step. */
vx_class_meter vx_timing_class_meter(vx_timing *timing);
