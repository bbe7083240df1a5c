/* Works out from the journal what a rollback changes. Each block becomes what the last edit that is
 * not taken back made it, or else what it was before them all. Any one thread at a time.
 *
 * A scan of the journal finds the chunks concerned. Then each batch of them takes one more
 * reading, so that memory does not grow with the number of edits. */
#pragma once

#include "server/editor/rollbacks.h"
#include "world/storage/history_search.h"

enum { VX_REVERSAL_BATCH_CHUNKS = 1024, VX_MAX_PREVIEWED_BLOCKS = 2000 };

typedef struct vx_reversed_block {
    vx_block last;      /* as the journal leaves it */
    vx_block wanted;    /* without the edits that are taken back */
    uint32_t since;     /* the highest vx_rollbacks_taken_back_since() of its edits so far */
    bool followed : 1;  /* the three members above are set */
    bool concerned : 1; /* the rollback affects one of the block's edits */
    bool aimed_at : 1;  /* the rollback covers one of them */
    bool overlaid : 1;  /* a later edit is still in force */
    bool replaced : 1;  /* `wanted` has gone, and was not only swapped */
    bool held : 1;      /* and it held something, of which `copy` has a copy */
    unsigned copy : 26; /* 1 + an index in the reversal's `copies`, or 0 */
} vx_reversed_block;

static inline bool vx_reversed_block_changes(const vx_reversed_block *block) {
    return block->concerned && (block->wanted != block->last || block->held);
}

typedef struct vx_reversed_chunk {
    vx_ivec3 pos;
    vx_reversed_block *blocks; /* by index, while it is in the batch and `changes` is not 0 */
    size_t changes;
} vx_reversed_chunk;

/* All zeroes but for `order` at the start. */
typedef struct vx_reversal {
    vx_rollback order;
    vx_rollbacks rollbacks;
    vx_rollback root; /* `order`, or the rollback at the bottom of the undos that it adds to */

    /* The scan's results. */
    VX_ARRAY(vx_reversed_chunk) chunks;
    bool takes_back_more; /* than earlier rollbacks have */
    vx_map authors;       /* whom a rollback of everyone takes back */

    size_t batch_start, batch_end; /* of `chunks` */
    size_t changes, kept;          /* blocks, in the batches so far */
    VX_ARRAY(vx_ivec3) sample;     /* the first of those that change */

    vx_map places; /* by chunk: 1 + its index */
    vx_reversed_block *batch;
    VX_ARRAY(vx_writer) copies; /* of the batch */
} vx_reversal;

/* Reads the earlier rollbacks. */
vx_err vx_reversal_begin(vx_reversal *reversal, vx_store *store);

/* Pass every journal entry from that time on that the filter allows, and then end the scan. */
int64_t vx_reversal_scan_from_ms(const vx_reversal *reversal);
vx_history_filter vx_reversal_scan_filter(const vx_reversal *reversal);
void vx_reversal_scan(vx_reversal *reversal, const vx_journal_entry *entry);
void vx_reversal_end_scan(vx_reversal *reversal);

/* Begins the next batch, which is fed like the scan. False if no chunk is left. */
bool vx_reversal_next_batch(vx_reversal *reversal);
int64_t vx_reversal_batch_from_ms(const vx_reversal *reversal);
vx_history_filter vx_reversal_batch_filter(const vx_reversal *reversal);
void vx_reversal_follow(vx_reversal *reversal, const vx_journal_entry *entry, vx_block before,
                        vx_block after, vx_change_note note);
void vx_reversal_end_batch(vx_reversal *reversal);

/* What the wanted block held when it went. It may be empty. */
vx_bytes vx_reversal_contents(const vx_reversal *reversal, const vx_reversed_block *block);

void vx_reversal_free(vx_reversal *reversal);
