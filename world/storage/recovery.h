/* Brings the stored chunks up to date after a crash. */
#pragma once

#include "world/storage/journal.h"
#include "world/storage/source.h"

typedef struct vx_dated_change {
    vx_block_change change;
    uint64_t tick; /* 0 if it is not known */
} vx_dated_change;

typedef VX_ARRAY(vx_dated_change) vx_dated_changes;

/* Applies changes, in order, to blocks that have every edit made before `tick`, and writes the
 * chunk. Earlier changes are left out: where the journal has lost a record, they would undo what it
 * did. The rest set blocks to values, so applying them twice does no harm. Frees `voxels`. */
void vx_replay_onto(vx_source *source, vx_region_plan *plan, vx_ivec3 chunk, vx_voxels *voxels,
                    uint64_t tick, const vx_dated_changes *changes);

/* Replays the journal from its checkpoint, into the open batch. */
vx_err vx_recover(vx_journal *journal, vx_source *source, const vx_block_types *types);
