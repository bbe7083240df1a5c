#include "world/storage/purge.h"

#include "core/log.h"
#include "core/text.h"
#include "world/storage/keys.h"

enum {
    SLICE_BYTES = 4 << 20,
    SLICE_RECORDS = 2048,
    MAX_QUEUED_BYTES = 4 << 20, /* above this the disk has enough to do */
    PRIORITY = 1024,            /* after all terrain */
};

typedef struct vx_purge_slice {
    vx_task task;
    vx_store *store;
    uint64_t next_stamp;
    size_t bytes, records;
    bool full;
    VX_ARRAY(uint64_t) obsolete;
    vx_err err;
    char message[VX_ERROR_MESSAGE_SIZE];

    vx_purge *purge; /* these two are for the main thread */
    vx_journal *journal;
} slice;

static vx_err note_record(void *user, const vx_record *record) {
    slice *self = user;
    uint64_t stamp;
    if (!vx_key_part(record->key, 0, sizeof stamp, &stamp))
        return VX_OK;
    self->full =
        (self->bytes >= SLICE_BYTES || self->records >= SLICE_RECORDS) && stamp > self->next_stamp;
    self->next_stamp = stamp;
    if (self->full)
        return VX_ERR_BUSY;
    self->bytes += record->value.size;
    self->records++;
    if (!record->damage && vx_journal_record_is_obsolete(record->value))
        vx_array_push(&self->obsolete, stamp);
    return VX_OK;
}

static void run(vx_task *task) {
    slice *self = VX_CONTAINER_OF(task, slice, task);
    const vx_store_key first = vx_number_key(self->next_stamp);
    vx_err err = vx_store_scan(self->store, VX_TABLE_JOURNAL, vx_store_key_bytes(&first), 0,
                               note_record, self);
    self->err = self->full ? VX_OK : err;
    if (self->err)
        vx_text_copy(self->message, sizeof self->message, vx_error_message());
}

static void finish(vx_task *task) {
    slice *self = VX_CONTAINER_OF(task, slice, task);
    *self->purge = (vx_purge){.failed = self->err != VX_OK};
    if (self->err) {
        vx_log_warning("cannot clear old actor changes out of the journal: %s", self->message);
        return;
    }
    VX_EACH (stamp, &self->obsolete) {
        const vx_store_key key = vx_number_key(*stamp);
        vx_store_discard(self->store, VX_TABLE_JOURNAL, vx_store_key_bytes(&key));
    }
    vx_journal_set_purged(self->journal, self->full ? self->next_stamp : VX_JOURNAL_ALL_PURGED);
}

static void release(vx_task *task) {
    slice *self = VX_CONTAINER_OF(task, slice, task);
    vx_array_free(&self->obsolete);
    vx_store_release(self->store);
    free(self);
}

void vx_purge_step(vx_purge *purge, vx_journal *journal, vx_pool *pool) {
    if (journal->purged == VX_JOURNAL_ALL_PURGED || purge->slice || purge->failed)
        return;
    const vx_store_status disk = vx_store_poll(journal->store);
    if (disk.failing || disk.full || disk.queued_bytes > MAX_QUEUED_BYTES)
        return;
    slice *self = VX_NEW(slice);
    *self =
        (slice){.task = {.run = run, .finish = finish, .release = release, .priority = PRIORITY},
                .store = vx_store_retain(journal->store),
                .next_stamp = journal->purged,
                .purge = purge,
                .journal = journal};
    if (vx_pool_submit(pool, &self->task))
        release(&self->task);
    else
        purge->slice = self;
}

void vx_purge_cancel(vx_purge *purge, vx_pool *pool) {
    if (purge->slice)
        vx_pool_cancel(pool, &purge->slice->task);
    purge->slice = NULL;
}
