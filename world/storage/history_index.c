#include "world/storage/history_index.h"

#include "core/log.h"
#include "core/text.h"
#include "world/storage/history_keys.h"
#include "world/terrain/generator.h"

enum {
    MAX_QUEUED_BYTES = 4 << 20, /* above this the disk has enough to do */
    PRIORITY = 1024,            /* after all terrain */
};

/* Each entry is how much later its stamp is than the one before, and a chunk of the region. */
typedef struct list {
    vx_store_key subject;
    vx_writer entries;
    uint64_t stamp;
    uint64_t listed[VX_REGION_CHUNKS / 64]; /* at that stamp */
} list;

typedef struct vx_index_task {
    vx_task task;
    vx_store *store;
    uint64_t expired, first_segment;

    vx_journal_cursor cursor;
    vx_map lists;
    uint64_t oldest_segment, dropped_segment;
    vx_writer dropped_subjects;
    vx_err err;
    char message[VX_ERROR_MESSAGE_SIZE];

    vx_history_index *index; /* these are for the main thread */
    uint64_t appended_bytes;
} index_task;

static const vx_store_key END_KEY = {{VX_HISTORY_END}, 1};
static const vx_store_key SEGMENTS = {{VX_HISTORY_SEGMENT}, 1};

uint64_t vx_history_index_end(vx_store *store) {
    vx_writer value = {0};
    uint64_t end = 0;
    if (!vx_store_get(store, VX_TABLE_HISTORY, vx_store_key_bytes(&END_KEY), &value)) {
        vx_reader reader = vx_reader_of(vx_writer_bytes(&value));
        end = vx_read_u64(&reader);
    }
    vx_writer_free(&value);
    return end;
}

/* ---- On a worker ---- */

static void add(index_task *self, vx_store_key subject, unsigned chunk) {
    const vx_key key = vx_key_bytes(subject.data, subject.size);
    list *to = vx_map_get(&self->lists, key);
    if (!to) {
        to = VX_NEW(list);
        to->subject = subject;
        vx_map_put(&self->lists, key, to);
    }
    const uint64_t stamp = self->cursor.next_stamp, bit = UINT64_C(1) << chunk % 64;
    if (stamp != to->stamp)
        memset(to->listed, 0, sizeof to->listed);
    if (to->listed[chunk / 64] & bit)
        return;
    to->listed[chunk / 64] |= bit;
    vx_write_varint(&to->entries, stamp - to->stamp);
    vx_write_varint(&to->entries, chunk);
    to->stamp = stamp;
}

static vx_err note_change(void *user, vx_moment moment, vx_block_change change) {
    (void)moment;
    const vx_ivec3 chunk = vx_chunk_of_block(change.at);
    add(user, vx_history_region_key(vx_region_of_chunk(chunk)), vx_chunk_index(chunk));
    add(user, vx_history_author_key(change.author), 0);
    return VX_OK;
}

/* Takes the first segment if it has expired, and stops at the one that is then the oldest. */
static vx_err note_segment(void *user, const vx_record *record) {
    index_task *self = user;
    uint64_t end;
    if (!vx_key_part(record->key, 1, 1 + sizeof end, &end))
        return VX_OK;
    if (self->dropped_segment || end > self->expired) {
        self->oldest_segment = end;
        return VX_ERR_BUSY;
    }
    self->dropped_segment = end;
    vx_write_raw(&self->dropped_subjects, record->value.data, record->value.size);
    return VX_OK;
}

static void run(vx_task *task) {
    index_task *self = VX_CONTAINER_OF(task, index_task, task);
    self->cursor.next_stamp = vx_history_index_end(self->store);
    const vx_store_key first = vx_history_key_in(SEGMENTS, self->first_segment);
    self->err = vx_store_scan(self->store, VX_TABLE_HISTORY, vx_store_key_bytes(&first), 1,
                              note_segment, self);
    if (!self->err || self->oldest_segment)
        self->err = vx_journal_read_slice(self->store, &self->cursor, note_change, self);
    if (self->err)
        vx_text_copy(self->message, sizeof self->message, vx_error_message());
}

/* ---- On the main thread ---- */

