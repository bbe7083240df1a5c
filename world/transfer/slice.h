/* A bounded run of one world's records, and reading a world in such runs. */
#pragma once

#include "world/storage/store.h"

enum { VX_SLICE_RECORDS = 1024, VX_SLICE_BYTES = 1 << 20 };

/* Each record is a u8 table, then its key and its value as blobs. All zeroes is empty. */
typedef struct vx_slice {
    vx_writer bytes;
    size_t count;
} vx_slice;

void vx_slice_add(vx_slice *slice, vx_table table, vx_bytes key, vx_bytes value);
void vx_slice_clear(vx_slice *slice);
/* False at the end, or after a failure of the reader. The table is not checked. */
bool vx_slice_next(vx_reader *reader, vx_table *table, vx_record *record);

/* Goes through tables in the order of their numbers. Set the first two, and leave the rest zero. */
typedef struct vx_world_cursor {
    vx_store *store;
    uint32_t tables; /* a bit for each */

    vx_table table;
    size_t key_size;
    uint8_t key[VX_STORE_MAX_KEY]; /* the next */
} vx_world_cursor;

typedef vx_err vx_world_visitor(void *user, vx_table table, const vx_record *record);

/* Visits a slice's worth of records. */
vx_err vx_world_cursor_advance(vx_world_cursor *cursor, vx_world_visitor *visit, void *user);
/* Visits all that are left. */
vx_err vx_world_cursor_finish(vx_world_cursor *cursor, vx_world_visitor *visit, void *user);

static inline bool vx_world_cursor_ended(const vx_world_cursor *cursor) {
    return cursor->table == VX_TABLE_COUNT;
}

/* The bits of the tables that each world has for itself. */
uint32_t vx_world_tables(void);
