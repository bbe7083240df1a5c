/* A disk that fails or stalls on demand, and ways to damage a closed world. */
#pragma once

#include <lmdb.h>
#include <stdatomic.h>

#include "world/storage/store.h"

typedef struct test_disk {
    atomic_int calls;
    atomic_int failing_call; /* counted from 1 */
    atomic_bool broken, stalled;
} test_disk;

vx_disk test_disk_hooks(test_disk *disk);

/* Runs `change` in one raw transaction on a table of a closed world. */
void test_tamper(const char *directory, const char *table,
                 void (*change)(MDB_txn *txn, MDB_dbi dbi, MDB_val *key), vx_bytes key);
void test_flip_byte(MDB_txn *txn, MDB_dbi dbi, MDB_val *key);
void test_drop_record(MDB_txn *txn, MDB_dbi dbi, MDB_val *key);

/* Collects the log from now on. `words` is looked for in all of it. */
void test_log_start(void);
bool test_log_has(const char *words);