static void discard(vx_store *store, vx_store_key subject, uint64_t segment) {
    const vx_store_key key = vx_history_key_in(subject, segment);
    vx_store_discard(store, VX_TABLE_HISTORY, vx_store_key_bytes(&key));
}

static void drop_segment(const index_task *self) {
    vx_reader subjects = vx_reader_of(vx_writer_bytes(&self->dropped_subjects));
    while (vx_reader_left(&subjects) > 0) {
        const vx_bytes bytes = vx_read_blob(&subjects, VX_HISTORY_SUBJECT_SIZE);
        if (!bytes.size)
            break;
        vx_store_key subject = {.size = bytes.size};
        memcpy(subject.data, bytes.data, bytes.size);
        discard(self->store, subject, self->dropped_segment);
    }
    discard(self->store, SEGMENTS, self->dropped_segment);
}

static void put(vx_store *store, vx_store_key key, const vx_writer *value) {
    vx_store_put(store, VX_TABLE_HISTORY, vx_store_key_bytes(&key), vx_writer_bytes(value));
}

/* The end goes last, since a search on a worker may be reading. */
static void put_segment(const index_task *self, uint64_t end) {
    vx_writer value = {0};
    VX_MAP_EACH (entry, &self->lists) {
        const list *each = entry->value;
        put(self->store, vx_history_key_in(each->subject, end), &each->entries);
        vx_write_blob(&value, vx_store_key_bytes(&each->subject));
    }
    put(self->store, vx_history_key_in(SEGMENTS, end), &value);
    value.size = 0;
    vx_write_u64(&value, end);
    put(self->store, END_KEY, &value);
    vx_writer_free(&value);
}

static void finish(vx_task *task) {
    const index_task *self = VX_CONTAINER_OF(task, index_task, task);
    vx_history_index *index = self->index;
    *index = (vx_history_index){.failed = self->err, .oldest_segment = self->oldest_segment};
    if (self->err) {
        vx_log_warning("cannot index the history, so searches will be slow: %s", self->message);
        return;
    }
    if (self->dropped_segment)
        drop_segment(self);
    if (!self->cursor.ended)
        put_segment(self, self->cursor.next_stamp);
    else
        index->due_at_bytes = self->appended_bytes + VX_HISTORY_SEGMENT_BYTES -
                              VX_MIN(self->cursor.bytes, (size_t)VX_HISTORY_SEGMENT_BYTES - 1);
}

static void release(vx_task *task) {
    index_task *self = VX_CONTAINER_OF(task, index_task, task);
    VX_MAP_EACH (entry, &self->lists) {
        vx_writer_free(&((list *)entry->value)->entries);
        free(entry->value);
    }
    vx_map_free(&self->lists);
    vx_writer_free(&self->dropped_subjects);
    vx_store_release(self->store);
    free(self);
}

static bool is_due(const vx_history_index *index, const vx_journal *journal) {
    return (journal->next_stamp && journal->appended_bytes >= index->due_at_bytes) ||
           (index->oldest_segment && index->oldest_segment <= journal->expired);
}

bool vx_history_index_step(vx_history_index *index, vx_journal *journal, vx_pool *pool) {
    if (index->task || index->failed || !is_due(index, journal))
        return index->task != NULL;
    const vx_store_status disk = vx_store_poll(journal->store);
    if (disk.failing || disk.full || disk.queued_bytes > MAX_QUEUED_BYTES)
        return true;
    index_task *self = VX_NEW(index_task);
    *self = (index_task){
        .task = {.run = run, .finish = finish, .release = release, .priority = PRIORITY},
        .store = vx_store_retain(journal->store),
        .expired = journal->expired,
        .first_segment = index->oldest_segment,
        .cursor = {.end_stamp = journal->next_stamp, .slice_bytes = VX_HISTORY_SEGMENT_BYTES},
        .index = index,
        .appended_bytes = journal->appended_bytes};
    if (vx_pool_submit(pool, &self->task))
        release(&self->task);
    else
        index->task = self;
    return true;
}

void vx_history_index_cancel(vx_history_index *index, vx_pool *pool) {
    if (index->task)
        vx_pool_cancel(pool, &index->task->task);
    index->task = NULL;
}
