/* Finds where a new or dead player starts. It takes several steps, as the blocks must load. */
#pragma once

#include "world/physics/physics.h"
#include "world/storage/save.h"
#include "world/terrain/generator.h"

typedef struct vx_spawn_context {
    vx_world *world;
    vx_save_settings *settings; /* the search updates its landing */
    const vx_generator *generator;
    const struct vx_areas *areas;
    uint32_t spots; /* world.spawn_spots */
    uint32_t player_number;
} vx_spawn_context;

typedef enum vx_spawn_stage {
    VX_SPAWN_NOT_BEGUN,
    VX_SPAWN_LEVEL_GROUND, /* at the generator's spawn, or beside a pit there */
    VX_SPAWN_UNDER,        /* under the spawn, however far */
    VX_SPAWN_FLOATING,     /* at the spawn itself, since there is no ground */
    VX_SPAWN_OTHER_SPOT,
    VX_SPAWN_SENT, /* where a mod or a command has put the player */
    VX_SPAWN_OWN,  /* at or near the player's own place of a respawn */
} vx_spawn_stage;

typedef struct vx_spawn_search {
    vx_pos from;   /* the caller keeps the chunks around it loaded */
    vx_pos origin; /* the spawn when the search began */
    vx_spawn_stage stage;
    uint32_t attempts; /* in this stage */
    uint32_t spot;
} vx_spawn_search;

void vx_spawn_search_begin(vx_spawn_search *search, const vx_spawn_context *context);
/* This search fails if there is no room near that place. */
void vx_spawn_search_begin_at(vx_spawn_search *search, vx_pos own_place);
/* Looks for the ground near `from` instead. */
void vx_spawn_search_redirect(vx_spawn_search *search, vx_pos from);
/* VX_ERR_NOT_LOADED asks for another call in a later step, and may have moved `from`. */
vx_err vx_spawn_search_step(vx_spawn_search *search, const vx_spawn_context *context,
                            const vx_physique *physique, vx_motion *motion);
