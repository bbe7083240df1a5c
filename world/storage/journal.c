#include "world/storage/journal.h"

#include <inttypes.h>

#include "core/dates.h"
#include "core/log.h"
#include "world/storage/keys.h"

enum { STAMP_BITS_PER_MS = 10, SLICE_BYTES = 4 << 20 };

/* A record is its moment, then entries: a kind and a blob. Readers skip kinds they do not know. */
enum {
    ENTRY_BLOCK_CHANGES = 1,
    ENTRY_ACTOR_CHANGES = 2, /* no longer written */
    ENTRY_CHANGE_NOTES = 3,  /* before the changes that they are about */
};

#define CHECKPOINT_KEY vx_text_bytes("checkpoint")
#define UNAPPLIED_KEY vx_text_bytes("unapplied")

static uint64_t stamp_of_time(int64_t unix_ms) {
    return (uint64_t)VX_CLAMP(unix_ms, 0, INT64_MAX >> STAMP_BITS_PER_MS) << STAMP_BITS_PER_MS;
}

bool vx_is_journal_meta_key(vx_bytes key) {
    return vx_bytes_equal(key, CHECKPOINT_KEY) || vx_bytes_equal(key, UNAPPLIED_KEY);
}

static vx_err read_checkpoint(vx_journal *journal) {
    vx_err err = vx_store_get(journal->store, VX_TABLE_META, CHECKPOINT_KEY, &journal->record);
    if (err == VX_ERR_CORRUPT)
        vx_log_warning("replaying the whole journal: %s", vx_error_message());
    if (err)
        return err == VX_ERR_NOT_FOUND || err == VX_ERR_CORRUPT ? VX_OK : err;
    vx_reader reader = vx_reader_of(vx_writer_bytes(&journal->record));
    journal->checkpoint = vx_read_u64(&reader);
    journal->purged = vx_reader_left(&reader) > 0 ? vx_read_u64(&reader) : 0;
    if (vx_reader_left(&reader) > 0) {
        journal->shift_ms = (int64_t)vx_read_varint(&reader, INT64_MAX >> STAMP_BITS_PER_MS);
        journal->shifted_since_ms = vx_read_svarint(&reader);
    }
    return vx_reader_check(&reader);
}

static vx_err pass_stamp(void *user, const vx_record *record) {
    vx_journal *journal = user;
    uint64_t stamp;
    if (vx_key_part(record->key, 0, sizeof stamp, &stamp) && stamp <= INT64_MAX)
        journal->next_stamp = VX_MAX(journal->next_stamp, stamp + 1);
    return VX_OK;
}

vx_err vx_journal_open(vx_store *store, vx_journal *journal) {
    *journal = (vx_journal){.store = store};
    VX_TRY(vx_context(read_checkpoint(journal), "the journal's checkpoint"));
    journal->next_stamp = journal->checkpoint;
    vx_store_key first = vx_number_key(journal->checkpoint);
    VX_TRY(
        vx_store_scan(store, VX_TABLE_JOURNAL, vx_store_key_bytes(&first), 0, pass_stamp, journal));
    if (journal->next_stamp == 0) /* it has never had a record */
        journal->purged = VX_JOURNAL_ALL_PURGED;
    return VX_OK;
}

void vx_journal_close(vx_journal *journal) {
    vx_writer_free(&journal->record);
}

static vx_bytes encode(vx_writer *record, vx_moment moment, const vx_block_change *changes,
                       size_t count, vx_bytes notes) {
    record->size = 0;
    vx_write_varint(record, moment.tick);
    vx_write_svarint(record, moment.unix_ms);
    if (notes.size) {
        vx_write_varint(record, ENTRY_CHANGE_NOTES);
        vx_write_blob(record, notes);
    }
    vx_write_varint(record, ENTRY_BLOCK_CHANGES);
    size_t begun = vx_write_begin_blob(record);
    for (size_t i = 0; i < count; i++) {
        vx_write_ivec3(record, changes[i].at);
        vx_write_varint(record, changes[i].before);
        vx_write_varint(record, changes[i].after);
        vx_write_varint(record, changes[i].author);
    }
    vx_write_end_blob(record, begun);
    return vx_writer_bytes(record);
}

uint64_t vx_journal_append(vx_journal *journal, vx_moment moment, const vx_block_change *changes,
                           size_t count, vx_bytes notes) {
    uint64_t stamp = VX_MAX(journal->next_stamp, stamp_of_time(moment.unix_ms));
    journal->next_stamp = stamp + 1;
    vx_store_key key = vx_number_key(stamp);
    vx_store_put(journal->store, VX_TABLE_JOURNAL, vx_store_key_bytes(&key),
                 encode(&journal->record, moment, changes, count, notes));
    journal->appended_bytes += key.size + journal->record.size;
    return stamp;
}

