/* Decodes every record of every world as the server would, and holds the tables against each other.
 */
#pragma once

#include "findings.h"
#include "world/storage/snapshot.h"

typedef struct vx_inspection {
    vx_findings findings;
    vx_world_records worlds;
    uint64_t records, in_table[VX_TABLE_COUNT];
    /* The highest that any record has. */
    uint64_t tick, actor_id;
    uint32_t player_number, world_number;
} vx_inspection;

/* Damage is a finding and not a failure. Free the result, also after one. */
vx_err vx_inspect(const vx_snapshot *snapshot, vx_inspection *result);
/* The same for a folder that nobody is writing, which may be too damaged to open. */
vx_err vx_inspect_folder(const char *directory, vx_inspection *result);
void vx_inspection_free(vx_inspection *result);
