/* The engine owns the level, the factory and the state of the game. Its host owns the clock. */
#pragma once

#include "world/ai/sight.h"
#include "world/components/push.h"
#include "world/level/level.h"

#define VX_STEP_NS ((uint64_t)VX_STEP_MS * 1000000)

enum {
    VX_MAX_FRAMES_PER_ADVANCE = 4, /* so that a host that is catching up still serves the network */
    VX_MAX_FRAMES_OWED = 16,       /* time beyond this is given up */
};

typedef enum vx_game_state { VX_GAME_STOPPED, VX_GAME_PLAYING, VX_GAME_PAUSED } vx_game_state;

static inline const char *vx_game_state_name(vx_game_state state) {
    return state == VX_GAME_PLAYING ? "playing" : state == VX_GAME_PAUSED ? "paused" : "stopped";
}

/* The parts of a frame's simulation, in order. */
typedef enum vx_stage {
    VX_STAGE_PHYSICS,
    VX_STAGE_CREATURES,
    VX_STAGE_ANIMATION,
    VX_STAGE_COMPONENTS,
    VX_STAGE_SCRIPTS,
    VX_STAGE_UPKEEP,
} vx_stage;

typedef struct vx_engine_def {
    vx_world *world;
    vx_resources *resources; /* may be NULL */
    uint64_t seed;
    size_t max_actors;
    /* The host's share of each frame; all are optional. `after_frame` is the one to read
     * world->changes, which the engine then empties. */
    void *host;
    void (*before_frame)(void *host);
    void (*run_scripts)(void *host); /* after the components, with the level locked */
    void (*after_stage)(void *host, vx_stage stage); /* for timing; it changes nothing */
    void (*after_frame)(void *host);
} vx_engine_def;

typedef struct vx_engine {
    vx_engine_def def;
    vx_factory factory;
    vx_level *level;
    vx_game_state state;
    uint64_t owed_ns;
    uint64_t frames_skipped;
    size_t changes_before_physics; /* how many of world->changes this frame's physics saw */
    vx_crowd crowd;
    vx_lookout lookout;
} vx_engine;

vx_err vx_engine_create(const vx_engine_def *def, vx_engine **created);
/* Ends the game first. */
void vx_engine_destroy(vx_engine *engine);

/* These begin and end play. Each does nothing if the game is in that state already. */
void vx_engine_start(vx_engine *engine);
void vx_engine_stop(vx_engine *engine);
/* Freezes or releases a started game, and calls nobody. Components are still updated. */
vx_err vx_engine_pause(vx_engine *engine, bool paused);

/* Runs the whole 16 ms frames that `elapsed_ns` pays for, and keeps the rest. Returns how many. */
unsigned vx_engine_advance(vx_engine *engine, uint64_t elapsed_ns);
