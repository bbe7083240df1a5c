/* Writes that are not on the disk yet. A batch keeps only the latest write to each key, so saving
 * the same things again and again does not grow it. All zeroes is an empty one. */
#pragma once

#include "core/array.h"
#include "core/map.h"
#include "world/storage/tables.h"

typedef struct vx_pending {
    size_t key_size, value_size;
    bool deletes;
    bool tidies;     /* a deletion that is left out if it would meet a bad page */
    uint8_t bytes[]; /* the key, then the value */
} vx_pending;

typedef VX_ARRAY(vx_pending *) vx_pending_list;

typedef struct vx_batch {
    vx_map writes[VX_TABLE_COUNT];
    /* The set of region keys that the written keys start with. It spares the scan of an untouched
     * region from walking a long backlog, with the lock that the main thread needs. */
    vx_map regions[VX_TABLE_COUNT];
    vx_map expire_before[VX_TABLE_COUNT]; /* a key for each world's prefix */
    size_t bytes;                         /* zero only when there are no writes */
} vx_batch;

vx_pending *vx_pending_create(vx_bytes key, vx_bytes value, bool deletes);

static inline vx_bytes vx_pending_key(const vx_pending *pending) {
    return (vx_bytes){pending->bytes, pending->key_size};
}

static inline vx_bytes vx_pending_value(const vx_pending *pending) {
    return (vx_bytes){pending->bytes + pending->key_size, pending->value_size};
}

/* The order of the database: bytewise, with the shorter key first. */
int vx_compare_keys(vx_bytes a, vx_bytes b);

/* The keys from `first` on that share its first `prefix_size` bytes. */
typedef struct vx_key_range {
    vx_bytes first;
    size_t prefix_size;
} vx_key_range;

bool vx_key_in_range(vx_key_range range, vx_bytes key);

/* Both take over `pending`. */
void vx_batch_add(vx_batch *batch, vx_table table, vx_pending *pending);
void vx_batch_expire(vx_batch *batch, vx_table table, vx_pending *pending);
const vx_pending *vx_batch_find(const vx_batch *batch, vx_table table, vx_bytes key);
/* Adds copies of the writes in `range` to `copies`. */
void vx_batch_copy_range(const vx_batch *batch, vx_table table, vx_key_range range,
                         vx_batch *copies);
/* Points an empty list at a table's writes, in the order of their keys. */
void vx_batch_list(const vx_batch *batch, vx_table table, vx_pending_list *list);
/* Moves everything out of `newer`. */
void vx_batch_merge(vx_batch *older, vx_batch *newer);
void vx_batch_free(vx_batch *batch);
