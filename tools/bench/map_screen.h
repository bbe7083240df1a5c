/* The tiles that a browser's window shows, fetched as config/web/pages/map.js fetches them. */
#pragma once

#include "core/vec.h"
#include "http.h"

/* As many as a window of 1920 by 1080 touches. */
enum { VX_SCREEN_COLUMNS = 5, VX_SCREEN_ROWS = 3 };

typedef struct vx_screen_tile {
    vx_ivec3 low, high;
    char path[96], tag[40];
    uint64_t picture; /* a hash of it */
} vx_screen_tile;

typedef struct vx_map_screen {
    const vx_bench_caller *caller;
    json_int_t version;
    vx_screen_tile tiles[VX_SCREEN_COLUMNS * VX_SCREEN_ROWS];
    unsigned new_tiles; /* that came while it followed the map */
} vx_map_screen;

/* Looks down at the spawn from outside, or at `cut` through a cut. The middle tile holds it. */
vx_err vx_map_screen_open(vx_map_screen *screen, const vx_bench_caller *caller,
                          const vx_ivec3 *cut);
/* Fetches the tiles that have changed, and yields how long the page waits before it asks again. */
vx_err vx_map_screen_follow(vx_map_screen *screen, unsigned *wait_ms);
