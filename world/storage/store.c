#include "world/storage/store.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>
#include <uv.h>

#include "core/file.h"
#include "core/text.h"
#include "world/storage/folder.h"
#include "world/storage/keys.h"
#include "world/storage/place.h"
#include "world/storage/problems.h"
#include "world/storage/scrub.h"
#include "world/storage/snapshot.h"

enum { CLOSING_ATTEMPTS = 3, NS_PER_MS = 1000000 };

/* Newest first, which is the order in which readers look. */
enum { OPEN, QUEUED, WRITING, STAGES };

/* One world's view of what all share. */
struct vx_store {
    struct shared_store *shared;
    uint32_t world;
    atomic_int references;
};

typedef struct shared_store {
    vx_store root; /* world 0. Each other view holds a reference to it. */
    vx_store_def def;
    char *directory;
    int lock_file;
    vx_database *database;     /* NULL over a snapshot */
    vx_snapshot *own_snapshot; /* of a frozen or empty one */
    vx_problems *problems;
    vx_scrub *scrub; /* NULL if there is none */
    uv_thread_t thread;
    char polled_message[VX_ERROR_MESSAGE_SIZE];

    /* Guards the rest, and is never held across a call to the disk. Only the writer changes the
     * batch that is WRITING, so it reads that one without the lock. */
    uv_mutex_t mutex;
    uv_cond_t work_ready, attempt_ended;
    vx_batch batches[STAGES];
    uint64_t committed, durable;
    uint64_t attempts_begun, attempts_ended;
    uint64_t attempt_begun_ns;
    bool stopping;
    bool left_behind; /* the close gave up on the writer, which is to finish it */
    vx_err failure;
    char message[VX_ERROR_MESSAGE_SIZE];
} shared_store;

vx_store_def vx_store_def_default(void) {
    return (vx_store_def){
        .map_bytes = 1 << 30, .max_queued_bytes = 64 << 20, .retry_ms = 250, .patience_ms = 30000};
}

/* Tries to write all that is committed, as one transaction. Called with the lock, and drops it
 * meanwhile. A batch that fails stays where it is, and the next attempt adds to it. */
static void attempt(shared_store *store) {
    vx_batch_merge(&store->batches[WRITING], &store->batches[QUEUED]);
    uint64_t number = store->committed;
    store->attempts_begun++;
    store->attempt_begun_ns = uv_hrtime();
    uv_mutex_unlock(&store->mutex);
    vx_err err = vx_database_write(store->database, &store->batches[WRITING], store->def.disk);
    if (err == VX_ERR_CORRUPT)
        vx_store_report_damage(&store->root, "%s", vx_error_message());
    if (!err)
        vx_problems_forget_replaced(store->problems, &store->batches[WRITING]);

    uv_mutex_lock(&store->mutex);
    vx_batch written = {0};
    if (!err) {
        vx_batch_merge(&written, &store->batches[WRITING]);
        store->durable = number;
    }
    store->failure = err;
    vx_text_copy(store->message, sizeof store->message, err ? vx_error_message() : "");
    store->attempts_ended++;
    uv_cond_broadcast(&store->attempt_ended);
    uv_mutex_unlock(&store->mutex);
    vx_batch_free(&written);
    uv_mutex_lock(&store->mutex);
}

static void let_go(shared_store *store) {
    vx_scrub_stop(store->scrub);
    if (store->database) {
        vx_database_close(store->database);
        close(store->lock_file);
    }
    vx_store_release(&store->root);
}

static void write_until_stopped(void *user) {
    shared_store *store = user;
    vx_file_survive_size_limit();

    uv_mutex_lock(&store->mutex);
    while (!store->stopping) {
        if (store->durable == store->committed) {
            uv_cond_wait(&store->work_ready, &store->mutex);
            continue;
        }
        attempt(store);
        if (store->failure && !store->stopping)
            uv_cond_timedwait(&store->work_ready, &store->mutex,
                              (uint64_t)store->def.retry_ms * NS_PER_MS);
    }
    bool left_behind = store->left_behind;
    uv_mutex_unlock(&store->mutex);
    if (left_behind)
        let_go(store);
}