static void write_checkpoint(vx_journal *journal) {
    journal->record.size = 0;
    vx_write_u64(&journal->record, journal->checkpoint);
    vx_write_u64(&journal->record, journal->purged);
    vx_write_varint(&journal->record, (uint64_t)journal->shift_ms);
    vx_write_svarint(&journal->record, journal->shifted_since_ms);
    vx_store_put(journal->store, VX_TABLE_META, CHECKPOINT_KEY, vx_writer_bytes(&journal->record));
}

int64_t vx_journal_latest_date(const vx_journal *journal) {
    return (int64_t)(VX_MIN(journal->next_stamp, INT64_MAX) >> STAMP_BITS_PER_MS);
}

void vx_journal_follow_clock(vx_journal *journal, const vx_world_clock *clock, int64_t wall_ms) {
    const int64_t now_ms = clock->trusted_ms ? clock->trusted_ms : wall_ms;
    const int64_t latest_ms = vx_journal_latest_date(journal);
    const int64_t shift_before_ms = journal->shift_ms;
    if (latest_ms <= wall_ms + VX_MS_PER_DAY) {
        journal->shift_ms = 0;
    } else if (latest_ms > now_ms + journal->shift_ms + VX_MS_PER_DAY) {
        journal->shift_ms = latest_ms - now_ms;
        journal->shifted_since_ms = now_ms;
    }
    if (journal->shift_ms != shift_before_ms)
        write_checkpoint(journal);
    journal->next_stamp = VX_MAX(journal->next_stamp, stamp_of_time(now_ms + journal->shift_ms));
}

void vx_journal_set_checkpoint(vx_journal *journal, uint64_t stamp) {
    if (stamp == journal->checkpoint)
        return;
    journal->checkpoint = stamp;
    write_checkpoint(journal);
}

void vx_journal_set_purged(vx_journal *journal, uint64_t stamp) {
    journal->purged = stamp;
    write_checkpoint(journal);
}

bool vx_journal_record_is_obsolete(vx_bytes value) {
    vx_reader reader = vx_reader_of(value);
    vx_read_varint(&reader, UINT64_MAX);
    vx_read_svarint(&reader);
    const uint64_t kind = vx_read_varint(&reader, UINT32_MAX);
    vx_read_blob(&reader, value.size);
    return kind == ENTRY_ACTOR_CHANGES && !reader.failure && vx_reader_left(&reader) == 0;
}

void vx_journal_expire(vx_journal *journal, int64_t unix_ms) {
    if (unix_ms > journal->shifted_since_ms)
        unix_ms += journal->shift_ms;
    journal->expired = VX_MIN(journal->checkpoint, stamp_of_time(unix_ms));
    vx_store_key key = vx_number_key(journal->expired);
    vx_store_expire(journal->store, VX_TABLE_JOURNAL, vx_store_key_bytes(&key));
}

typedef struct reading {
    vx_change_visitor *visit;
    void *user;
    vx_change_note *note; /* where to leave each one for the visitor; may be NULL */
} reading;

static vx_err read_changes(const reading *read, vx_moment moment, vx_bytes entry, vx_reader notes) {
    vx_reader reader = vx_reader_of(entry);
    for (size_t index = 0; vx_reader_left(&reader) > 0; index++) {
        vx_block_change change = {.at = vx_read_ivec3(&reader)};
        change.before = (vx_block)vx_read_varint(&reader, UINT32_MAX);
        change.after = (vx_block)vx_read_varint(&reader, UINT32_MAX);
        change.author = (uint32_t)vx_read_varint(&reader, UINT32_MAX);
        if (!vx_block_in_world(change.at))
            vx_reader_reject(&reader, "a block is outside the world");
        VX_TRY(vx_reader_check(&reader));
        if (read->note)
            *read->note = vx_change_note_take(&notes, index);
        VX_TRY(read->visit(read->user, moment, change));
    }
    return VX_OK;
}

static vx_err read_entries(const reading *read, vx_bytes value) {
    vx_reader reader = vx_reader_of(value);
    vx_moment moment = {.tick = vx_read_varint(&reader, UINT64_MAX)};
    moment.unix_ms = vx_read_svarint(&reader);
    vx_reader notes = {0};
    while (!reader.failure && vx_reader_left(&reader) > 0) {
        uint64_t kind = vx_read_varint(&reader, UINT32_MAX);
        vx_bytes entry = vx_read_blob(&reader, value.size);
        if (kind == ENTRY_CHANGE_NOTES)
            notes = vx_reader_of(entry);
        if (kind == ENTRY_BLOCK_CHANGES)
            VX_TRY(read_changes(read, moment, entry, notes));
    }
    return vx_reader_check(&reader);
}

