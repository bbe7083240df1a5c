#include "world/storage/database.h"

#include <errno.h>
#include <fcntl.h>
#include <lmdb.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

#include "core/file.h"
#include "core/log.h"
#include "world/storage/keys.h"
#include "world/storage/place.h"
#include "world/storage/record.h"
#include "world/storage/spare.h"
#include "world/storage/trap.h"

enum {
    EXPIRED_PER_WRITE = 256,
    CHECKED_FREE_RECORDS = 16,
    WRITES_PER_READER_CHECK = 64,
    MIN_MAP_BYTES = 1 << 16,
    MAX_BACKUP_PINS = 4,
    MAX_PINS = MAX_BACKUP_PINS + VX_MAX_FROZEN_WORLDS,
    PINNED_GROWTH = 1 << 30,
    /* A larger file is not read whole at the start, so that the start stays quick. */
    MAX_VERIFIED_BYTES = 16 << 20,
};

/* A read transaction that never reads, so the map may move under it. */
struct vx_database_pin {
    bool taken;
    MDB_txn *txn; /* NULL once it is taken away */
    off_t max_file_size;
};

struct vx_database {
    char *directory, *file;
    pid_t opener;
    size_t map_bytes;
    /* Shared by readers. The writer takes it alone to move the map or replace the environment. */
    uv_rwlock_t mapping;
    atomic_bool closed;
    atomic_bool suspect; /* a read has met damage */
    MDB_env *env;        /* NULL while it cannot be opened again */
    MDB_dbi tables[VX_TABLE_COUNT];
    vx_writer sealed; /* the writer's own, like the count */
    uint64_t write_count;
    bool spare_written;
    uv_mutex_t pinning; /* guards the rest */
    vx_pages latest;    /* renewed by the writer before a write returns */
    vx_database_pin pins[MAX_PINS];
};

static MDB_val value_of(vx_bytes bytes) {
    return (MDB_val){bytes.size, (void *)bytes.data};
}

/* `result` is LMDB's, which may be an errno. */
static vx_err explain(const vx_database *database, int result) {
    switch (result) {
    case 0:
        return VX_OK;
    case MDB_INVALID:
    case MDB_CORRUPTED:
    case MDB_PAGE_NOTFOUND:
    case MDB_INCOMPATIBLE:
    case MDB_VERSION_MISMATCH:
    case MDB_CURSOR_FULL:
    case MDB_PAGE_FULL:
    case MDB_BAD_DBI:
    case MDB_BAD_TXN:
        return vx_fail(VX_ERR_CORRUPT, "%s is damaged (%s); " VX_REPAIR_ADVICE, database->file,
                       mdb_strerror(result));
    case ENOMEM:
        return vx_fail(VX_ERR_IO, "out of memory or address space for %s", database->file);
    case EIO: /* how LMDB reports a write that a full disk cut short */
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
        return vx_fail(VX_ERR_IO, "%s: %s; check the free disk space", database->file,
                       mdb_strerror(result));
    default:
        return vx_fail(VX_ERR_IO, "%s: %s", database->file, mdb_strerror(result));
    }
}

static int put_record(vx_database *database, MDB_txn *txn, vx_table table, vx_bytes key,
                      vx_bytes value) {
    vx_record_seal(&database->sealed, table, key, value);
    MDB_val stored_key = value_of(key);
    MDB_val stored = value_of(vx_writer_bytes(&database->sealed));
    return mdb_put(txn, database->tables[table], &stored_key, &stored, 0);
}

static vx_err write_format(vx_database *database, MDB_txn *txn) {
    vx_format_record_seal(&database->sealed);
    MDB_val key = value_of(VX_FORMAT_KEY);
    MDB_val value = value_of(vx_writer_bytes(&database->sealed));
    return explain(database, mdb_put(txn, database->tables[VX_TABLE_META], &key, &value, 0));
}

