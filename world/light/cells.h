/* What light.c, which keeps the cells, shares with repair.c, which follows edits. */
#pragma once

#include "world/blocks/world.h"
#include "world/light/compute.h"

/* The light of one loaded chunk. It is always what vx_light_compute() would give now. */
typedef struct vx_light_cell {
    const vx_chunk *chunk;
    uint8_t *levels; /* by vx_block_index(), or NULL while all are 0 */
    bool used;       /* since the last sweep */
} vx_light_cell;

typedef struct vx_light_mark {
    vx_ivec3 at;
    int level;
} vx_light_mark;

typedef struct vx_light {
    vx_world_watcher watcher;
    vx_world *world;
    vx_map cells;
    vx_map near_cells; /* by area: how many cells a chunk there may have a say in */
    vx_light_traits *table;
    uint32_t types_revision; /* that `table` was made from */
    uint32_t steps, repairs_this_step;
    uint64_t computed;
    vx_light_scratch *scratch;
    VX_ARRAY(vx_light_mark) dimming, brightening;
} vx_light;

/* Brings the cells up to date after one block has changed. False if that needs a chunk that has no
 * cell: those within VX_LIGHT_REACH of the block are then wrong. */
bool vx_light_repair(vx_light *light, vx_ivec3 changed);
