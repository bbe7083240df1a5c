/* The engine owns the level and the state of the game. Its host owns the clock. */
#pragma once

#include "core/team.h"
#include "world/ai/path/routes.h"
#include "world/ai/sight.h"
#include "world/components/damage.h"
#include "world/components/stepper.h"
#include "world/items/items.h"
#include "world/level/builtin.h"
#include "world/level/level.h"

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

/* What mods define, which the engines of several worlds share. */
typedef struct vx_definitions {
    vx_factory factory;
    vx_items items;
    struct vx_sounds *sounds;
} vx_definitions;

/* Adds the built-in components to one that is all zeroes. */
void vx_definitions_init(vx_definitions *definitions);
/* After its engines. */
void vx_definitions_free(vx_definitions *definitions);

typedef struct vx_engine_def {
    vx_definitions *definitions; /* with NULL the engine makes its own */
    vx_world *world;
    vx_resources *resources; /* may be NULL */
    vx_team *team;           /* may be NULL; the results are the same */
    uint64_t seed;
    size_t max_actors;
    /* The host's share of the simulation; both are optional. */
    void *host;
    void (*run_scripts)(void *host); /* after the components, with the level locked */
    void (*after_stage)(void *host, vx_stage stage); /* for timing; it changes nothing */
} vx_engine_def;

typedef struct vx_engine {
    vx_engine_def def;
    vx_definitions own_definitions;
    vx_factory *factory;
    vx_level *level;
    vx_items *items;
    vx_game_state state;
    size_t changes_before_physics; /* how many of world->changes this frame's physics saw */
    size_t changes_followed;       /* and how many the fields have */
    vx_stepper stepper;
    vx_blows blows;
    vx_routes routes;
    vx_player_grid player_grid;
} vx_engine;

vx_engine *vx_engine_create(const vx_engine_def *def) VX_ALLOCATES;
/* Ends the game first. */
void vx_engine_destroy(vx_engine *engine);

/* These begin and end play. Each does nothing if the game is in that state already. */
void vx_engine_start(vx_engine *engine);
void vx_engine_stop(vx_engine *engine);
/* Freezes or releases a started game, and calls nobody. Components are still updated. */
vx_err vx_engine_pause(vx_engine *engine, bool paused);

/* One frame of 16 ms is these three. The host hands over its input after the first, and reads
 * world->changes and the sounds before the last, which empties them. */
void vx_engine_begin_frame(vx_engine *engine);
void vx_engine_simulate(vx_engine *engine);
void vx_engine_end_frame(vx_engine *engine);
/* Brings the fields up to date with blocks that were changed after the simulation. */
void vx_engine_follow_changes(vx_engine *engine);

extern const vx_component_type *const vx_builtin_types[VX_BUILTIN_COMPONENTS];