static vx_err open_tables(vx_database *database, MDB_txn *txn, bool is_new) {
    for (vx_table table = 0; table < VX_TABLE_COUNT; table++)
        VX_TRY(explain(database, mdb_dbi_open(txn, vx_table_name(table), MDB_CREATE,
                                              &database->tables[table])));
    return is_new ? write_format(database, txn) : VX_OK;
}

static off_t file_size(const vx_database *database) {
    struct stat file;
    return stat(database->file, &file) == 0 ? file.st_size : 0;
}

/* The pages that commits change without a read before: without them nothing could be saved. */
static vx_err verify_written_pages(const vx_pages *pages) {
    static const vx_table small[] = {VX_TABLE_META, VX_TABLE_RECIPES, VX_TABLE_AUTHORS,
                                     VX_TABLE_WORLDS};
    static const vx_table appended[] = {VX_TABLE_JOURNAL, VX_TABLE_AUDIT};
    static const uint8_t last_key[] = {UINT8_MAX};
    for (size_t i = 0; i < VX_COUNT(small); i++)
        VX_TRY(vx_pages_walk(pages, pages->tables[small[i]], &(vx_page_walk){0}));
    for (size_t i = 0; i < VX_COUNT(appended); i++)
        VX_TRY(vx_pages_walk(pages, pages->tables[appended[i]],
                             &(vx_page_walk){.range = {{last_key, sizeof last_key}, 0}}));
    return VX_OK;
}

static vx_err verify_pages(vx_pages *pages, off_t size) {
    VX_TRY(vx_pages_read_headers(pages));
    VX_TRY(vx_pages_read_directory(pages));
    VX_TRY(vx_pages_check_format(pages));
    /* Only reading it all tells a file that is cut short from one whose last pages are free. */
    bool whole = size <= MAX_VERIFIED_BYTES || (size_t)size < pages->page_count * pages->page_size;
    if (whole)
        posix_fadvise(pages->descriptor, 0, MAX_VERIFIED_BYTES, POSIX_FADV_WILLNEED);
    VX_TRY(vx_pages_verify(pages, whole));
    return whole ? VX_OK : verify_written_pages(pages);
}

static vx_err verify_file(const vx_database *database) {
    off_t size = file_size(database);
    if (size == 0)
        return vx_fail(VX_ERR_CORRUPT, "%s is missing or empty; " VX_RESTORE_ADVICE,
                       database->file);
    vx_pages pages = {.descriptor = open(database->file, O_RDONLY | O_CLOEXEC),
                      .path = database->file};
    if (pages.descriptor < 0)
        return vx_file_fail("read", database->file);
    vx_err err = verify_pages(&pages, size);
    close(pages.descriptor);
    return err;
}

static vx_err note_commit(vx_database *database) {
    vx_pages pages = {.path = database->file};
    VX_TRY(explain(database, mdb_env_get_fd(database->env, &pages.descriptor)));
    VX_TRY(vx_pages_read_headers(&pages));
    VX_TRY(vx_pages_read_directory(&pages));
    uv_mutex_lock(&database->pinning);
    database->latest = pages;
    uv_mutex_unlock(&database->pinning);
    return VX_OK;
}

static void report_broken_page(MDB_env *env, const char *message) {
    const vx_database *database = mdb_env_get_userctx(env);
    vx_trap_spring(database->file, message);
}

static vx_err start_environment(vx_database *database, bool is_new) {
    if (!is_new)
        VX_TRY(verify_file(database));
    VX_TRY(explain(database, mdb_env_create(&database->env)));
    MDB_env *env = database->env;
    mdb_env_set_userctx(env, database);
    mdb_env_set_assert(env, report_broken_page);
    mdb_env_set_maxdbs(env, VX_TABLE_COUNT);
    mdb_env_set_maxreaders(env, VX_DATABASE_MAX_READERS);
    mdb_env_set_mapsize(env, database->map_bytes);
    VX_TRY(explain(database, mdb_env_open(env, database->directory, MDB_NOTLS, 0660)));
    MDB_txn *txn;
    VX_TRY(explain(database, mdb_txn_begin(env, NULL, 0, &txn)));
    vx_err err = open_tables(database, txn, is_new);
    if (err) {
        mdb_txn_abort(txn);
        return err;
    }
    VX_TRY(explain(database, mdb_txn_commit(txn)));
    return note_commit(database);
}

