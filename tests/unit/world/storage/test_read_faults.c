#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>

#include "core/log.h"
#include "game.h"
#include "support/test.h"

static bool reads_fail;
static int complaints;
static char latest[VX_ERROR_MESSAGE_SIZE];

/* Stands in front of LMDB's own. */
int mdb_txn_begin(MDB_env *env, MDB_txn *parent, unsigned flags, MDB_txn **txn) {
    if (reads_fail && flags & MDB_RDONLY)
        return EIO;
    __typeof__(mdb_txn_begin) *real = dlsym(RTLD_NEXT, "mdb_txn_begin");
    return real(env, parent, flags, txn);
}

static void count_complaint(void *user, vx_log_level level, const char *line) {
    (void)user;
    complaints += level == VX_LOG_ERROR;
    snprintf(latest, sizeof latest, "%s", line);
}

/* Returns once the block has loaded after all. */
static void fail_for_a_while(test_game *game, vx_ivec3 block, const char *words) {
    complaints = 0;
    vx_log_set_sink(count_complaint, NULL);
    reads_fail = true;
    vx_loader_hold(game->loader, vx_chunk_of_block(block), 0);
    game_steps(game, 600);
    assert_int_equal(complaints, 1);
    assert_non_null(strstr(latest, words));
    assert_non_null(strstr(latest, strerror(EIO)));
    game_steps(game, 100);
    assert_int_equal(complaints, 2);
    reads_fail = false;
    game_steps(game, 10);
    assert_ok(vx_loader_wait(game->loader));
}

TEST(an_unreadable_region_is_logged_now_and_then) {
    test_game game;
    game_init(&game);
    game_start(&game);
    fail_for_a_while(&game, vx_i3(0, 0, 0), "cannot read region");
    game_stop(&game);
}

TEST(an_unreadable_chunk_is_logged_and_loads_when_the_disk_recovers) {
    test_game game;
    game_init(&game);
    game_start(&game);
    vx_ivec3 at = vx_i3(20, 3, 3);
    vx_block stone = game_block(&game, "base:stone");
    vx_loader_hold(game.loader, vx_i3(0, 0, 0), 0); /* keeps the region scanned */
    game_set(&game, at, stone);
    game_steps(&game, 10);
    fail_for_a_while(&game, at, "cannot read chunk 1 0 0");
    assert_int_equal(game_get(&game, at), stone);
    game_stop(&game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unreadable_region_is_logged_now_and_then),
        cmocka_unit_test(an_unreadable_chunk_is_logged_and_loads_when_the_disk_recovers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
