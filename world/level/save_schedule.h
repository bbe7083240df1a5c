/* When each actor's movement is next saved. The records of one region share pages, so its actors
 * take their turn in the same step, and a commit rewrites a few pages and not one for each. */
#pragma once

#include "world/level/actor.h"

enum { VX_MOVEMENT_STEPS = 256 }; /* the longest time between two turns */

typedef VX_ARRAY(vx_actor_id) vx_actor_ids;

/* All zeroes is an empty one. */
typedef struct vx_save_schedule {
    vx_actor_ids turns[VX_MOVEMENT_STEPS]; /* by tick, which wraps */
    vx_actor_ids taken;
} vx_save_schedule;

/* Returns the tick of the turn, which is after `tick`. A step takes little more than its share of
 * the `actors` that there are, so those of a crowded region spill into the next steps. */
uint64_t vx_save_schedule_add(vx_save_schedule *schedule, vx_actor_id id, vx_ivec3 chunk,
                              uint64_t tick, size_t actors);
/* Takes out those whose turn it is. The list is good until the next call. */
const vx_actor_ids *vx_save_schedule_take(vx_save_schedule *schedule, uint64_t tick);
void vx_save_schedule_free(vx_save_schedule *schedule);