static void drop_pin(vx_database_pin *pin) {
    if (pin->txn)
        mdb_txn_abort(pin->txn);
    pin->txn = NULL;
}

static void drop_pins(vx_database *database, bool all) {
    uv_mutex_lock(&database->pinning);
    for (vx_database_pin *pin = database->pins; pin < database->pins + MAX_PINS; pin++)
        if (pin->txn && (all || file_size(database) > pin->max_file_size))
            drop_pin(pin);
    uv_mutex_unlock(&database->pinning);
}

static void stop_environment(vx_database *database) {
    drop_pins(database, true);
    if (database->env)
        mdb_env_close(database->env);
    database->env = NULL;
}

static vx_err restart_environment(vx_database *database, bool is_new) {
    uv_rwlock_wrlock(&database->mapping);
    stop_environment(database);
    vx_err err = start_environment(database, is_new);
    if (err)
        stop_environment(database);
    uv_rwlock_wrunlock(&database->mapping);
    return err;
}

vx_err vx_database_open(const char *directory, size_t map_bytes, bool is_new,
                        vx_database **database) {
    vx_database *opened = VX_NEW(vx_database);
    opened->opener = getpid();
    opened->directory = vx_copy_string(directory);
    opened->file = vx_format("%s/" VX_DATA_FILE, directory);
    VX_ASSERT(uv_rwlock_init(&opened->mapping) == 0);
    VX_ASSERT(uv_mutex_init(&opened->pinning) == 0);
    size_t size = (size_t)file_size(opened);
    opened->map_bytes = MIN_MAP_BYTES;
    while (opened->map_bytes < VX_MAX(map_bytes, size + MIN_MAP_BYTES))
        opened->map_bytes *= 2;
    vx_err err = restart_environment(opened, is_new);
    if (err) {
        vx_database_destroy(opened);
        return err;
    }
    *database = opened;
    return VX_OK;
}

void vx_database_close(vx_database *database) {
    atomic_store(&database->closed, true);
    uv_rwlock_wrlock(&database->mapping);
    stop_environment(database);
    uv_rwlock_wrunlock(&database->mapping);
}

void vx_database_destroy(vx_database *database) {
    uv_rwlock_destroy(&database->mapping);
    uv_mutex_destroy(&database->pinning);
    vx_writer_free(&database->sealed);
    free(database->directory);
    free(database->file);
    free(database);
}

static int apply_write(vx_database *database, MDB_txn *txn, vx_table table,
                       const vx_pending *pending) {
    if (!pending->deletes)
        return put_record(database, txn, table, vx_pending_key(pending), vx_pending_value(pending));
    MDB_val key = value_of(vx_pending_key(pending));
    int result = mdb_del(txn, database->tables[table], &key, NULL);
    return result == MDB_NOTFOUND ? 0 : result;
}

/* What one transaction does to a table. */
typedef struct table_plan {
    vx_pending_list writes;  /* in the order of their keys, which touches the fewest pages */
    vx_pending_list expired; /* these are the plan's own */
} table_plan;

static int apply_writes(vx_database *database, MDB_txn *txn, vx_table table,
                        const vx_pending_list *writes) {
    int result = 0;
    for (size_t i = 0; i < writes->count && !result; i++)
        result = apply_write(database, txn, table, writes->items[i]);
    return result;
}

