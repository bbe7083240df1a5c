/* Tells quickly which surroundings a world's changes have outdated. */
#pragma once

#include "world/level/cell_table.h"
#include "world/physics/surroundings.h"

/* All zeroes at the start. */
typedef struct vx_touched_index {
    bool everywhere;
    uint32_t types_revision;
    VX_ARRAY(vx_block_span) spans;
    vx_cell_table cells; /* spans, under each chunk where surroundings that overlap them begin */
    VX_ARRAY(uint64_t) filter; /* a bit for each of those chunks, among far more that are clear */
} vx_touched_index;

/* Takes over world->touched, and forgets the earlier changes. */
void vx_touched_index_take(vx_touched_index *index, vx_world *world);
/* For an index that has spans. */
bool vx_touched_index_search(const vx_touched_index *index, const vx_surroundings *near);

static inline bool vx_touched_index_overlaps(const vx_touched_index *index,
                                             const vx_surroundings *near) {
    return index->spans.count ? vx_touched_index_search(index, near) : index->everywhere;
}

void vx_touched_index_free(vx_touched_index *index);