vx_err vx_store_open(const vx_store_def *def, vx_store **store) {
    int lock_file = -1;
    vx_database *database = NULL;
    if (!def->snapshot)
        VX_TRY(vx_folder_open(def, &lock_file, &database));
    shared_store *opened = VX_NEW(shared_store);
    opened->root.shared = opened;
    atomic_init(&opened->root.references, 1);
    opened->def = *def;
    opened->def.directory = opened->directory = vx_copy_string(def->directory);
    opened->def.threadless |= def->snapshot != NULL;
    opened->lock_file = lock_file;
    opened->database = database;
    opened->problems = vx_problems_create();
    VX_ASSERT(uv_mutex_init(&opened->mutex) == 0);
    VX_ASSERT(uv_cond_init(&opened->work_ready) == 0);
    VX_ASSERT(uv_cond_init(&opened->attempt_ended) == 0);
    int result =
        opened->def.threadless ? 0 : uv_thread_create(&opened->thread, write_until_stopped, opened);
    if (result) {
        opened->def.threadless = true;
        vx_store_close(&opened->root);
        return vx_fail(VX_ERR_IO, "cannot start the storage thread: %s", uv_strerror(result));
    }
    vx_err err = def->scrubs && !opened->def.threadless
                     ? vx_scrub_start(&opened->root, database, &opened->scrub)
                     : VX_OK;
    if (err)
        vx_store_close(&opened->root);
    else
        *store = &opened->root;
    return err;
}

vx_err vx_store_close(vx_store *view) {
    shared_store *store = view->shared;
    vx_err err = vx_store_sync(view);
    for (int i = 1; err && i < CLOSING_ATTEMPTS; i++)
        err = vx_store_sync(view);
    uv_mutex_lock(&store->mutex);
    store->stopping = true;
    bool stuck = err == VX_ERR_TIMEOUT && store->attempts_ended < store->attempts_begun;
    store->left_behind = stuck;
    if (stuck)
        pthread_detach(store->thread);
    uv_cond_signal(&store->work_ready);
    uv_mutex_unlock(&store->mutex);
    if (!stuck && !store->def.threadless)
        uv_thread_join(&store->thread);
    if (!stuck)
        let_go(store);
    return vx_context(err, "the latest changes to the world are not saved");
}

vx_store *vx_store_retain(vx_store *store) {
    atomic_fetch_add(&store->references, 1);
    return store;
}

vx_store *vx_store_of_world(vx_store *any, uint32_t number) {
    vx_store *root = vx_store_retain(&any->shared->root);
    if (number == 0)
        return root;
    vx_store *view = VX_NEW(vx_store);
    view->shared = any->shared;
    view->world = number;
    atomic_init(&view->references, 1);
    return view;
}

uint32_t vx_store_world(const vx_store *store) {
    return store->world;
}

void vx_store_release(vx_store *view) {
    shared_store *store = view->shared;
    if (atomic_fetch_sub(&view->references, 1) > 1)
        return;
    if (view != &store->root) {
        free(view);
        if (atomic_fetch_sub(&store->root.references, 1) > 1)
            return;
    }
    for (int stage = 0; stage < STAGES; stage++)
        vx_batch_free(&store->batches[stage]);
    if (store->database)
        vx_database_destroy(store->database);
    vx_snapshot_close(store->own_snapshot);
    vx_problems_destroy(store->problems);
    free(store->directory);
    uv_cond_destroy(&store->attempt_ended);
    uv_cond_destroy(&store->work_ready);
    uv_mutex_destroy(&store->mutex);
    free(store);
}

vx_problems *vx_store_problems(vx_store *store) {
    return store->shared->problems;
}

typedef enum write_kind { PUT, DELETE, DISCARD } write_kind;

static void add_write(vx_store *view, vx_table table, vx_bytes key, vx_bytes value,
                      write_kind kind) {
    shared_store *store = view->shared;
    vx_stored_key stored;
    vx_stored_key_make(&stored, view->world, table, key);
    vx_pending *pending = vx_pending_create(vx_stored_key_bytes(&stored), value, kind != PUT);
    pending->tidies = kind == DISCARD;
    uv_mutex_lock(&store->mutex);
    vx_batch_add(&store->batches[OPEN], stored.table, pending);
    uv_mutex_unlock(&store->mutex);
}

void vx_store_put(vx_store *store, vx_table table, vx_bytes key, vx_bytes value) {
    add_write(store, table, key, value, PUT);
}

