/* Works out from the journal how to take back one author's changes. Any one thread at a time.
 *
 * Each block's changes are walked from the newest back. The walk passes over what has been rolled
 * back already, undoes what is the author's, and stops at anyone else's work. */
#pragma once

#include "server/access/areas.h"
#include "world/storage/journal.h"

enum { VX_REVERSAL_MAX_CHANGES = 1 << 21 };

typedef struct vx_reversal_def {
    uint32_t author;
    int64_t from_ms, to_ms;
    vx_block_box box;
} vx_reversal_def;

/* All zeroes but for `def` at the start. */
typedef struct vx_reversal {
    vx_reversal_def def;
    vx_map newest; /* by block: 1 + the index of its latest link */
    VX_ARRAY(struct vx_reversal_link {
        vx_block_change change;
        uint32_t earlier; /* likewise, or 0 */
        bool chosen;
    })
    links;

    /* The result: what to change, by chunk, and the blocks that others have worked on since. */
    VX_ARRAY(vx_block_change) changes;
    size_t kept;
} vx_reversal;

/* A vx_change_visitor. VX_ERR_LIMIT when there is too much to keep. */
vx_err vx_reversal_note(void *reversal, vx_moment moment, vx_block_change change);
void vx_reversal_finish(vx_reversal *reversal);
void vx_reversal_free(vx_reversal *reversal);
