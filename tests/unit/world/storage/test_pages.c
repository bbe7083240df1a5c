/* pages.c reads LMDB's file with code of its own, so LMDB's cursors are its reference. */
#include <lmdb.h>

#include "core/random.h"
#include "support/test.h"
#include "world/storage/pages.h"
#include "world/storage/record.h"

enum { SEEDS = 4, COMMITS = 40, RANGES = 12, FREE_LIST = 0 };

/* Long keys make deep trees, and long values take overflow pages. */
static const struct shape {
    vx_table table;
    uint32_t min_key, max_key, max_value, max_changes;
} shapes[] = {
    {VX_TABLE_MOD_DATA, 200, VX_STORE_MAX_KEY, 300, 600},
    {VX_TABLE_CHUNKS, 14, 14, 20000, 40},
    {VX_TABLE_JOURNAL, 8, 8, 2100, 100},
    {VX_TABLE_NAMES, 1, 6, 8, 300},
};

typedef struct world {
    vx_random random;
    MDB_env *env;
    MDB_dbi tables[VX_COUNT(shapes)];
    vx_pages pages;
    unsigned deepest;
    size_t most_overflow_pages, emptied;
} world;

static vx_bytes bytes_of(MDB_val value) {
    return (vx_bytes){value.mv_data, value.mv_size};
}

/* Of few letters, so that keys recur and are each other's prefixes. */
static MDB_val random_key(world *self, const struct shape *shape, uint8_t key[VX_STORE_MAX_KEY]) {
    static const uint8_t letters[] = {0, 1, 0x80, 0xff};
    const size_t size =
        shape->min_key + vx_random_below(&self->random, shape->max_key - shape->min_key + 1);
    for (size_t i = 0; i < size; i++)
        key[i] = letters[vx_random_below(&self->random, VX_COUNT(letters))];
    return (MDB_val){size, key};
}

static void put_random(world *self, const struct shape *shape, MDB_cursor *cursor, MDB_val key) {
    vx_writer value = {0}, sealed = {0};
    const size_t size = vx_random_below(&self->random, shape->max_value + 1);
    while (value.size < size)
        vx_write_u64(&value, vx_random_next(&self->random));
    vx_record_seal(&sealed, shape->table, bytes_of(key), (vx_bytes){value.data, size});
    assert_int_equal(mdb_cursor_put(cursor, &key, &(MDB_val){sealed.size, sealed.data}, 0), 0);
    vx_writer_free(&value);
    vx_writer_free(&sealed);
}

/* `deleting` of ten changes delete a run of records. The others add one, or replace one. */
static void change_table(world *self, const struct shape *shape, MDB_cursor *cursor,
                         unsigned deleting) {
    for (unsigned left = vx_random_below(&self->random, shape->max_changes); left > 0; left--) {
        uint8_t bytes[VX_STORE_MAX_KEY];
        MDB_val key = random_key(self, shape, bytes), found = key, value;
        const unsigned choice = vx_random_below(&self->random, 10);
        bool exists = mdb_cursor_get(cursor, &found, &value, MDB_SET_RANGE) == 0;
        if (choice < deleting) {
            for (unsigned run = 1 + vx_random_below(&self->random, 6); run > 0 && exists; run--) {
                assert_int_equal(mdb_cursor_del(cursor, 0), 0);
                found = key;
                exists = mdb_cursor_get(cursor, &found, &value, MDB_SET_RANGE) == 0;
            }
            continue;
        }
        if (choice == 9 && exists)
            key = (MDB_val){found.mv_size, memcpy(bytes, found.mv_data, found.mv_size)};
        put_random(self, shape, cursor, key);
    }
}

static void commit_random(world *self, unsigned deleting) {
    MDB_txn *txn;
    assert_int_equal(mdb_txn_begin(self->env, NULL, 0, &txn), 0);
    for (size_t i = 0; i < VX_COUNT(shapes); i++) {
        MDB_cursor *cursor;
        assert_int_equal(
            mdb_dbi_open(txn, vx_table_name(shapes[i].table), MDB_CREATE, &self->tables[i]), 0);
        assert_int_equal(mdb_cursor_open(txn, self->tables[i], &cursor), 0);
        change_table(self, &shapes[i], cursor, deleting);
        mdb_cursor_close(cursor);
        if (deleting > 5 && vx_random_below(&self->random, 12) == 0)
            assert_int_equal(mdb_drop(txn, self->tables[i], 0), 0);
    }
    assert_int_equal(mdb_txn_commit(txn), 0);
}

/* A cursor that is moved along with a walk. */
typedef struct reference {
    MDB_cursor *cursor;
    MDB_val key, value;
    int result;
    size_t pages;
} reference;

static vx_err match_record(void *user, vx_bytes key, vx_bytes sealed) {
    reference *self = user;
    assert_int_equal(self->result, 0);
    assert_true(vx_bytes_equal(key, bytes_of(self->key)));
    assert_true(vx_bytes_equal(sealed, bytes_of(self->value)));
    self->result = mdb_cursor_get(self->cursor, &self->key, &self->value, MDB_NEXT);
    return VX_OK;
}

static vx_err count_pages(void *user, size_t first, size_t count) {
    (void)first;
    ((reference *)user)->pages += count;
    return VX_OK;
}

