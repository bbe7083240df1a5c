#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/file.h"
#include "core/random.h"
#include "disk.h"
#include "support/test.h"
#include "world/storage/keys.h"
#include "world/storage/record.h"

static vx_store_def new_def(test_disk *disk, bool threadless) {
    vx_store_def def = vx_store_def_default();
    def.directory = test_scratch_dir();
    def.map_bytes = 0;
    def.retry_ms = 1;
    def.threadless = threadless;
    if (disk)
        def.disk = test_disk_hooks(disk);
    return def;
}

static vx_store *open_store(const vx_store_def *def) {
    vx_store *store = NULL;
    assert_ok(vx_store_open(def, &store));
    return store;
}

/* The value is the number, padded to `size`. */
static void put(vx_store *store, uint64_t key, uint32_t number, size_t size) {
    vx_writer value = {0};
    vx_write_u32(&value, number);
    memset(vx_write_space(&value, size), 7, size);
    vx_store_key stored = vx_number_key(key);
    vx_store_put(store, VX_TABLE_PLAYERS, vx_store_key_bytes(&stored), vx_writer_bytes(&value));
    vx_writer_free(&value);
}

static uint32_t number_in(vx_bytes value) {
    vx_reader reader = vx_reader_of(value);
    return vx_read_u32(&reader);
}

static vx_err try_get(vx_store *store, uint64_t key, uint32_t *number) {
    vx_writer value = {0};
    vx_store_key stored = vx_number_key(key);
    vx_err err = vx_store_get(store, VX_TABLE_PLAYERS, vx_store_key_bytes(&stored), &value);
    *number = err ? 0 : number_in(vx_writer_bytes(&value));
    vx_writer_free(&value);
    return err;
}

/* 0 when there is no record. */
static uint32_t get(vx_store *store, uint64_t key) {
    uint32_t number;
    vx_err err = try_get(store, key, &number);
    if (err != VX_ERR_NOT_FOUND)
        assert_ok(err);
    return number;
}

static vx_store_def saved_world(void) {
    vx_store_def def = new_def(NULL, true);
    vx_store *store = open_store(&def);
    for (uint32_t i = 1; i <= 100; i++)
        put(store, i, i, 1000);
    vx_store_commit(store);
    assert_ok(vx_store_close(store));
    return def;
}

static const char *data_file(const vx_store_def *def) {
    static char path[4096];
    (void)snprintf(path, sizeof path, "%s/data.mdb", def->directory);
    return path;
}

static off_t data_size(const vx_store_def *def) {
    struct stat file;
    assert_int_equal(stat(data_file(def), &file), 0);
    return file.st_size;
}

static void assert_refused_untouched(const vx_store_def *def, vx_err code, const char *words) {
    vx_file before = {0};
    vx_file after = {0};
    vx_store *store;
    assert_ok(vx_file_read(data_file(def), 1 << 24, &before));
    assert_fails(vx_store_open(def, &store), code, words);
    assert_ok(vx_file_read(data_file(def), 1 << 24, &after));
    assert_int_equal(before.size, after.size);
    assert_memory_equal(before.data, after.data, before.size);
    vx_file_free(&before);
    vx_file_free(&after);
}

enum { MODEL_KEYS = 512 };

typedef struct listing {
    uint32_t numbers[MODEL_KEYS];
    uint64_t next_key;
} listing;

static vx_err list_record(void *user, const vx_record *record) {
    listing *found = user;
    uint64_t key;
    assert_true(vx_key_part(record->key, 0, 8, &key));
    assert_in_range(key, found->next_key, MODEL_KEYS - 1);
    found->next_key = key + 1;
    found->numbers[key] = number_in(record->value);
    return record->damage;
}

/* With a prefix of 7 bytes, a scan covers the rest of a run of 256 keys. */
static void assert_scan_matches(vx_store *store, const uint32_t *model, uint64_t from) {
    listing found = {0};
    vx_store_key first = vx_number_key(from);
    assert_ok(
        vx_store_scan(store, VX_TABLE_PLAYERS, vx_store_key_bytes(&first), 7, list_record, &found));
    for (uint64_t key = 0; key < MODEL_KEYS; key++)
        assert_int_equal(found.numbers[key], key >= from && key <= (from | 255) ? model[key] : 0);
}

