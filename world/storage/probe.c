#include "world/storage/probe.h"

#include <errno.h>
#include <lmdb.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "world/storage/record.h"

enum { FREE_PAGES_DBI = 0 };

static void give_up(int signal_number) {
    (void)signal_number;
    _exit(1);
}

/* VX_TABLE_COUNT stands for LMDB's own list of free pages, which has no checksums. */
static bool walk(MDB_txn *txn, MDB_dbi dbi, vx_table table) {
    MDB_cursor *cursor;
    if (mdb_cursor_open(txn, dbi, &cursor))
        return false;
    MDB_val key;
    MDB_val value;
    int result;
    while ((result = mdb_cursor_get(cursor, &key, &value, MDB_NEXT)) == 0) {
        vx_bytes sealed = {value.mv_data, value.mv_size};
        if (table == VX_TABLE_COUNT)
            (void)((const volatile uint8_t *)sealed.data)[sealed.size - 1];
        else if (vx_record_open(table, (vx_bytes){key.mv_data, key.mv_size}, sealed).damage ==
                 VX_ERR_CORRUPT)
            break;
    }
    mdb_cursor_close(cursor);
    return result == MDB_NOTFOUND;
}

/* Leaves its handles to the exit that follows. */
static bool read_everything(const char *directory) {
    MDB_env *env;
    MDB_txn *txn;
    if (mdb_env_create(&env) || mdb_env_set_maxdbs(env, VX_TABLE_COUNT) ||
        mdb_env_open(env, directory, MDB_RDONLY | MDB_NOLOCK, 0) ||
        mdb_txn_begin(env, NULL, MDB_RDONLY, &txn))
        return false;
    for (vx_table table = 0; table < VX_TABLE_COUNT; table++) {
        MDB_dbi dbi;
        int result = mdb_dbi_open(txn, vx_table_name(table), 0, &dbi);
        if (result != MDB_NOTFOUND && (result || !walk(txn, dbi, table)))
            return false;
    }
    return walk(txn, FREE_PAGES_DBI, VX_TABLE_COUNT);
}

bool vx_probe_database(const char *directory) {
    pid_t child = fork();
    if (child == 0) {
        static const int fatal[] = {SIGBUS, SIGSEGV, SIGABRT, SIGFPE};
        for (size_t i = 0; i < VX_COUNT(fatal); i++)
            sigaction(fatal[i], &(struct sigaction){.sa_handler = give_up}, NULL);
        _exit(read_everything(directory) ? 0 : 1);
    }
    int status = -1;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status == 0;
}
