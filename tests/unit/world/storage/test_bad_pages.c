/* What an open store does about pages that go bad under it. */
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/file.h"
#include "core/log.h"
#include "core/random.h"
#include "disk.h"
#include "support/test.h"
#include "world/storage/keys.h"
#include "world/storage/problems.h"
#include "world/storage/record.h"
#include "world/storage/trap.h"

enum { RECORDS = 300, LONG_KEY = 240 };

static vx_store *open_store(const char *directory, bool scrubs) {
    vx_store_def def = vx_store_def_default();
    def.directory = directory;
    def.map_bytes = 0;
    def.threadless = !scrubs;
    def.scrubs = scrubs;
    vx_store *store = NULL;
    assert_ok(vx_store_open(&def, &store));
    return store;
}

/* Long, so that few records make a deep tree. Good until the next call. */
static vx_bytes key_of(uint64_t number) {
    static uint8_t key[LONG_KEY];
    memcpy(key, vx_number_key(number).data, sizeof number);
    return (vx_bytes){key, sizeof key};
}

static void put(vx_store *store, vx_table table, uint64_t number, size_t size) {
    static const uint8_t zeroes[20000];
    vx_store_put(store, table, key_of(number), (vx_bytes){zeroes, size});
}

static const char *make_world(vx_table table, uint64_t records, size_t size) {
    const char *directory = test_scratch_dir();
    vx_store *store = open_store(directory, false);
    for (uint64_t i = 0; i < records; i++) {
        put(store, table, i, i % 50 ? size : 5000);
        if (i == records / 2 || i == records - 1) {
            vx_store_commit(store);
            assert_ok(vx_store_sync(store));
        }
    }
    assert_ok(vx_store_close(store));
    return directory;
}

static vx_file read_database(const char *directory) {
    char *path = vx_format("%s/" VX_DATA_FILE, directory);
    vx_file file = {0};
    assert_ok(vx_file_read(path, 1 << 26, &file));
    free(path);
    return file;
}

static void overwrite(const char *directory, size_t offset, vx_bytes bytes) {
    char *path = vx_format("%s/" VX_DATA_FILE, directory);
    const int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    assert_int_equal(pwrite(descriptor, bytes.data, bytes.size, (off_t)offset), bytes.size);
    close(descriptor);
    free(path);
}

static size_t page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* With zeroes or noise. */
static void ruin_page(const char *directory, size_t page, bool noise) {
    vx_writer bytes = {0};
    for (vx_random random = {page}; bytes.size < page_size();)
        vx_write_u64(&bytes, noise ? vx_random_next(&random) : 0);
    overwrite(directory, page * page_size(), vx_writer_bytes(&bytes));
    vx_writer_free(&bytes);
}

static size_t damage_found(vx_store *store) {
    return vx_problems_summary(vx_store_problems(store), VX_PROBLEM_DAMAGE).count;
}

/* Runs `change` with each page ruined in turn. Returns how often it was refused. */
static size_t count_refusals(vx_table table, void (*change)(vx_store *store, size_t page)) {
    const char *directory = make_world(table, RECORDS, 100);
    vx_file sound = read_database(directory);
    size_t refusals = 0;
    test_log_start();
    for (size_t page = 2; page < sound.size / page_size(); page++) {
        overwrite(directory, 0, vx_file_bytes(&sound));
        vx_store *store = open_store(directory, false);
        ruin_page(directory, page, page % 2);
        change(store, page);
        const uint64_t batch = vx_store_commit(store);
        const vx_store_status status = vx_store_poll(store);
        const bool refused = status.durable < batch;
        assert_int_equal(status.full, refused);
        assert_int_equal(status.damaged, refused);
        assert_int_equal(damage_found(store), refused);
        assert_int_equal(vx_store_close(store), refused ? VX_ERR_CORRUPT : VX_OK);
        refusals += refused;
    }
    vx_file_free(&sound);
    return refusals;
}

