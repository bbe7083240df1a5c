/* Reads only those records of the journal that the index names. Any one thread at a time. */
#pragma once

#include "core/array.h"
#include "core/map.h"
#include "world/storage/journal.h"

/* What is sought. Other changes may be visited too, so the visitor must still choose. All zeroes is
 * everything. */
typedef struct vx_history_filter {
    bool has_box;
    vx_ivec3 low, high;   /* blocks */
    const vx_map *chunks; /* if it is given, only these chunks of the box */
    size_t author_count;
    uint32_t authors[2];
} vx_history_filter;

typedef VX_ARRAY(uint64_t) vx_stamps;

/* All zeroes but for the filter at the start. */
typedef struct vx_history_search {
    vx_history_filter filter;
    bool planned;
    vx_stamps stamps;
    size_t next;
    uint64_t indexed; /* from this stamp on it reads every record */
} vx_history_search;

/* Like vx_journal_read_slice(). Where the index is missing or damaged, it reads everything. */
vx_err vx_history_read_slice(vx_store *store, vx_history_search *search, vx_journal_cursor *cursor,
                             vx_change_visitor *visit, void *user);
void vx_history_search_free(vx_history_search *search);