static int transact(vx_database *database, const table_plan plans[VX_TABLE_COUNT]) {
    MDB_txn *txn;
    int result = mdb_txn_begin(database->env, NULL, 0, &txn);
    if (result)
        return result;
    for (vx_table table = 0; table < VX_TABLE_COUNT && !result; table++) {
        result = apply_writes(database, txn, table, &plans[table].writes);
        if (!result)
            result = apply_writes(database, txn, table, &plans[table].expired);
    }
    if (!result)
        return mdb_txn_commit(txn);
    mdb_txn_abort(txn);
    return result;
}

/* A map that could not be moved is gone, so the environment has to be opened again. */
static int grow_map(vx_database *database) {
    uv_rwlock_wrlock(&database->mapping);
    int result = mdb_env_set_mapsize(database->env, database->map_bytes * 2);
    if (result)
        stop_environment(database);
    else
        database->map_bytes *= 2;
    uv_rwlock_wrunlock(&database->mapping);
    return result;
}

static int ask(vx_disk disk, vx_disk_call call) {
    return disk.permit ? disk.permit(disk.user, call) : 0;
}

typedef struct expiry {
    vx_bytes before;
    vx_pending_list *expired;
} expiry;

static vx_err note_expired(void *user, vx_bytes key, vx_bytes sealed) {
    (void)sealed;
    const expiry *self = user;
    if (self->expired->count == EXPIRED_PER_WRITE || vx_compare_keys(key, self->before) >= 0)
        return VX_ERR_BUSY;
    vx_array_push(self->expired, vx_pending_create(key, (vx_bytes){0}, true));
    return VX_OK;
}

static void forget_expired(vx_pending_list *expired) {
    VX_EACH (pending, expired)
        free(*pending);
    vx_array_free(expired);
}

/* Old records that lie at a bad page stay, since no commit should fail for their sake. */
static void plan_expiry(const vx_pages *pages, vx_table table, vx_bytes before, table_plan *plan) {
    const vx_tree tree = pages->tables[table];
    const size_t prefix_size = vx_table_prefix_size(table);
    vx_pending_list expired = {0};
    const vx_page_walk walk = {.range = {{before.data, prefix_size}, prefix_size},
                               .keys_only = true,
                               .user = &(expiry){before, &expired},
                               .record = note_expired};
    const vx_err err = vx_pages_walk(pages, tree, &walk);
    if ((!err || err == VX_ERR_BUSY) && !vx_pages_check_writes(pages, tree, &expired)) {
        VX_EACH (pending, &expired)
            vx_array_push(&plan->expired, *pending);
        expired.count = 0;
    }
    forget_expired(&expired);
}

static void drop_tidying(vx_pending_list *writes) {
    size_t kept = 0;
    VX_EACH (pending, writes)
        if (!(*pending)->tidies)
            writes->items[kept++] = *pending;
    writes->count = kept;
}

typedef struct free_list_check {
    const vx_pages *pages;
    size_t records_left;
} free_list_check;

static vx_err accept_free_page(void *user, size_t page, uint64_t commit) {
    (void)user, (void)page, (void)commit;
    return VX_OK;
}

static vx_err check_free_record(void *user, vx_bytes key, vx_bytes value) {
    free_list_check *self = user;
    VX_TRY(vx_pages_list_free(self->pages, key, value, accept_free_page, NULL));
    return --self->records_left ? VX_OK : VX_ERR_BUSY;
}

/* LMDB takes free pages from the oldest records. The others matter once damage is known. */
static vx_err check_free_list(const vx_database *database, const vx_pages *pages) {
    free_list_check check = {pages,
                             atomic_load(&database->suspect) ? SIZE_MAX : CHECKED_FREE_RECORDS};
    const vx_page_walk walk = {.user = &check, .record = check_free_record};
    const vx_err err = vx_pages_walk(pages, pages->free_list, &walk);
    return check.records_left ? err : VX_OK;
}

/* LMDB trusts its pages, and one that is overwritten leads it to stray through memory. So those
 * that it is about to change are checked first. */