/* Returns the number of pages that it read. */
static size_t compare_range(const world *self, MDB_cursor *cursor, vx_tree tree,
                            vx_key_range range) {
    reference lmdb = {.cursor = cursor, .key = {range.first.size, (void *)range.first.data}};
    lmdb.result = mdb_cursor_get(cursor, &lmdb.key, &lmdb.value,
                                 range.first.size ? MDB_SET_RANGE : MDB_FIRST);
    const vx_page_walk walk = {
        .range = range, .user = &lmdb, .record = match_record, .pages = count_pages};
    assert_ok(vx_pages_walk(&self->pages, tree, &walk));
    if (lmdb.result != MDB_NOTFOUND) { /* the first one left out must lack the prefix */
        assert_true(range.prefix_size > 0);
        assert_true(lmdb.key.mv_size < range.prefix_size ||
                    memcmp(lmdb.key.mv_data, range.first.data, range.prefix_size) != 0);
    }
    return lmdb.pages;
}

static void compare_lookup(const world *self, MDB_cursor *cursor, vx_table table, MDB_val key) {
    vx_writer value = {0};
    const vx_err err = vx_pages_get(&self->pages, table, bytes_of(key), &value);
    MDB_val sealed;
    if (mdb_cursor_get(cursor, &key, &sealed, MDB_SET) == MDB_NOTFOUND) {
        assert_int_equal(err, VX_ERR_NOT_FOUND);
    } else {
        assert_ok(err);
        const vx_record record = vx_record_open(table, bytes_of(key), bytes_of(sealed));
        assert_true(vx_bytes_equal(vx_writer_bytes(&value), record.value));
    }
    vx_writer_free(&value);
}

static void compare_whole(world *self, MDB_cursor *cursor, vx_tree tree) {
    MDB_stat stat;
    assert_int_equal(mdb_stat(mdb_cursor_txn(cursor), mdb_cursor_dbi(cursor), &stat), 0);
    assert_int_equal(tree.depth, stat.ms_depth);
    assert_int_equal(tree.records, stat.ms_entries);
    assert_int_equal(compare_range(self, cursor, tree, (vx_key_range){0}),
                     stat.ms_branch_pages + stat.ms_leaf_pages + stat.ms_overflow_pages);
    self->deepest = VX_MAX(self->deepest, stat.ms_depth);
    self->most_overflow_pages = VX_MAX(self->most_overflow_pages, stat.ms_overflow_pages);
}

static void compare_table(world *self, const struct shape *shape, MDB_cursor *cursor) {
    const vx_tree tree = self->pages.tables[shape->table];
    compare_whole(self, cursor, tree);
    self->emptied += tree.depth == 0;
    for (int i = 0; i < RANGES; i++) {
        uint8_t bytes[VX_STORE_MAX_KEY];
        MDB_val key = random_key(self, shape, bytes), found = key, value;
        compare_lookup(self, cursor, shape->table, key);
        if (i % 2 && mdb_cursor_get(cursor, &found, &value, MDB_SET_RANGE) == 0)
            compare_lookup(self, cursor, shape->table, key = found);
        const size_t prefix = i ? 1 + vx_random_below(&self->random, 5) : 0;
        compare_range(self, cursor, tree,
                      (vx_key_range){bytes_of(key), VX_MIN(prefix, key.mv_size)});
    }
}

static void compare_commit(world *self) {
    MDB_txn *txn;
    MDB_cursor *cursor;
    assert_int_equal(mdb_txn_begin(self->env, NULL, MDB_RDONLY, &txn), 0);
    assert_ok(vx_pages_read_headers(&self->pages));
    assert_ok(vx_pages_read_directory(&self->pages));
    assert_int_equal(self->pages.commit, mdb_txn_id(txn));
    assert_ok(vx_pages_verify(&self->pages, true));
    for (size_t i = 0; i < VX_COUNT(shapes); i++) {
        assert_int_equal(mdb_cursor_open(txn, self->tables[i], &cursor), 0);
        compare_table(self, &shapes[i], cursor);
        mdb_cursor_close(cursor);
    }
    assert_int_equal(mdb_cursor_open(txn, FREE_LIST, &cursor), 0);
    compare_whole(self, cursor, self->pages.free_list);
    mdb_cursor_close(cursor);
    mdb_txn_abort(txn);
}

/* The tables grow and then shrink. For a while a reader makes the free list grow. */
static void run_seed(world *self) {
    const char *directory = test_scratch_dir();
    assert_int_equal(mdb_env_create(&self->env), 0);
    mdb_env_set_maxdbs(self->env, VX_TABLE_COUNT);
    mdb_env_set_mapsize(self->env, 1 << 28);
    assert_int_equal(mdb_env_open(self->env, directory, MDB_NOSYNC | MDB_NOTLS, 0600), 0);
    self->pages = (vx_pages){.path = directory};
    assert_int_equal(mdb_env_get_fd(self->env, &self->pages.descriptor), 0);
    MDB_txn *reader = NULL;
    for (int commit = 0; commit < COMMITS; commit++) {
        if (commit == COMMITS / 4)
            assert_int_equal(mdb_txn_begin(self->env, NULL, MDB_RDONLY, &reader), 0);
        if (commit == COMMITS / 2)
            mdb_txn_abort(reader);
        commit_random(self, commit < COMMITS * 2 / 3 ? 1 : 7);
        compare_commit(self);
    }
    mdb_env_close(self->env);
}

TEST(walks_and_lookups_agree_with_lmdb_after_each_random_commit) {
    world self = {0};
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        print_message("seed %d\n", (int)seed);
        self.random.state = seed;
        run_seed(&self);
    }
    assert_true(self.deepest >= (self.pages.page_size == 4096 ? 4 : 2));
    assert_true(self.most_overflow_pages > 0 && self.emptied > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(walks_and_lookups_agree_with_lmdb_after_each_random_commit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
