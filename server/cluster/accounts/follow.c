/* Reads the database's changes in order. A worker first reads what applying a page will read, so
 * the step does not wait for the disk, and yet it alone decides, as a replay needs. */
#include "core/log.h"
#include "server/cluster/accounts/records.h"

enum { PAGE = 300 };
#define MAX_NUMBER (INT64_MAX / 2)

typedef struct page {
    vx_task task;
    vx_shared_accounts *self;
    vx_store *store;
    int64_t cluster_id, last_change;
    bool is_last;
    VX_ARRAY(vx_shared_record) records; /* they own their values */
} page;

static void prefetch(vx_task *task) {
    const page *job = VX_CONTAINER_OF(task, page, task);
    vx_writer buffer = {0};
    VX_EACH (record, &job->records) {
        vx_version_read(job->store, job->cluster_id, record, &(vx_shared_record){0}, &buffer);
        if (record->kind->prefetch)
            record->kind->prefetch(job->store, record);
    }
    vx_writer_free(&buffer);
}

static void apply(vx_task *task) {
    const page *job = VX_CONTAINER_OF(task, page, task);
    vx_shared_accounts *self = job->self;
    self->arriving = NULL;
    bool complete = true;
    VX_EACH (record, &job->records)
        complete &= vx_shared_take(self, record);
    self->has_caught_up |= job->is_last;
    if (complete)
        self->state.read_up_to = job->last_change;
    vx_sharing_save_state(self);
    vx_cluster_wake(self->cluster, VX_SHARING_TOPIC);
}

static void release(vx_task *task) {
    page *job = VX_CONTAINER_OF(task, page, task);
    VX_EACH (record, &job->records)
        free((void *)record->value.data);
    vx_array_free(&job->records);
    vx_store_release(job->store);
    free(job);
}

void vx_sharing_cancel_read(vx_shared_accounts *self) {
    if (self->arriving)
        vx_pool_cancel(self->cluster->common->pool, self->arriving);
    self->arriving = NULL;
}

void vx_sharing_read_again(vx_shared_accounts *self, bool lost) {
    vx_sharing_cancel_read(self);
    self->state.read_up_to = 0;
    if (lost && vx_sharing_is_on(self->cluster)) {
        self->state.must_offer = true;
        vx_joining_interrupt(self);
    }
    vx_sharing_save_state(self);
    vx_cluster_wake(self->cluster, VX_SHARING_TOPIC);
}

static vx_err read_row(vx_sql_rows *rows, char kind[VX_SHARED_ID_SIZE], vx_shared_record *record,
                       int64_t *change) {
    vx_sql_get_text(rows, kind, VX_SHARED_ID_SIZE);
    vx_sql_get_text(rows, record->id, sizeof record->id);
    record->stamp = vx_sql_get_int(rows, -MAX_NUMBER, MAX_NUMBER);
    record->until_ms = vx_sql_get_int(rows, 0, MAX_NUMBER);
    record->value = vx_sql_get_bytes(rows, VX_SHARED_VALUE_SIZE);
    *change = vx_sql_get_int(rows, 0, MAX_NUMBER);
    return vx_sql_check(rows);
}

static void start_page(vx_shared_accounts *self, vx_sql_rows *rows, int64_t head) {
    page *job = VX_NEW(page);
    *job = (page){.task = {.run = prefetch, .finish = apply, .release = release},
                  .self = self,
                  .store = vx_store_retain(self->accounts->store),
                  .cluster_id = self->state.cluster_id,
                  .last_change = self->state.read_up_to,
                  .is_last = rows->count <= PAGE};
    while (vx_sql_next_row(rows)) {
        char kind[VX_SHARED_ID_SIZE];
        vx_shared_record record;
        if (read_row(rows, kind, &record, &job->last_change)) {
            vx_log_error("the cluster's database has an invalid account record: %s",
                         vx_error_message());
            continue;
        }
        record.kind = vx_shared_kind_named(kind);
        if (!record.kind)
            continue;
        record.value.data =
            record.value.size ? vx_copy(record.value.data, record.value.size) : NULL;
        vx_array_push(&job->records, record);
    }
    if (job->is_last)
        job->last_change = head;
    if (vx_pool_submit(self->cluster->common->pool, &job->task))
        release(&job->task); /* the reader runs again within seconds */
    else
        self->arriving = &job->task;
}

static bool may_read(const vx_shared_accounts *self) {
    return self->state.phase == VX_SHARING_JOINED && !self->arriving;
}

static void put_params(void *part, vx_writer *params) {
    vx_shared_accounts *self = part;
    self->asked_after = may_read(self) ? self->state.read_up_to : -1;
    vx_sql_put_int(params, self->state.read_up_to);
    vx_sql_put_int(params, may_read(self) ? PAGE : 0);
}

static bool take(void *part, vx_sql_rows *rows) {
    vx_shared_accounts *self = part;
    char history[VX_SHARED_ID_SIZE];
    vx_shared_record header;
    int64_t head;
    if (!may_read(self) || !vx_sql_next_row(rows) || read_row(rows, history, &header, &head))
        return false;
    if (self->asked_after != self->state.read_up_to)
        return true;
    if (header.stamp != self->state.cluster_id) {
        vx_log_warning("the database is not the one that this server shared its accounts with, so "
                       "it joins anew");
        self->state.phase = VX_SHARING_APART;
        vx_sharing_join(self, VX_JOIN_UNLESS_CLASH);
    } else if (strcmp(history, "lost") == 0) {
        vx_log_warning("the database has lost changes to the accounts, as after a restore; this "
                       "server is sending its copy");
        vx_sharing_read_again(self, true);
    } else if (head == self->state.read_up_to) {
        self->has_caught_up = true;
    } else {
        start_page(self, rows, head);
    }
    return false;
}

const vx_cluster_reader vx_sharing_reader = {.topic = VX_SHARING_TOPIC,
                                             .sql = "SELECT * FROM voxeld.read_records($1, $2)",
                                             .put_params = put_params,
                                             .take = take};

bool vx_sharing_has_read(const vx_shared_accounts *self, int64_t change) {
    return self->state.read_up_to >= change;
}
