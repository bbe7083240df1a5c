/* The level's part of components/overlaps.h: the trees, and the changes that outdate them. */
#pragma once

#include "world/level/grid.h"

typedef struct vx_overlap_bounds {
    int64_t low[3], high[3]; /* in units */
} vx_overlap_bounds;

typedef struct vx_overlap_item {
    vx_overlap_bounds box;
    vx_actor *actor;
} vx_overlap_item;

typedef struct vx_overlap_node {
    vx_overlap_bounds box;
    uint32_t first, count; /* of the items */
    uint32_t children;     /* the first of two; 0 in a leaf */
    uint32_t scans;
} vx_overlap_node;

typedef struct vx_overlaps {
    vx_map roots; /* from a cell and a class to its tree's index + 1 */
    VX_ARRAY(vx_overlap_node) nodes;
    VX_ARRAY(vx_overlap_item) items;
    bool watching;         /* set around callbacks, whose changes the level then reports */
    vx_actor_list changed; /* their trees may be wrong about these */
    uint64_t boxes_tested; /* since it was last cleared */
    size_t found;          /* likewise */
    size_t turn, first_turn, next_first_turn;
} vx_overlaps;

/* For the level: the actor may have a new place or body. */
void vx_overlaps_note_change(vx_overlaps *index, vx_actor *actor);
/* Call it before the first search after actors have come, gone or moved. */
void vx_overlaps_clear(vx_overlaps *index);
void vx_overlaps_free(vx_overlaps *index);