static vx_err plan_writes(const vx_database *database, const vx_batch *batch,
                          table_plan plans[VX_TABLE_COUNT]) {
    vx_pages pages = database->latest;
    VX_TRY(vx_pages_read_headers(&pages));
    VX_TRY(vx_pages_read_directory(&pages));
    VX_TRY(check_free_list(database, &pages));
    for (vx_table table = 0; table < VX_TABLE_COUNT; table++) {
        const vx_tree tree = pages.tables[table];
        vx_batch_list(batch, table, &plans[table].writes);
        vx_err err = vx_pages_check_writes(&pages, tree, &plans[table].writes);
        if (err == VX_ERR_CORRUPT) {
            drop_tidying(&plans[table].writes);
            err = vx_pages_check_writes(&pages, tree, &plans[table].writes);
        }
        VX_TRY(err);
        VX_MAP_EACH (entry, &batch->expire_before[table])
            plan_expiry(&pages, table, vx_pending_key(entry->value), &plans[table]);
    }
    return VX_OK;
}

static vx_err write_planned(vx_database *database, const table_plan plans[VX_TABLE_COUNT]) {
    drop_pins(database, false);
    /* A reader left by a dead process would keep every later page from being reused. */
    if (database->write_count++ % WRITES_PER_READER_CHECK == 0)
        mdb_reader_check(database->env, NULL);
    int result = transact(database, plans);
    if (result == MDB_PANIC) { /* an earlier write of the root page failed */
        VX_TRY(restart_environment(database, false));
        result = transact(database, plans);
    }
    while (result == MDB_MAP_FULL && (result = grow_map(database)) == 0)
        result = transact(database, plans);
    VX_TRY(explain(database, result));
    vx_err err = note_commit(database);
    if (err) { /* no further commit may leave the readers behind */
        uv_rwlock_wrlock(&database->mapping);
        stop_environment(database);
        uv_rwlock_wrunlock(&database->mapping);
    }
    return err;
}

static vx_err write_batch(vx_database *database, const vx_batch *batch) {
    if (!database->env)
        VX_TRY(restart_environment(database, false));
    table_plan plans[VX_TABLE_COUNT] = {0};
    vx_err err = plan_writes(database, batch, plans);
    if (!err)
        err = write_planned(database, plans);
    for (vx_table table = 0; table < VX_TABLE_COUNT; table++) {
        vx_array_free(&plans[table].writes);
        forget_expired(&plans[table].expired);
    }
    return err;
}

/* Once for each start, and whenever the block table grows. The commit is good without it. */
static void renew_spare(vx_database *database, const vx_batch *batch) {
    if (database->spare_written &&
        !vx_batch_find(batch, VX_TABLE_META, vx_text_bytes(VX_BLOCK_TABLE_RECORD)))
        return;
    database->spare_written = true;
    if (vx_spare_write(database->directory, &database->latest))
        vx_log_warning("the world's spare settings are out of date: %s", vx_error_message());
}

vx_err vx_database_write(vx_database *database, const vx_batch *batch, vx_disk disk) {
    VX_TRY(explain(database, ask(disk, VX_DISK_WRITE)));
    vx_trap_blame(database->file);
    vx_err err = write_batch(database, batch);
    vx_trap_blame(NULL);
    VX_TRY(err);
    renew_spare(database, batch);
    return explain(database, ask(disk, VX_DISK_SYNC));
}

static void end_reading(vx_database *database, MDB_txn *txn) {
    if (txn)
        mdb_txn_abort(txn);
    uv_rwlock_rdunlock(&database->mapping);
}

/* `*txn` stays NULL after a failed write of the file's header. LMDB then refuses everything until
 * it is opened again, which waits for the readers, so the latest commit is safe without one.
 * It also does in a forked process, which relies on a pin of its parent's: a transaction there
 * would bear the parent's id in the readers' file, and outlast a kill. */