TEST(reads_match_a_model_wherever_the_writes_are) {
    test_disk disk = {0};
    vx_store_def def = new_def(&disk, true);
    vx_store *store = open_store(&def);
    uint32_t model[MODEL_KEYS] = {0};
    vx_random random = {1};
    for (uint32_t i = 1; i <= 4000; i++) {
        uint32_t key = vx_random_below(&random, MODEL_KEYS);
        vx_store_key stored = vx_number_key(key);
        model[key] = vx_random_below(&random, 3) ? i : 0;
        if (model[key])
            put(store, key, i, vx_random_below(&random, 3000));
        else
            vx_store_delete(store, VX_TABLE_PLAYERS, vx_store_key_bytes(&stored));
        if (i % 30 == 0)
            vx_store_commit(store);
        if (i % 100 == 0) {
            disk.broken = vx_random_below(&random, 2);
            vx_store_poll(store);
        }
        key = vx_random_below(&random, MODEL_KEYS);
        assert_int_equal(get(store, key), model[key]);
        if (i % 17 == 0)
            assert_scan_matches(store, model, key);
    }
    disk.broken = false;
    vx_store_commit(store);
    assert_ok(vx_store_close(store));
    store = open_store(&def);
    assert_scan_matches(store, model, 0);
    assert_scan_matches(store, model, 256);
    assert_ok(vx_store_close(store));
}

TEST(an_idle_store_never_touches_the_disk) {
    test_disk disk = {0};
    vx_store_def def = new_def(&disk, true);
    vx_store *store = open_store(&def);
    assert_int_equal(vx_store_commit(store), 0);
    put(store, 1, 1, 0);
    assert_int_equal(vx_store_poll(store).durable, 0);
    assert_int_equal(disk.calls, 0);
    assert_ok(vx_store_close(store));
    store = open_store(&def);
    assert_int_equal(get(store, 1), 0);
    assert_ok(vx_store_close(store));
}

/* Each batch moves one item between two records. Returns whether the fault was met. */
static bool run_with_fault(int call, bool lasting) {
    test_disk disk = {.failing_call = call};
    vx_store_def def = new_def(&disk, true);
    vx_store *store = open_store(&def);
    vx_store_status status = {0};
    for (uint32_t i = 1; i <= 3; i++) {
        put(store, 1, i, 0);
        put(store, 2, i, 0);
        assert_int_equal(vx_store_commit(store), i);
        status = vx_store_poll(store);
        assert_int_equal(status.failing, status.durable < i);
        if (lasting && status.failing)
            disk.broken = true;
    }
    bool met = disk.calls >= call;
    assert_int_equal(vx_store_close(store), met && lasting ? VX_ERR_IO : VX_OK);
    store = open_store(&def);
    assert_int_equal(get(store, 1), get(store, 2));
    assert_in_range(get(store, 1), lasting ? status.durable : 3, 3);
    assert_ok(vx_store_close(store));
    return met;
}

TEST(failing_each_write_and_sync_in_turn_loses_nothing_durable) {
    int call = 1;
    while (run_with_fault(call, false) && run_with_fault(call, true))
        call++;
    assert_int_equal(call, 7);
}

TEST(a_full_disk_is_reported_and_then_catches_up_by_itself) {
    vx_store_def def = saved_world();
    def.threadless = false;
    vx_store *store = open_store(&def);
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    struct rlimit tight = {(rlim_t)data_size(&def) + 6000, usual.rlim_max};
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &tight), 0);
    put(store, 1, 1000, 200000);
    uint64_t batch = vx_store_commit(store);
    vx_err err = vx_store_sync(store);
    vx_store_status status = vx_store_poll(store);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);

    assert_fails(err, VX_ERR_IO, "disk space");
    assert_true(status.failing && status.durable < batch);
    assert_non_null(strstr(status.message, "data.mdb"));
    while (vx_store_poll(store).durable < batch)
        usleep(200);
    assert_false(vx_store_poll(store).failing);
    assert_ok(vx_store_close(store));
    store = open_store(&def);
    assert_int_equal(get(store, 1), 1000);
    assert_int_equal(get(store, 100), 100);
    assert_ok(vx_store_close(store));
}

