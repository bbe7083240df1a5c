/* Finds the actors that reach into a box, for many boxes in a row while little moves. A crowded
 * cell of the level's grid gets a tree of bounding boxes, which grows only where it is searched
 * again and again. All zeroes is an empty index. */
#pragma once

#include "world/level/grid.h"

enum { VX_MAX_OVERLAPS_PER_STEP = 32768 };

typedef struct vx_overlaps {
    vx_map roots; /* from a cell and a class to its tree's index + 1 */
    VX_ARRAY(struct vx_overlap_node) nodes;
    VX_ARRAY(struct vx_overlap_item) items;
    bool watching;         /* set around callbacks, whose changes the level then reports */
    vx_actor_list changed; /* their trees may be wrong about these */
    uint64_t boxes_tested; /* since it was last cleared */
    size_t found;          /* likewise */
    size_t turn, first_turn, next_first_turn;
} vx_overlaps;

/* Appends the living actors of a class, or with NULL those with a body, that reach inside the box
 * of `size` around `centre`. One without a body is a point. Some may come twice. */
void vx_overlaps_find(vx_level *level, vx_pos centre, vx_vec3 size, const vx_class *type,
                      vx_actor_list *found);
/* For those who search once in each step, in the same order: whether the next may do so. Once the
 * step's searches have found too many, the rest wait, and the next step begins with them. */
bool vx_overlaps_take_turn(vx_overlaps *index);
/* For the level: the actor may have a new place or body. */
void vx_overlaps_note_change(vx_overlaps *index, vx_actor *actor);
/* Call it before the first search after actors have come, gone or moved. */
void vx_overlaps_clear(vx_overlaps *index);
void vx_overlaps_free(vx_overlaps *index);
