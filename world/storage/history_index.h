/* Keeps an index of the journal by place and by author. A worker builds it a segment at a time,
 * well behind the edits, so an edit costs nothing more and a world that lacks one catches up. */
#pragma once

#include "core/pool.h"
#include "world/storage/journal.h"

/* A search reads at most about so much of the journal without the index. */
enum { VX_HISTORY_SEGMENT_BYTES = 256 << 10 };

/* All zeroes at the start. Main thread only. */
typedef struct vx_history_index {
    struct vx_index_task *task;
    bool failed;             /* the next start tries again */
    uint64_t due_at_bytes;   /* of the journal's `appended_bytes` */
    uint64_t oldest_segment; /* or 0 */
} vx_history_index;

/* Returns whether there is more to do. */
bool vx_history_index_step(vx_history_index *index, vx_journal *journal, vx_pool *pool);
void vx_history_index_cancel(vx_history_index *index, vx_pool *pool);

/* Any thread. The stamp before which all is indexed; 0 if that cannot be read. */
uint64_t vx_history_index_end(vx_store *store);
