/* What can be known of a chunk without sampling any noise. Private to the terrain. */
#pragma once

#include "world/terrain/planetoids.h"

/* Relief fades out over this many blocks toward a gap between planetoids, so every gap can be
 * jumped.
 */
enum { VX_CALM_DISTANCE = 20 };

typedef struct vx_site {
    vx_ivec3 chunk;
    vx_planetoids near;   /* those that have any effect on it */
    vx_levels levels;     /* no block of it has a field outside these */
    vx_planetoids around; /* those that have any effect on the chunks in focus */
} vx_site;

/* Prepares scans of a box of chunks. Returns its last chunk, which is short of `last` where
 * other planetoids take over. */
vx_ivec3 vx_site_focus(vx_site *site, const vx_recipe *recipe, vx_ivec3 first, vx_ivec3 last);
/* Brings a whole cell of the grid into focus. */
void vx_site_focus_cell(vx_site *site, const vx_recipe *recipe, vx_ivec3 cell);
/* For a chunk in focus. */
void vx_site_scan(vx_site *site, const vx_recipe *recipe, vx_ivec3 chunk);

/* A box of evenly spaced blocks that replace what the fields chose, counted within the chunk. */
typedef struct vx_block_pattern {
    uint16_t type;
    vx_ivec3 first, last, step;
} vx_block_pattern;

/* A core is three bars that cross. */
enum { VX_MAX_STAMPS = 3 * VX_MAX_CELL_PLANETOIDS + VX_MAX_FIXTURES };

/* The cores and fixtures that lie in the chunk. Returns how many. */
size_t vx_site_stamps(const vx_site *site, const vx_recipe *recipe,
                      vx_block_pattern stamps[VX_MAX_STAMPS]);
