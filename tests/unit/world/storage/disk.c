#include "disk.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "core/log.h"
#include "support/test.h"

static int permit(void *user, vx_disk_call call) {
    test_disk *disk = user;
    int number = ++disk->calls;
    while (disk->stalled)
        usleep(200);
    if (disk->broken || number == disk->failing_call)
        return call == VX_DISK_WRITE ? ENOSPC : EIO;
    return 0;
}

vx_disk test_disk_hooks(test_disk *disk) {
    return (vx_disk){permit, disk};
}

void test_tamper(const char *directory, const char *table,
                 void (*change)(MDB_txn *txn, MDB_dbi dbi, MDB_val *key), vx_bytes key) {
    MDB_env *env;
    MDB_txn *txn;
    MDB_dbi dbi;
    assert_int_equal(mdb_env_create(&env), 0);
    assert_int_equal(mdb_env_set_maxdbs(env, VX_TABLE_COUNT), 0);
    assert_int_equal(mdb_env_set_mapsize(env, 1 << 26), 0);
    assert_int_equal(mdb_env_open(env, directory, 0, 0600), 0);
    assert_int_equal(mdb_txn_begin(env, NULL, 0, &txn), 0);
    assert_int_equal(mdb_dbi_open(txn, table, 0, &dbi), 0);
    MDB_val raw_key = {key.size, (void *)key.data};
    change(txn, dbi, &raw_key);
    assert_int_equal(mdb_txn_commit(txn), 0);
    mdb_env_close(env);
}

void test_flip_byte(MDB_txn *txn, MDB_dbi dbi, MDB_val *key) {
    MDB_val value;
    assert_int_equal(mdb_get(txn, dbi, key, &value), 0);
    uint8_t *copy = vx_copy(value.mv_data, value.mv_size);
    copy[value.mv_size / 2] ^= 0x10;
    value.mv_data = copy;
    assert_int_equal(mdb_put(txn, dbi, key, &value, 0), 0);
    free(copy);
}

void test_drop_record(MDB_txn *txn, MDB_dbi dbi, MDB_val *key) {
    assert_int_equal(mdb_del(txn, dbi, key, NULL), 0);
}

static pthread_mutex_t log_mutex = PTHREAD_MUTEX_INITIALIZER;
static vx_writer log_text;

static void collect(void *user, vx_log_level level, const char *line) {
    (void)user;
    (void)level;
    pthread_mutex_lock(&log_mutex);
    vx_write_raw(&log_text, line, strlen(line));
    pthread_mutex_unlock(&log_mutex);
}

void test_log_start(void) {
    vx_log_set_sink(collect, NULL);
    pthread_mutex_lock(&log_mutex);
    log_text.size = 0;
    pthread_mutex_unlock(&log_mutex);
}

bool test_log_has(const char *words) {
    pthread_mutex_lock(&log_mutex);
    bool found = log_text.size > 0 && memmem(log_text.data, log_text.size, words, strlen(words));
    pthread_mutex_unlock(&log_mutex);
    return found;
}
