#include "world/transfer/slice.h"

#include "world/storage/place.h"

void vx_slice_add(vx_slice *slice, vx_table table, vx_bytes key, vx_bytes value) {
    vx_write_u8(&slice->bytes, (uint8_t)table);
    vx_write_blob(&slice->bytes, key);
    vx_write_blob(&slice->bytes, value);
    slice->count++;
}

void vx_slice_clear(vx_slice *slice) {
    slice->bytes.size = slice->count = 0;
}

bool vx_slice_next(vx_reader *reader, vx_table *table, vx_record *record) {
    if (reader->failure || vx_reader_left(reader) == 0)
        return false;
    *table = vx_read_u8(reader);
    *record = (vx_record){.key = vx_read_blob(reader, VX_STORE_MAX_KEY)};
    record->value = vx_read_blob(reader, VX_STORE_MAX_RECORD);
    return !reader->failure;
}

typedef struct advance {
    vx_world_cursor *cursor;
    vx_world_visitor *visit;
    void *user;
    size_t records, bytes;
    bool full;
} advance;

static vx_err visit_within_bounds(void *user, const vx_record *record) {
    advance *self = user;
    self->full = self->records >= VX_SLICE_RECORDS || self->bytes >= VX_SLICE_BYTES;
    if (self->full) {
        self->cursor->key_size = record->key.size;
        memcpy(self->cursor->key, record->key.data, record->key.size);
        return VX_ERR_BUSY;
    }
    self->records++;
    self->bytes += record->key.size + record->value.size;
    return self->visit(self->user, self->cursor->table, record);
}

vx_err vx_world_cursor_advance(vx_world_cursor *cursor, vx_world_visitor *visit, void *user) {
    advance self = {.cursor = cursor, .visit = visit, .user = user};
    for (; cursor->table < VX_TABLE_COUNT; cursor->table++, cursor->key_size = 0) {
        if (!(cursor->tables >> cursor->table & 1))
            continue;
        const vx_err err =
            vx_store_scan(cursor->store, cursor->table, (vx_bytes){cursor->key, cursor->key_size},
                          0, visit_within_bounds, &self);
        if (self.full)
            return VX_OK;
        VX_TRY(err);
    }
    return VX_OK;
}

vx_err vx_world_cursor_finish(vx_world_cursor *cursor, vx_world_visitor *visit, void *user) {
    while (!vx_world_cursor_ended(cursor))
        VX_TRY(vx_world_cursor_advance(cursor, visit, user));
    return VX_OK;
}

uint32_t vx_world_tables(void) {
    uint32_t tables = 0;
    for (vx_table table = 0; table < VX_TABLE_COUNT; table++)
        tables |= (uint32_t)vx_table_is_per_world(table) << table;
    return tables;
}
