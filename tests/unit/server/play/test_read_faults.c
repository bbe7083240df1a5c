/* Logins while LMDB refuses to read. */
#include <dlfcn.h>
#include <errno.h>
#include <lmdb.h>

#include "stage.h"

static int read_failure;

/* Stands in front of LMDB's own. */
int mdb_txn_begin(MDB_env *env, MDB_txn *parent, unsigned flags, MDB_txn **txn) {
    if (read_failure && flags & MDB_RDONLY)
        return read_failure;
    __typeof__(mdb_txn_begin) *real = dlsym(RTLD_NEXT, "mdb_txn_begin");
    return real(env, parent, flags, txn);
}

TEST(a_failed_read_is_not_called_damage) {
    test_stage *stage = stage_open(NULL);
    read_failure = EIO;
    guest_expect_goodbye(stage, guest_login(stage, NULL, "ada"), "busy", "try again");
    read_failure = 0;
    stage_close(stage);
}

TEST(players_are_read_after_a_failed_write_of_the_files_header) {
    test_stage *stage = stage_open(NULL);
    guest_login(stage, NULL, "ada");
    stage_until(stage, stage_avatar(stage, "ada"));
    stage_restart(stage);
    read_failure = MDB_PANIC;
    guest_expect_goodbye(stage, guest_login(stage, NULL, "ada"), "name_taken", "another");
    read_failure = 0;
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_read_is_not_called_damage),
        cmocka_unit_test(players_are_read_after_a_failed_write_of_the_files_header),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
