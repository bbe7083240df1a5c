/* A reader without a pin, which the writer overtakes at each of its reads in turn. */
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support/test.h"
#include "world/storage/backup.h"
#include "world/storage/keys.h"
#include "world/storage/store.h"

static vx_store *store;
static int reads_left;

static void commit_records(uint64_t count) {
    static const uint8_t value[1500];
    for (uint64_t number = 0; number < count; number++) {
        vx_store_key key = vx_number_key(number);
        vx_store_put(store, VX_TABLE_CHUNKS, vx_store_key_bytes(&key),
                     (vx_bytes){value, sizeof value});
    }
    vx_store_commit(store);
    assert_ok(vx_store_sync(store));
}

/* These use up every page that has been freed, and so put other things in the reader's. */
static void overtake(void) {
    for (uint64_t count = 20; count <= 80; count += 20)
        commit_records(count);
}

/* Stands in front of the C library's own. */
ssize_t pread(int fd, void *buf, size_t nbytes, off_t offset) {
    if (reads_left > 0 && --reads_left == 0)
        overtake();
    return syscall(SYS_pread64, fd, buf, nbytes, offset);
}

TEST(an_overtaken_reader_is_told_to_try_again_and_never_of_damage) {
    const vx_backup_file nowhere = {.descriptor = open("/dev/null", O_WRONLY), .name = "backup"};
    int while_opening = 0, while_reading = 0;
    for (int read = 1; reads_left == 0; read++) {
        vx_store_def def = vx_store_def_default();
        def.directory = test_scratch_dir();
        def.threadless = true;
        assert_ok(vx_store_open(&def, &store));
        commit_records(4);
        reads_left = read;
        vx_snapshot *snapshot = NULL;
        vx_err err = vx_snapshot_open(def.directory, (vx_pin){0}, &snapshot);
        if (!err)
            err = vx_backup_write(&nowhere, snapshot, NULL, 0, &(vx_backup_summary){0});
        if (err) {
            assert_fails(err, VX_ERR_BUSY, "try again");
            ++*(snapshot ? &while_reading : &while_opening);
        }
        vx_snapshot_close(snapshot);
        assert_ok(vx_store_close(store));
    }
    reads_left = 0;
    assert_true(while_opening > 0 && while_reading > 0);
    close(nowhere.descriptor);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_overtaken_reader_is_told_to_try_again_and_never_of_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