static void delete_a_run_and_put(vx_store *store, size_t page) {
    vx_random random = {page};
    const uint64_t first = vx_random_below(&random, RECORDS - 100);
    for (uint64_t i = first; i < first + 100; i++)
        vx_store_delete(store, VX_TABLE_MOD_DATA, key_of(i));
    for (int i = 0; i < 5; i++)
        put(store, VX_TABLE_MOD_DATA, vx_random_below(&random, RECORDS), 3000);
}

TEST(a_commit_that_needs_a_bad_page_makes_the_store_full_at_once) {
    assert_true(count_refusals(VX_TABLE_MOD_DATA, delete_a_run_and_put) >= 5);
}

static void append(vx_store *store, size_t page) {
    (void)page;
    put(store, VX_TABLE_JOURNAL, RECORDS, 100);
}

static void append_and_tidy(vx_store *store, size_t page) {
    append(store, page);
    vx_store_expire(store, VX_TABLE_JOURNAL, key_of(RECORDS / 2));
    for (uint64_t i = RECORDS / 2; i < RECORDS * 2 / 3; i++)
        vx_store_discard(store, VX_TABLE_JOURNAL, key_of(i));
}

TEST(no_commit_fails_for_the_sake_of_old_history) {
    assert_int_equal(count_refusals(VX_TABLE_JOURNAL, append_and_tidy),
                     count_refusals(VX_TABLE_JOURNAL, append));
}

static size_t offset_of_key(const vx_file *file, uint64_t number) {
    const vx_bytes key = key_of(number);
    const uint8_t *found = memmem(file->data, file->size, key.data, key.size);
    assert_non_null(found);
    return (size_t)(found - file->data);
}

static size_t damage_found_by_scrub(const char *directory) {
    vx_store *store = open_store(directory, true);
    while (vx_problems_checks(vx_store_problems(store)) == 0)
        usleep(1000);
    const size_t found = damage_found(store);
    assert_ok(vx_store_close(store));
    return found;
}

TEST(the_background_check_finds_each_bad_page_and_record_of_a_large_world) {
    const char *directory = make_world(VX_TABLE_CHUNKS, 9000, 1500);
    assert_int_equal(damage_found_by_scrub(directory), 0);
    test_tamper(directory, "chunks", test_flip_byte, key_of(8001));
    vx_file file = read_database(directory);
    assert_true(file.size > 16 << 20);
    /* A key may be in a branch too, so a record is known by the size of its value. */
    size_t leaves[2], found = 0;
    for (uint64_t number = 1001; found < VX_COUNT(leaves); number++) {
        const size_t at = offset_of_key(&file, number);
        uint32_t size;
        memcpy(&size, file.data + at - 8, sizeof size);
        if (size == 1 + 1500 + 8) {
            leaves[found++] = at;
            number += 2000;
        }
    }
    ruin_page(directory, leaves[0] / page_size(), false);
    ruin_page(directory, leaves[1] / page_size(), true);
    test_log_start();
    assert_int_equal(damage_found_by_scrub(directory), 3);
    assert_true(test_log_has("is overwritten") && test_log_has("checksum"));
    vx_file_free(&file);
}

TEST(running_out_of_memory_during_a_commit_is_not_blamed_on_the_file) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDERR_FILENO);
        vx_log_set_sink(NULL, NULL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        vx_trap_blame("data.mdb");
        vx_panic("out of memory");
    }
    close(ends[1]);
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    char said[1000] = "";
    assert_true(read(ends[0], said, sizeof said - 1) > 0);
    close(ends[0]);
    assert_non_null(strstr(said, "out of memory"));
    assert_null(strstr(said, "damaged"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_commit_that_needs_a_bad_page_makes_the_store_full_at_once),
        cmocka_unit_test(no_commit_fails_for_the_sake_of_old_history),
        cmocka_unit_test(the_background_check_finds_each_bad_page_and_record_of_a_large_world),
        cmocka_unit_test(running_out_of_memory_during_a_commit_is_not_blamed_on_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
