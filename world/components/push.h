/* Bodies that overlap push each other apart. */
#pragma once

#include "world/components/contacts.h"
#include "world/level/level.h"

/* Memory that is reused from step to step. All zeroes is an empty one. */
typedef struct vx_crowd {
    vx_contacts contacts;
    VX_ARRAY(struct vx_crowd_member) members; /* those who touch another */
    VX_ARRAY(uint32_t) by_box;                /* a member + 1; all 0 between steps */
} vx_crowd;

/* After the bodies' steps. */
void vx_bodies_push_apart(vx_level *level, vx_crowd *crowd);
void vx_crowd_free(vx_crowd *crowd);
