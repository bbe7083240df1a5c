/* Notices for the blocks of some types that a block beside them has changed. They are made at the
 * end of a step, so a chain grows by one block in a step. */
#pragma once

#include "world/block_data/type_set.h"
#include "world/blocks/world.h"

enum { VX_MAX_WAITING_NOTICES = 65536 };

typedef struct vx_notice {
    vx_ivec3 at;
    vx_side side; /* on which the change was */
} vx_notice;

/* All zeroes but for `types` at the start. */
typedef struct vx_neighbours {
    vx_type_set types;
    VX_ARRAY(vx_notice) queue; /* from `first` on */
    size_t first;
    vx_map waiting;   /* the same as a set: a notice waits only once */
    uint64_t dropped; /* because the queue was full */
} vx_neighbours;

/* Once a step: follows world->changes. */
void vx_neighbours_follow(vx_neighbours *neighbours, const vx_world *world);
/* The oldest, or NULL. */
const vx_notice *vx_neighbours_peek(const vx_neighbours *neighbours);
void vx_neighbours_pop(vx_neighbours *neighbours);
void vx_neighbours_free(vx_neighbours *neighbours);
