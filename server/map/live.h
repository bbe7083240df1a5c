/* Which worlds somebody is looking at, and what has changed in them. Changes are published about
 * every 1.5 s, so that any number of viewers cause one drawing of a tile. Main thread only. */
#pragma once

#include "server/map/palette.h"
#include "server/map/sketches.h"
#include "server/worlds/worlds.h"

enum {
    VX_MAP_PUBLISH_STEPS = 90,
    VX_MAP_KEEP_SECONDS = 60,  /* a world stays loaded after the last look at it */
    VX_MAP_MAX_WORLDS = 32,    /* that stay so; then the one that has waited longest goes */
    VX_MAP_MAX_REGIONS = 4096, /* changed ones of a world; with more, all of it counts as changed */
};

/* A version is a Unix time in ms, raised where that is needed to keep it growing. */
typedef struct vx_region_change {
    uint64_t version;
    bool pending;
} vx_region_change;

typedef struct vx_mapped_world {
    vx_game *game; /* held */
    uint64_t asked_tick;
    uint64_t version;       /* of the latest change that has been published */
    uint64_t whole_version; /* of the latest change to all of it */
    uint64_t recipe;
    uint32_t types_revision;
    vx_map regions; /* of vx_region_change */
    bool pending, overflowed;
    vx_sketches sketches;
    vx_writer players; /* JSON, made once between two publications for all who ask */
} vx_mapped_world;

/* All zeroes but for the first at the start. */
typedef struct vx_live_map {
    vx_worlds *worlds;
    VX_ARRAY(vx_mapped_world *) mapped;
    uint64_t version;

    /* The rest belongs to tile.c. */
    vx_pool *pool; /* NULL until a tile is asked for */
    vx_palette *palette;
    uint32_t palette_revision;
    unsigned waiting, waiting_public;
    uint64_t begun_tick;
    unsigned begun; /* tiles, in that step */
    vx_allowance public_time;
} vx_live_map;

/* Once a step, when no more blocks change. */
void vx_live_map_step(vx_live_map *map);
/* After the calls have ended, and before the worlds do. */
void vx_live_map_free(vx_live_map *map);

/* Begins or goes on to follow a world. The result is good until the next call or step. */
vx_mapped_world *vx_live_map_follow(vx_live_map *map, vx_game *game);
/* NULL unless it is being followed. */
vx_mapped_world *vx_live_map_find(const vx_live_map *map, const vx_game *game);
void vx_mapped_world_touch(vx_mapped_world *world, vx_ivec3 block);
/* Of the latest change that has been published in a box of blocks. */
uint64_t vx_mapped_world_version(const vx_mapped_world *world, vx_ivec3 low, vx_ivec3 high);
/* A JSON list of [name, x, y, z]. */
vx_bytes vx_mapped_world_players(vx_mapped_world *world);
