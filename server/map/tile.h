/* Tiles of the live map. One thread of low priority draws them, from the store, the terrain's
 * recipe and copies of the chunks that are not saved yet. These functions are for the main thread.
 */
#pragma once

#include "server/map/live.h"
#include "world/map/projection.h"

enum {
    VX_TILE_CELLS = 128,   /* along a side */
    VX_TILE_MAX_LEVEL = 2, /* a cell is 2 to the power of the level blocks wide */
    VX_TILE_CUT_DEPTH = 128,
    VX_MAX_WAITING_TILES = 128,
    VX_MAX_WAITING_PUBLIC_TILES = 16,
    VX_PUBLIC_TILE_PERCENT = 10, /* of one core's time */
    VX_PUBLIC_TILE_BURST_MS = 3000,
};

typedef struct vx_tile_def {
    vx_side from;
    int level;
    bool is_public; /* then it is never cut */
    bool is_cut;
    vx_outside outside; /* unless it is */
    vx_ivec3 low, high;
} vx_tile_def;

/* Sets the box. `x` and `y` count tiles to the right and down from the origin. */
void vx_tile_place(vx_tile_def *def, int32_t x, int32_t y, int32_t cut);

typedef struct vx_tile vx_tile;

/* VX_ERR_BUSY at a limit. VX_ERR_NOT_LOADED asks for another call in a later step. */
vx_err vx_tile_begin(vx_live_map *map, vx_mapped_world *world, const vx_tile_def *def,
                     vx_tile **begun);
/* VX_ERR_NOT_LOADED until it is drawn. Then it gives the PNG in base64, which lasts as the tile. */
vx_err vx_tile_poll(vx_tile *tile, const char **png);
/* Drawn or not. */
void vx_tile_end(vx_tile *tile);
