/* Bodies that overlap push each other apart. */
#pragma once

#include "world/level/cell_table.h"
#include "world/level/level.h"

/* Memory that is reused from step to step. All zeroes is an empty one. */
typedef struct vx_crowd {
    VX_ARRAY(struct vx_crowd_member) members;
    vx_cell_table cells;
    bool packed; /* in the last step, some cell held more bodies than are compared */
} vx_crowd;

void vx_bodies_push_apart(vx_level *level, vx_crowd *crowd);
void vx_crowd_free(vx_crowd *crowd);
