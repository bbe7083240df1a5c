#include <fcntl.h>
#include <unistd.h>

#include "core/file.h"
#include "core/random.h"
#include "disk.h"
#include "support/test.h"
#include "world/storage/backup.h"
#include "world/storage/keys.h"
#include "world/storage/record.h"

enum { RECORDS = 30 };

static vx_store_def new_def(void) {
    vx_store_def def = vx_store_def_default();
    def.directory = test_scratch_dir();
    def.map_bytes = 0;
    return def;
}

/* Gives every table the same records, some of them longer than a page. */
static void write_all(vx_store *store, uint8_t filler, size_t long_size) {
    uint8_t *value = memset(vx_alloc(long_size, 1), filler, long_size);
    for (vx_table table = 0; table < VX_TABLE_COUNT; table++) {
        for (uint64_t i = 0; i < RECORDS; i++) {
            vx_store_key key = vx_number_key(i);
            vx_store_put(store, table, vx_store_key_bytes(&key),
                         (vx_bytes){value, i % 15 == 0 ? long_size : 200});
        }
    }
    free(value);
    vx_store_commit(store);
    assert_ok(vx_store_sync(store));
}

static vx_store *filled_store(const vx_store_def *def) {
    vx_store *store = NULL;
    assert_ok(vx_store_open(def, &store));
    write_all(store, 1, 5000);
    return store;
}

static vx_err count_ones(void *user, const vx_record *record) {
    *(size_t *)user += !record->damage && record->key.size == 8 && record->value.data[0] == 1;
    return record->damage;
}

/* VX_ERR_INVALID if it opens and reads without complaint, and yet is not what was written. */
static vx_err read_whole(const char *directory) {
    vx_store_def def = vx_store_def_default();
    def.directory = directory;
    def.threadless = true;
    vx_store *store;
    VX_TRY(vx_store_open(&def, &store));
    size_t count = 0;
    vx_err err = VX_OK;
    for (vx_table table = 0; table < VX_TABLE_COUNT && !err; table++)
        err = vx_store_scan(store, table, (vx_bytes){0}, 0, count_ones, &count);
    vx_store_close(store);
    return err || count == (size_t)RECORDS * VX_TABLE_COUNT ? err : VX_ERR_INVALID;
}

static const vx_backup_extras with_key = {.key_file = {(const uint8_t *)"secret", 6},
                                          .settings = {(const uint8_t *)"a = 1", 5}};

static vx_backup_file new_file(void) {
    char *path = vx_format("%s/backup", test_scratch_dir());
    vx_backup_file file = {.descriptor = open(path, O_RDWR | O_CREAT, 0600), .name = "backup"};
    free(path);
    return file;
}

/* The last of these commits is many times the size of the map that the backup began with. */
static vx_err rewrite_midway(void *user, uint64_t done, uint64_t records) {
    if (done == 1 || done == records / 2 || done == records / 2 + 1)
        write_all(user, 2, done == records / 2 + 1 ? 1 << 20 : 5000);
    return VX_OK;
}

TEST(a_backup_is_one_commit_while_others_follow_and_the_map_grows_and_more_may_follow_it) {
    vx_store_def def = new_def();
    vx_store *store = filled_store(&def);
    vx_snapshot *snapshot = NULL;
    assert_ok(vx_store_snapshot(store, &snapshot));
    vx_backup_file file = new_file();
    file.progress = rewrite_midway;
    file.user = store;
    vx_backup_summary written, read_back;
    assert_ok(vx_backup_write(&file, snapshot, &with_key, 77, &written));
    vx_snapshot_close(snapshot);
    assert_ok(vx_store_close(store));
    assert_int_equal(write(file.descriptor, "more", 4), 4);

    const char *user_dir = test_scratch_dir();
    file.progress = NULL;
    lseek(file.descriptor, 0, SEEK_SET);
    assert_ok(vx_backup_unpack(&file, user_dir, &read_back));
    assert_memory_equal(&written, &read_back, sizeof written);
    char rest[8] = "";
    assert_int_equal(read(file.descriptor, rest, sizeof rest), 4);
    char *directory = vx_format("%s/world", user_dir);
    assert_ok(read_whole(directory));
    lseek(file.descriptor, 0, SEEK_SET);
    assert_fails(vx_backup_unpack(&file, user_dir, &read_back), VX_ERR_EXISTS, "already");
    assert_ok(read_whole(directory));
    free(directory);
    close(file.descriptor);
}

static vx_err verify(const vx_backup_file *file) {
    lseek(file->descriptor, 0, SEEK_SET);
    return vx_backup_verify(file, &(vx_backup_summary){0});
}