void vx_store_delete(vx_store *store, vx_table table, vx_bytes key) {
    add_write(store, table, key, (vx_bytes){0}, DELETE);
}

void vx_store_discard(vx_store *store, vx_table table, vx_bytes key) {
    add_write(store, table, key, (vx_bytes){0}, DISCARD);
}

/* These two need no lock: only the main thread changes the open batch, and readers ignore expiry.
 */
void vx_store_expire(vx_store *store, vx_table table, vx_bytes key) {
    vx_stored_key stored;
    vx_stored_key_make(&stored, store->world, table, key);
    vx_batch_expire(&store->shared->batches[OPEN], stored.table,
                    vx_pending_create(vx_stored_key_bytes(&stored), (vx_bytes){0}, true));
}

bool vx_store_changed(const vx_store *store) {
    return store->shared->batches[OPEN].bytes > 0;
}

uint64_t vx_store_commit(vx_store *view) {
    shared_store *store = view->shared;
    if (vx_store_changed(view)) {
        VX_ASSERT(store->database);
        uv_mutex_lock(&store->mutex);
        vx_batch_merge(&store->batches[QUEUED], &store->batches[OPEN]);
        store->committed++;
        if (!store->failure) /* a failing disk gets its pause */
            uv_cond_signal(&store->work_ready);
        uv_mutex_unlock(&store->mutex);
    }
    return store->committed;
}

uint64_t vx_store_committed(const vx_store *store) {
    return store->shared->committed;
}

static size_t queued_bytes(const shared_store *store) {
    return store->batches[OPEN].bytes + store->batches[QUEUED].bytes +
           store->batches[WRITING].bytes;
}

/* A disk may recover, but a bad page does not: more edits would only wait behind it. */
static bool is_full(const shared_store *store) {
    return store->failure == VX_ERR_CORRUPT || queued_bytes(store) > store->def.max_queued_bytes;
}

vx_store_status vx_store_poll(vx_store *view) {
    shared_store *store = view->shared;
    uv_mutex_lock(&store->mutex);
    if (store->def.threadless && store->durable < store->committed)
        attempt(store);
    vx_store_status status = {.committed = store->committed,
                              .durable = store->durable,
                              .queued_bytes = queued_bytes(store),
                              .full = is_full(store),
                              .failing = store->failure != VX_OK,
                              .damaged = store->failure == VX_ERR_CORRUPT,
                              .message = store->polled_message};
    vx_text_copy(store->polled_message, sizeof store->polled_message, store->message);
    uv_mutex_unlock(&store->mutex);
    return status;
}

bool vx_store_full(vx_store *view) {
    shared_store *store = view->shared;
    uv_mutex_lock(&store->mutex);
    bool full = is_full(store);
    uv_mutex_unlock(&store->mutex);
    return full;
}

size_t vx_store_queued_bytes(vx_store *view) {
    shared_store *store = view->shared;
    uv_mutex_lock(&store->mutex);
    const size_t bytes = queued_bytes(store);
    uv_mutex_unlock(&store->mutex);
    return bytes;
}

/* With the lock. The patience counts from the attempt's start, so waiting again adds nothing. */
static vx_err await_attempt(shared_store *store) {
    uint64_t patience_ns = (uint64_t)store->def.patience_ms * NS_PER_MS;
    bool under_way = store->attempts_ended < store->attempts_begun;
    uint64_t spent_ns = under_way ? uv_hrtime() - store->attempt_begun_ns : 0;
    if (spent_ns >= patience_ns)
        return vx_fail(VX_ERR_TIMEOUT, "the disk under %s has not answered for %.0f s",
                       store->directory, (double)spent_ns / 1e9);
    uv_cond_signal(&store->work_ready);
    uv_cond_timedwait(&store->attempt_ended, &store->mutex, patience_ns - spent_ns);
    return VX_OK;
}

vx_err vx_store_sync(vx_store *view) {
    shared_store *store = view->shared;
    uv_mutex_lock(&store->mutex);
    /* An attempt already under way may lack the latest batch. */
    uint64_t deciding = store->attempts_begun + 1;
    vx_err err = VX_OK;
    while (!err && store->durable < store->committed && store->attempts_ended < deciding) {
        if (store->def.threadless)
            attempt(store);
        else
            err = await_attempt(store);
    }
    if (!err && store->durable < store->committed)
        err = vx_fail(store->failure, "%s", store->message);
    uv_mutex_unlock(&store->mutex);
    return err;
}