TEST(a_stalled_disk_blocks_nobody_and_fills_the_queue) {
    test_disk disk = {.stalled = true};
    vx_store_def def = new_def(&disk, false);
    def.max_queued_bytes = 100000;
    vx_store *store = open_store(&def);
    for (uint32_t i = 1; i <= 1000; i++) {
        put(store, 0, i, 1000);
        vx_store_commit(store);
        while (disk.calls == 0)
            usleep(200);
    }
    assert_false(vx_store_full(store));
    uint32_t count = 0;
    while (!vx_store_poll(store).full) {
        put(store, ++count, 5, 1000);
        vx_store_commit(store);
    }
    assert_in_range(count, 80, 100);
    assert_int_equal(vx_store_poll(store).durable, 0);
    assert_int_equal(get(store, 0), 1000);
    disk.stalled = false;
    assert_ok(vx_store_sync(store));
    assert_int_equal(vx_store_poll(store).queued_bytes, 0);
    assert_int_equal(disk.calls, 4); /* the backlog went as one transaction */
    assert_ok(vx_store_close(store));
}

TEST(closing_gives_up_on_a_stalled_disk_and_the_world_is_free_once_it_answers) {
    static test_disk disk = {.stalled = true};
    vx_store_def def = new_def(&disk, false);
    def.patience_ms = 20;
    vx_store *store = open_store(&def);
    put(store, 1, 1, 0);
    vx_store_commit(store);
    assert_fails(vx_store_close(store), VX_ERR_TIMEOUT, "has not answered");
    assert_fails(vx_store_open(&def, &store), VX_ERR_BUSY, "in use");
    disk.stalled = false;
    while (vx_store_open(&def, &store) == VX_ERR_BUSY)
        usleep(200);
    assert_int_equal(get(store, 1), 1);
    assert_ok(vx_store_close(store));
}

typedef struct watcher {
    vx_store *store;
    atomic_uint written;
    bool saw_stale;
} watcher;

static void *watch(void *user) {
    watcher *watching = user;
    for (;;) {
        uint32_t least = watching->written;
        uint32_t number;
        vx_err err = try_get(watching->store, 0, &number);
        if (err && err != VX_ERR_NOT_FOUND)
            break;
        watching->saw_stale |= number < least;
    }
    vx_store_release(watching->store);
    return NULL;
}

TEST(a_reader_sees_the_latest_write_while_the_map_grows_and_outlives_the_close) {
    vx_store_def def = new_def(NULL, false);
    vx_store *store = open_store(&def);
    watcher watching = {.store = vx_store_retain(store)};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, watch, &watching), 0);
    for (uint32_t i = 1; i <= 200; i++) {
        put(store, 0, i, 0);
        watching.written = i;
        put(store, i, i, 20000);
        vx_store_commit(store);
        if (i % 10 == 0)
            assert_ok(vx_store_sync(store));
    }
    assert_ok(vx_store_close(store));
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_false(watching.saw_stale);
    store = open_store(&def);
    assert_int_equal(get(store, 200), 200);
    assert_ok(vx_store_close(store));
}

TEST(a_world_is_open_in_one_place_at_a_time) {
    vx_store_def def = saved_world();
    vx_store *store = open_store(&def);
    assert_refused_untouched(&def, VX_ERR_BUSY, "in use");
    assert_ok(vx_store_close(store));
}

TEST(a_lost_database_is_never_a_new_world) {
    vx_store_def def = saved_world();
    const off_t sizes[] = {
        data_size(&def) - 100, data_size(&def) - 4096, data_size(&def) / 2, 8192, 4096, 100, 0};
    for (size_t i = 0; i < VX_COUNT(sizes); i++) {
        assert_int_equal(truncate(data_file(&def), sizes[i]), 0);
        assert_refused_untouched(&def, VX_ERR_CORRUPT, "restore");
    }
    test_write_file(def.directory, "data.mdb", "something else entirely");
    assert_refused_untouched(&def, VX_ERR_CORRUPT, "restore");
    assert_int_equal(unlink(data_file(&def)), 0);
    vx_store *store;
    assert_fails(vx_store_open(&def, &store), VX_ERR_CORRUPT, "missing");
    assert_false(vx_file_exists(data_file(&def)));
}

static void leave_pages_unwritten(MDB_txn *txn, MDB_dbi dbi, MDB_val *key) {
    MDB_val room = {400000, NULL};
    assert_int_equal(mdb_put(txn, dbi, key, &room, MDB_RESERVE), 0);
    test_drop_record(txn, dbi, key);
}

