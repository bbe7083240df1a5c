/* Finds the actors that reach into a box, for many boxes in a row while little moves. A crowded
 * cell of the level's grid gets a tree of bounding boxes, which grows only where it is searched
 * again and again. All zeroes is an empty index. */
#pragma once

#include "world/level/level.h"

enum { VX_MAX_OVERLAPS_PER_STEP = 32768 };

/* Appends the living actors of a class, or with NULL those with a body, that reach inside the box
 * of `size` around `centre`. One without a body is a point. Some may come twice. */
void vx_overlaps_find(vx_level *level, vx_pos centre, vx_vec3 size, const vx_class *type,
                      vx_actor_list *found);
/* For those who search once in each step, in the same order: whether the next may do so. Once the
 * step's searches have found too many, the rest wait, and the next step begins with them. */
bool vx_overlaps_take_turn(vx_overlaps *index);