typedef struct store_pin {
    shared_store *store;
    vx_database_pin *pin;
} store_pin;

static bool pin_held(void *user) {
    const store_pin *self = user;
    return vx_database_pin_held(self->store->database, self->pin);
}

static void release_pin(void *user) {
    store_pin *self = user;
    vx_database_pin_release(self->store->database, self->pin);
    vx_store_release(&self->store->root);
    free(self);
}

static vx_err take_snapshot(shared_store *store, vx_pin_use use, vx_snapshot **snapshot) {
    vx_database_pin *pin = NULL;
    VX_TRY(vx_database_pin_take(store->database, use, &pin));
    vx_store_retain(&store->root);
    store_pin *user = vx_copy(&(store_pin){store, pin}, sizeof *user);
    return vx_snapshot_open(store->directory, (vx_pin){pin_held, release_pin, user}, snapshot);
}

vx_err vx_store_snapshot(vx_store *store, vx_snapshot **snapshot) {
    return take_snapshot(store->shared, VX_PIN_BACKUP, snapshot);
}

/* Takes over the snapshot. */
static vx_store *open_over(const char *directory, vx_snapshot *snapshot) {
    vx_store_def def = vx_store_def_default();
    def.directory = directory;
    def.snapshot = snapshot;
    vx_store *store = NULL;
    VX_ASSERT(vx_store_open(&def, &store) == VX_OK);
    store->shared->own_snapshot = snapshot;
    return store;
}

vx_store *vx_store_create_empty(void) {
    vx_snapshot *nothing = VX_NEW(vx_snapshot);
    nothing->pages.descriptor = -1;
    return open_over("memory", nothing);
}

static void copy_world_writes(const vx_batch *batch, uint32_t world, vx_batch *copies) {
    const vx_store_key prefix = vx_world_number_key(world);
    if (world)
        vx_batch_copy_range(batch, VX_TABLE_WORLD_DATA,
                            (vx_key_range){vx_store_key_bytes(&prefix), prefix.size}, copies);
    for (vx_table table = 0; table < VX_TABLE_COUNT; table++)
        if (table == VX_TABLE_META || table == VX_TABLE_PLAYERS ||
            (world == 0 && vx_table_is_per_world(table)))
            vx_batch_copy_range(batch, table, (vx_key_range){0}, copies);
}

/* The snapshot is taken second, so it has every write that has left the batches by then. */
vx_err vx_store_freeze(vx_store *view, vx_store **frozen) {
    shared_store *store = view->shared;
    vx_batch copies = {0};
    uv_mutex_lock(&store->mutex);
    for (int stage = WRITING; stage > OPEN; stage--)
        copy_world_writes(&store->batches[stage], view->world, &copies);
    uv_mutex_unlock(&store->mutex);
    vx_snapshot *snapshot = NULL;
    const vx_err err = take_snapshot(store, VX_PIN_WORLD, &snapshot);
    if (err) {
        vx_batch_free(&copies);
        return err;
    }
    vx_store *root = open_over(store->directory, snapshot);
    root->shared->batches[OPEN] = copies;
    *frozen = vx_store_of_world(root, view->world);
    vx_store_release(root);
    return VX_OK;
}

vx_err vx_store_check_snapshot(const vx_store *store, vx_err outcome) {
    return vx_snapshot_check(store->shared->def.snapshot, outcome);
}

/* Reports the damage on its way to a reader, who may have no use for it. */
typedef struct watched_scan {
    shared_store *store;
    vx_table table;
    vx_record_visitor *visit;
    void *user;
    vx_err visitor_failure;
} watched_scan;

static vx_err watch_record(void *user, const vx_record *record) {
    watched_scan *scan = user;
    if (record->damage == VX_ERR_CORRUPT)
        vx_store_report_record(&scan->store->root, scan->table, record->key);
    scan->visitor_failure = scan->visit(scan->user, record);
    return scan->visitor_failure;
}