static void assert_ends_early(MDB_txn *txn, MDB_dbi dbi, MDB_val *key) {
    (void)key;
    int descriptor;
    struct stat file;
    MDB_envinfo info;
    MDB_stat pages;
    mdb_env_get_fd(mdb_txn_env(txn), &descriptor);
    mdb_env_info(mdb_txn_env(txn), &info);
    mdb_stat(txn, dbi, &pages);
    assert_int_equal(fstat(descriptor, &file), 0);
    assert_true((size_t)file.st_size <= info.me_last_pgno * pages.ms_psize);
}

TEST(a_healthy_file_that_ends_before_its_last_page_opens) {
    vx_store_def def = saved_world();
    for (int i = 0; i < 6; i++) /* so that there are free pages to use first */
        test_tamper(def.directory, "meta", test_flip_byte, vx_text_bytes("format"));
    test_tamper(def.directory, "players", leave_pages_unwritten, vx_text_bytes("spare"));
    test_tamper(def.directory, "players", assert_ends_early, (vx_bytes){0});
    vx_store *store = open_store(&def);
    assert_int_equal(get(store, 100), 100);
    assert_ok(vx_store_close(store));
}

static void write_next_format(MDB_txn *txn, MDB_dbi dbi, MDB_val *key) {
    vx_writer value = {0};
    vx_writer sealed = {0};
    vx_write_u32(&value, VX_STORE_FORMAT + 1);
    vx_record_seal(&sealed, VX_TABLE_META, vx_text_bytes("format"), vx_writer_bytes(&value));
    MDB_val raw = {sealed.size, sealed.data};
    assert_int_equal(mdb_put(txn, dbi, key, &raw, 0), 0);
    vx_writer_free(&value);
    vx_writer_free(&sealed);
}

TEST(a_world_from_a_newer_release_is_refused_untouched) {
    vx_store_def def = saved_world();
    test_write_file(def.directory, "format", "voxeld world 99\r\n");
    assert_refused_untouched(&def, VX_ERR_VERSION, "format 99");
    def = saved_world();
    test_tamper(def.directory, "meta", write_next_format, vx_text_bytes("format"));
    assert_refused_untouched(&def, VX_ERR_VERSION, "newer release");
}

TEST(a_changed_byte_is_damage_and_not_absence) {
    vx_store_def def = saved_world();
    vx_store_key key = vx_number_key(7);
    test_tamper(def.directory, "players", test_flip_byte, vx_store_key_bytes(&key));
    vx_store *store = open_store(&def);
    uint32_t number;
    assert_fails(try_get(store, 7, &number), VX_ERR_CORRUPT, "checksum");
    assert_int_equal(get(store, 8), 8);
    assert_ok(vx_store_close(store));
}

TEST(a_record_is_only_good_under_its_own_key_and_table) {
    vx_writer sealed = {0};
    vx_bytes key = vx_text_bytes("ann");
    vx_record_seal(&sealed, VX_TABLE_NAMES, key, vx_text_bytes("value"));
    vx_bytes bytes = vx_writer_bytes(&sealed);
    assert_ok(vx_record_open(VX_TABLE_NAMES, key, bytes).damage);
    assert_true(vx_record_open(VX_TABLE_PLAYERS, key, bytes).damage);
    assert_true(vx_record_open(VX_TABLE_NAMES, vx_text_bytes("bob"), bytes).damage);
    while (bytes.size-- > 0)
        assert_true(vx_record_open(VX_TABLE_NAMES, key, bytes).damage);
    vx_writer_free(&sealed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_match_a_model_wherever_the_writes_are),
        cmocka_unit_test(an_idle_store_never_touches_the_disk),
        cmocka_unit_test(failing_each_write_and_sync_in_turn_loses_nothing_durable),
        cmocka_unit_test(a_full_disk_is_reported_and_then_catches_up_by_itself),
        cmocka_unit_test(a_stalled_disk_blocks_nobody_and_fills_the_queue),
        cmocka_unit_test(closing_gives_up_on_a_stalled_disk_and_the_world_is_free_once_it_answers),
        cmocka_unit_test(a_reader_sees_the_latest_write_while_the_map_grows_and_outlives_the_close),
        cmocka_unit_test(a_world_is_open_in_one_place_at_a_time),
        cmocka_unit_test(a_lost_database_is_never_a_new_world),
        cmocka_unit_test(a_healthy_file_that_ends_before_its_last_page_opens),
        cmocka_unit_test(a_world_from_a_newer_release_is_refused_untouched),
        cmocka_unit_test(a_changed_byte_is_damage_and_not_absence),
        cmocka_unit_test(a_record_is_only_good_under_its_own_key_and_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