TEST(any_changed_or_missing_byte_of_a_backup_is_noticed) {
    vx_store_def def = new_def();
    vx_store *store = NULL;
    assert_ok(vx_store_open(&def, &store));
    vx_snapshot *snapshot = NULL;
    assert_ok(vx_store_snapshot(store, &snapshot));
    assert_ok(vx_store_close(store)); /* which does not wait for the snapshot */
    vx_backup_file file = new_file();
    vx_backup_summary summary;
    assert_ok(vx_backup_write(&file, snapshot, &with_key, 0, &summary));
    vx_snapshot_close(snapshot);
    assert_ok(verify(&file));
    for (off_t at = 0; at < (off_t)summary.bytes; at++) {
        uint8_t byte;
        assert_int_equal(pread(file.descriptor, &byte, 1, at), 1);
        assert_int_equal(pwrite(file.descriptor, &(uint8_t){byte ^ 1}, 1, at), 1);
        assert_true(verify(&file));
        assert_int_equal(pwrite(file.descriptor, &byte, 1, at), 1);
    }
    for (off_t size = (off_t)summary.bytes - 1; size >= 0; size--) {
        assert_int_equal(ftruncate(file.descriptor, size), 0);
        assert_true(verify(&file));
    }
    close(file.descriptor);
}

TEST(a_snapshot_that_makes_the_file_grow_too_much_is_given_up) {
    vx_store_def def = new_def();
    vx_store *store = filled_store(&def);
    vx_snapshot *snapshots[5] = {0};
    for (size_t i = 0; i < 4; i++)
        assert_ok(vx_store_snapshot(store, &snapshots[i]));
    assert_fails(vx_store_snapshot(store, &snapshots[4]), VX_ERR_BUSY, "4 backups");
    write_all(store, 2, 5000);
    assert_ok(vx_snapshot_check(snapshots[0], VX_OK));
    assert_int_equal(truncate(snapshots[0]->file, (off_t)2 << 30), 0);
    write_all(store, 3, 5000);
    vx_backup_file file = new_file();
    assert_fails(vx_backup_write(&file, snapshots[0], NULL, 0, &(vx_backup_summary){0}),
                 VX_ERR_BUSY, "faster than it was read");
    close(file.descriptor);
    for (size_t i = 0; i < 4; i++)
        vx_snapshot_close(snapshots[i]);
    assert_ok(vx_store_close(store));
}

TEST(no_damage_to_a_page_is_a_signal_or_goes_unnoticed) {
    vx_store_def def = new_def();
    vx_store *store = filled_store(&def);
    write_all(store, 1, 5000);
    assert_ok(vx_store_close(store));
    char *path = vx_format("%s/" VX_DATA_FILE, def.directory);
    vx_file sound;
    assert_ok(vx_file_read(path, 1 << 24, &sound));
    int descriptor = open(path, O_WRONLY);
    vx_random random = {1};
    const size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    uint8_t *page = vx_alloc(page_size, 1);
    size_t refused = 0;
    for (size_t start = 0; start < sound.size; start += page_size) {
        for (int kind = 0; kind < 3; kind++) {
            memcpy(page, sound.data + start, page_size);
            for (size_t i = 16; kind == 0 && i < page_size; i++)
                page[i] = (uint8_t)vx_random_below(&random, 256);
            if (kind == 1) /* the page's head and its first offsets */
                page[vx_random_below(&random, 24)] ^= (uint8_t)(1 << vx_random_below(&random, 8));
            if (kind == 2)
                memset(page + page_size / 2, 0, page_size / 2);
            assert_int_equal(pwrite(descriptor, page, page_size, (off_t)start), page_size);
            vx_err err = read_whole(def.directory);
            assert_true(err == VX_OK || err == VX_ERR_CORRUPT);
            refused += err != VX_OK;
        }
        assert_int_equal(pwrite(descriptor, sound.data + start, page_size, (off_t)start),
                         page_size);
    }
    assert_in_range(refused, 100, SIZE_MAX);
    assert_ok(read_whole(def.directory));
    close(descriptor);
    free(page);
    free(path);
    vx_file_free(&sound);
}

static void add_table(MDB_txn *txn, MDB_dbi dbi, MDB_val *key) {
    (void)key;
    assert_int_equal(mdb_dbi_open(txn, "later", MDB_CREATE, &dbi), 0);
}

TEST(an_unknown_table_is_from_a_newer_release) {
    vx_store_def def = new_def();
    assert_ok(vx_store_close(filled_store(&def)));
    test_tamper(def.directory, "meta", add_table, (vx_bytes){0});
    assert_fails(read_whole(def.directory), VX_ERR_VERSION, "\"later\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_backup_is_one_commit_while_others_follow_and_the_map_grows_and_more_may_follow_it),
        cmocka_unit_test(any_changed_or_missing_byte_of_a_backup_is_noticed),
        cmocka_unit_test(a_snapshot_that_makes_the_file_grow_too_much_is_given_up),
        cmocka_unit_test(no_damage_to_a_page_is_a_signal_or_goes_unnoticed),
        cmocka_unit_test(an_unknown_table_is_from_a_newer_release),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