static vx_err scan_stored(shared_store *store, vx_table table, vx_key_range range,
                          vx_record_visitor *visit, void *user) {
    if (!store->database)
        return vx_pages_scan(&store->def.snapshot->pages, table, range, visit, user);
    watched_scan scan = {store, table, visit, user, VX_OK};
    vx_err err = vx_database_scan(store->database, table, range, watch_record, &scan);
    if (err == VX_ERR_CORRUPT && !scan.visitor_failure)
        vx_store_report_damage(&store->root, "%s", vx_error_message());
    return err;
}

static vx_err stop_at_damage(void *user, const vx_record *record) {
    (void)user;
    return record->damage;
}

static vx_err get_stored(shared_store *store, vx_table table, vx_bytes key, vx_writer *value) {
    if (!store->database)
        return vx_pages_get(&store->def.snapshot->pages, table, key, value);
    vx_err err = vx_database_get(store->database, table, key, value);
    if (err == VX_ERR_CORRUPT) /* a scan tells a bad page from a bad record */
        (void)scan_stored(store, table, (vx_key_range){key, key.size}, stop_at_damage, NULL);
    return err;
}

/* A write leaves the batches only after it reaches the database, so a reader that looks at them
 * first cannot miss it. */
vx_err vx_store_get(vx_store *view, vx_table table, vx_bytes key, vx_writer *value) {
    shared_store *store = view->shared;
    vx_stored_key stored;
    vx_stored_key_make(&stored, view->world, table, key);
    table = stored.table;
    key = vx_stored_key_bytes(&stored);
    value->size = 0;
    uv_mutex_lock(&store->mutex);
    const vx_pending *pending = NULL;
    for (int stage = 0; stage < STAGES && !pending && !store->stopping; stage++)
        pending = vx_batch_find(&store->batches[stage], table, key);
    bool deleted = pending && pending->deletes;
    if (pending)
        vx_write_raw(value, vx_pending_value(pending).data, pending->value_size);
    uv_mutex_unlock(&store->mutex);
    if (deleted)
        return vx_fail(VX_ERR_NOT_FOUND, "the record was deleted");
    if (pending)
        return VX_OK;
    return get_stored(store, table, key, value);
}

/* Lays copies of the pending writes over the records that come from the database. */
typedef struct overlay {
    vx_pending_list pending;
    size_t next;
    size_t prefix_size; /* the visitor sees keys without the world's prefix */
    vx_record_visitor *visit;
    void *user;
} overlay;

static vx_err pass_on(const overlay *scan, vx_record record) {
    record.key.data += scan->prefix_size;
    record.key.size -= scan->prefix_size;
    return scan->visit(scan->user, &record);
}

static vx_err visit_next_pending(overlay *scan) {
    const vx_pending *pending = scan->pending.items[scan->next++];
    vx_record record = {.key = vx_pending_key(pending), .value = vx_pending_value(pending)};
    return pending->deletes ? VX_OK : pass_on(scan, record);
}

static vx_err visit_stored(void *user, const vx_record *record) {
    overlay *scan = user;
    while (scan->next < scan->pending.count) {
        int order = vx_compare_keys(vx_pending_key(scan->pending.items[scan->next]), record->key);
        if (order > 0)
            break;
        VX_TRY(visit_next_pending(scan));
        if (order == 0)
            return VX_OK;
    }
    return pass_on(scan, *record);
}

vx_err vx_store_scan(vx_store *view, vx_table table, vx_bytes first, size_t prefix_size,
                     vx_record_visitor *visit, void *user) {
    VX_ASSERT(prefix_size <= first.size);
    shared_store *store = view->shared;
    vx_stored_key stored;
    vx_stored_key_make(&stored, view->world, table, first);
    table = stored.table;
    vx_key_range range = {vx_stored_key_bytes(&stored), stored.prefix_size + prefix_size};
    overlay scan = {.prefix_size = stored.prefix_size, .visit = visit, .user = user};
    vx_batch copies = {0};
    uv_mutex_lock(&store->mutex);
    for (int stage = STAGES - 1; stage >= 0; stage--)
        vx_batch_copy_range(&store->batches[stage], table, range, &copies);
    uv_mutex_unlock(&store->mutex);
    vx_batch_list(&copies, table, &scan.pending);
    vx_err err = scan_stored(store, table, range, visit_stored, &scan);
    while (!err && scan.next < scan.pending.count)
        err = visit_next_pending(&scan);
    vx_batch_free(&copies);
    vx_array_free(&scan.pending);
    return err;
}