static vx_err read_record(void *user, const vx_record *record) {
    uint64_t stamp;
    vx_key_part(record->key, 0, sizeof stamp, &stamp);
    if (record->damage == VX_ERR_CORRUPT) {
        vx_log_error("skipping the edits of journal record %" PRIu64 ": %s", stamp,
                     vx_error_message());
        return VX_OK;
    }
    return vx_context(record->damage ? record->damage : read_entries(user, record->value),
                      "journal record %" PRIu64, stamp);
}

vx_err vx_journal_read(vx_store *store, uint64_t first_stamp, vx_change_visitor *visit,
                       void *user) {
    vx_store_key first = vx_number_key(first_stamp);
    reading read = {visit, user, NULL};
    return vx_store_scan(store, VX_TABLE_JOURNAL, vx_store_key_bytes(&first), 0, read_record,
                         &read);
}

vx_journal_cursor vx_journal_cursor_at(int64_t unix_ms) {
    return (vx_journal_cursor){.first_stamp = stamp_of_time(unix_ms),
                               .next_stamp = stamp_of_time(unix_ms),
                               .end_stamp = UINT64_MAX,
                               .slice_bytes = SLICE_BYTES};
}

typedef struct slice {
    reading read;
    vx_journal_cursor *cursor;
    size_t bytes;
    bool full, at_end;
} slice;

static vx_err read_into_slice(void *user, const vx_record *record) {
    slice *part = user;
    vx_key_part(record->key, 0, sizeof(uint64_t), &part->cursor->next_stamp);
    part->at_end = part->cursor->next_stamp >= part->cursor->end_stamp;
    if (part->at_end)
        return VX_ERR_BUSY;
    if (!part->bytes && part->cursor->first_stamp == 0)
        part->cursor->first_stamp = part->cursor->next_stamp;
    part->full = part->bytes >= part->cursor->slice_bytes;
    part->bytes += record->key.size + record->value.size;
    return part->full ? VX_ERR_BUSY : read_record(&part->read, record);
}

vx_err vx_journal_read_slice(vx_store *store, vx_journal_cursor *cursor, vx_change_visitor *visit,
                             void *user) {
    vx_store_key first = vx_number_key(cursor->next_stamp);
    slice part = {.read = {visit, user, &cursor->note}, .cursor = cursor};
    vx_err err = vx_store_scan(store, VX_TABLE_JOURNAL, vx_store_key_bytes(&first), 0,
                               read_into_slice, &part);
    cursor->ended = !part.full;
    cursor->bytes = part.bytes;
    return part.full || part.at_end ? VX_OK : err;
}

vx_err vx_journal_read_record(vx_store *store, vx_journal_cursor *cursor, vx_writer *value,
                              vx_change_visitor *visit, void *user) {
    const vx_store_key key = vx_number_key(cursor->next_stamp);
    const vx_err err = vx_store_get(store, VX_TABLE_JOURNAL, vx_store_key_bytes(&key), value);
    if (err == VX_ERR_NOT_FOUND)
        return VX_OK;
    return read_record(&(reading){visit, user, &cursor->note},
                       &(vx_record){vx_store_key_bytes(&key), vx_writer_bytes(value), err});
}

vx_err vx_journal_read_unapplied(vx_journal *journal, vx_change_visitor *visit, void *user) {
    vx_err err = vx_store_get(journal->store, VX_TABLE_META, UNAPPLIED_KEY, &journal->record);
    if (err == VX_ERR_CORRUPT)
        vx_log_error("skipping the edits kept for damaged chunks: %s", vx_error_message());
    if (err)
        return err == VX_ERR_NOT_FOUND || err == VX_ERR_CORRUPT ? VX_OK : err;
    return read_entries(&(reading){visit, user, NULL}, vx_writer_bytes(&journal->record));
}

void vx_journal_set_unapplied(vx_journal *journal, const vx_block_change *changes, size_t count) {
    if (count == 0)
        vx_store_delete(journal->store, VX_TABLE_META, UNAPPLIED_KEY);
    else
        vx_store_put(journal->store, VX_TABLE_META, UNAPPLIED_KEY,
                     encode(&journal->record, (vx_moment){0}, changes, count, (vx_bytes){0}));
}
