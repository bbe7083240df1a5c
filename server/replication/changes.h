/* Tells players of this step's block changes in the chunks that they hold. */
#pragma once

#include "world/components/inputs.h"
#include "world/engine.h"

typedef struct vx_replication vx_replication;
typedef struct vx_viewer vx_viewer;

/* The changes in one chunk, as a list through vx_change_groups.next. */
typedef struct vx_change_group {
    vx_ivec3 chunk;
    uint32_t count, first, last;
} vx_change_group;

typedef struct vx_change_groups {
    VX_ARRAY(vx_change_group) groups;
    VX_ARRAY(uint32_t) next;
    vx_map by_chunk;
    bool affect_fields;      /* an emitter came or went */
    bool affect_fields_late; /* and did so after this step's physics */
} vx_change_groups;

void vx_change_groups_build(vx_change_groups *groups, const vx_engine *engine);
void vx_change_groups_free(vx_change_groups *groups);

void vx_changes_send(vx_replication *replication, vx_viewer *viewer, const vx_inputs *inputs);