static vx_err begin_reading(vx_database *database, MDB_txn **txn) {
    if (atomic_load(&database->closed))
        return vx_fail(VX_ERR_CANCELLED, "the world is closed");
    uv_rwlock_rdlock(&database->mapping);
    if (database->env && getpid() != database->opener)
        return VX_OK;
    vx_trap_blame(database->file);
    int result = database->env ? mdb_txn_begin(database->env, NULL, MDB_RDONLY, txn) : EBADF;
    vx_trap_blame(NULL);
    if (result == MDB_PANIC)
        return VX_OK;
    if (result)
        end_reading(database, NULL);
    return explain(database, result);
}

vx_err vx_database_pin_take(vx_database *database, vx_pin_use use, vx_database_pin **pin) {
    off_t size = file_size(database);
    MDB_txn *txn = NULL;
    VX_TRY(begin_reading(database, &txn));
    if (!txn) {
        end_reading(database, NULL);
        return explain(database, EIO);
    }
    uv_mutex_lock(&database->pinning);
    size_t slot = use == VX_PIN_BACKUP ? 0 : MAX_BACKUP_PINS;
    const size_t end = use == VX_PIN_BACKUP ? MAX_BACKUP_PINS : MAX_PINS;
    while (slot < end && database->pins[slot].taken)
        slot++;
    if (slot < end) {
        *pin = &database->pins[slot];
        **pin = (vx_database_pin){true, txn, 2 * size + PINNED_GROWTH};
        txn = NULL;
    }
    uv_mutex_unlock(&database->pinning);
    end_reading(database, txn);
    if (slot < end)
        return VX_OK;
    return use == VX_PIN_BACKUP
               ? vx_fail(VX_ERR_BUSY, "%d backups are under way already", MAX_BACKUP_PINS)
               : vx_fail(VX_ERR_BUSY, "%d worlds are being copied or exported already",
                         VX_MAX_FROZEN_WORLDS);
}

bool vx_database_pin_held(vx_database *database, const vx_database_pin *pin) {
    uv_mutex_lock(&database->pinning);
    bool held = pin->txn != NULL;
    uv_mutex_unlock(&database->pinning);
    return held;
}

void vx_database_pin_release(vx_database *database, vx_database_pin *pin) {
    uv_mutex_lock(&database->pinning);
    drop_pin(pin);
    pin->taken = false;
    uv_mutex_unlock(&database->pinning);
}

/* After begin_reading(). This may be one commit behind the transaction, which keeps that too. */
static vx_pages latest_pages(vx_database *database) {
    uv_mutex_lock(&database->pinning);
    vx_pages pages = database->latest;
    uv_mutex_unlock(&database->pinning);
    return pages;
}

static vx_err note_outcome(vx_database *database, vx_err err) {
    if (err == VX_ERR_CORRUPT)
        atomic_store(&database->suspect, true);
    return err;
}

vx_err vx_database_read(vx_database *database, vx_err (*read)(void *user, const vx_pages *pages),
                        void *user) {
    MDB_txn *txn = NULL;
    VX_TRY(begin_reading(database, &txn));
    const vx_pages pages = latest_pages(database);
    vx_err err = note_outcome(database, read(user, &pages));
    end_reading(database, txn);
    return err;
}

vx_err vx_database_get(vx_database *database, vx_table table, vx_bytes key, vx_writer *value) {
    MDB_txn *txn = NULL;
    VX_TRY(begin_reading(database, &txn));
    vx_pages pages = latest_pages(database);
    vx_err err = note_outcome(database, vx_pages_get(&pages, table, key, value));
    end_reading(database, txn);
    return err;
}

vx_err vx_database_scan(vx_database *database, vx_table table, vx_key_range range,
                        vx_record_visitor *visit, void *user) {
    MDB_txn *txn = NULL;
    VX_TRY(begin_reading(database, &txn));
    vx_pages pages = latest_pages(database);
    vx_err err = note_outcome(database, vx_pages_scan(&pages, table, range, visit, user));
    end_reading(database, txn);
    return err;
}
