/* A search by the index finds what a reading of the whole journal does, and reads far less. */
#include "core/random.h"
#include "game.h"
#include "support/test.h"
#include "world/storage/history_index.h"
#include "world/storage/history_keys.h"
#include "world/storage/history_search.h"

enum { RECORDS = 12000, PER_RECORD = 8, AUTHORS = 40, SPREAD = 600, FIRST_MS = 1000000 };

static uint64_t counter;

static int32_t draw(int32_t radius) {
    return (int32_t)(vx_mix64(++counter) % (uint64_t)(2 * radius + 1)) - radius;
}

static vx_ivec3 draw_place(int32_t radius) {
    const int32_t x = draw(radius), y = draw(radius);
    return vx_i3(x, y, draw(radius));
}

static void tend(test_game *game, vx_history_index *index) {
    vx_journal *journal = vx_save_journal(game->save);
    do {
        vx_pool_poll(game->pool);
        vx_store_commit(journal->store);
        assert_ok(vx_store_sync(journal->store));
    } while (vx_history_index_step(index, journal, game->pool));
}

static vx_store *start(test_game *game, vx_history_index *index) {
    game_init(game);
    game_start(game);
    vx_journal *journal = vx_save_journal(game->save);
    for (int i = 0; i < RECORDS; i++) {
        vx_block_change changes[PER_RECORD];
        const vx_ivec3 middle = draw_place(SPREAD);
        for (int k = 0; k < PER_RECORD; k++)
            changes[k] = (vx_block_change){.at = vx_i3_add(middle, draw_place(20)),
                                           .author = (uint32_t)(i + k / 4) % AUTHORS};
        vx_journal_append(journal, (vx_moment){0, FIRST_MS + i}, changes, PER_RECORD,
                          (vx_bytes){0});
        if (i % 5000 == 0)
            tend(game, index);
    }
    vx_journal_set_checkpoint(journal, journal->next_stamp);
    tend(game, index);
    return journal->store;
}

typedef struct tally {
    const vx_history_filter *filter;
    size_t visited, found;
    uint64_t hash;
} tally;

static vx_err count(void *user, vx_moment moment, vx_block_change change) {
    tally *self = user;
    const vx_history_filter *filter = self->filter;
    bool sought = !filter->author_count || change.author == filter->authors[0];
    for (int axis = 0; filter->has_box && axis < 3; axis++)
        sought &=
            change.at.v[axis] >= filter->low.v[axis] && change.at.v[axis] <= filter->high.v[axis];
    self->visited++;
    self->found += sought;
    if (sought)
        self->hash = vx_mix64(self->hash + (uint64_t)moment.unix_ms + (uint64_t)change.at.x);
    return VX_OK;
}

static tally search(vx_store *store, vx_history_filter filter, int64_t since_ms) {
    tally indexed = {.filter = &filter}, whole = indexed;
    vx_history_search state = {.filter = filter};
    vx_journal_cursor cursor = vx_journal_cursor_at(since_ms);
    cursor.slice_bytes = 20000;
    while (!cursor.ended)
        assert_ok(vx_history_read_slice(store, &state, &cursor, count, &indexed));
    vx_history_search_free(&state);
    assert_ok(vx_journal_read(store, vx_journal_cursor_at(since_ms).first_stamp, count, &whole));
    assert_int_equal(indexed.found, whole.found);
    assert_int_equal(indexed.hash, whole.hash);
    return indexed;
}

static const vx_history_filter BY_AUTHOR = {.author_count = 1, .authors = {7}};

TEST(any_box_author_and_time_finds_what_a_scan_does) {
    test_game game;
    vx_store *store = start(&game, &(vx_history_index){0});
    size_t found = 0;
    for (int i = 0; i < 24; i++) {
        vx_history_filter filter = {.has_box = i % 8 != 0, .author_count = i % 4 == 0};
        filter.low = draw_place(SPREAD);
        filter.high = vx_i3_add(filter.low, vx_i3(200, 200, 200));
        if (i % 3 == 0) { /* a column through the whole world */
            filter.low.v[i / 3 % 3] = -VX_WORLD_LIMIT;
            filter.high.v[i / 3 % 3] = VX_WORLD_LIMIT - 1;
        }
        const tally result = search(store, filter, i % 5 ? 0 : FIRST_MS + RECORDS / 3);
        assert_in_range(result.visited, 1, RECORDS * PER_RECORD / 3);
        found += result.found;
    }
    assert_in_range(found, 5000, RECORDS * PER_RECORD);
    game_stop(&game);
}

TEST(a_damaged_list_costs_time_and_no_result) {
    test_game game;
    vx_store *store = start(&game, &(vx_history_index){0});
    const vx_store_key key =
        vx_history_key_in(vx_history_author_key(7), vx_history_index_end(store));
    vx_store_put(store, VX_TABLE_HISTORY, vx_store_key_bytes(&key), vx_text_bytes("\xff"));
    assert_int_equal(search(store, BY_AUTHOR, 0).visited, RECORDS * PER_RECORD);
    game_stop(&game);
}

static vx_err count_record(void *user, const vx_record *record) {
    (void)record;
    ++*(size_t *)user;
    return VX_OK;
}

TEST(the_index_expires_with_the_journal) {
    test_game game;
    vx_history_index index = {0};
    vx_store *store = start(&game, &index);
    size_t before = 0, after = 0;
    assert_ok(vx_store_scan(store, VX_TABLE_HISTORY, vx_text_bytes("a"), 0, count_record, &before));
    vx_journal_expire(vx_save_journal(game.save), FIRST_MS + RECORDS / 2);
    tend(&game, &index);
    assert_int_equal(search(store, BY_AUTHOR, FIRST_MS + RECORDS / 2).found,
                     RECORDS / 2 * PER_RECORD / AUTHORS);
    vx_journal_expire(vx_save_journal(game.save), FIRST_MS + RECORDS);
    tend(&game, &index);
    assert_ok(vx_store_scan(store, VX_TABLE_HISTORY, vx_text_bytes("a"), 0, count_record, &after));
    assert_in_range(before, 1000, RECORDS);
    assert_int_equal(after, 1); /* its end */
    game_stop(&game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_box_author_and_time_finds_what_a_scan_does),
        cmocka_unit_test(a_damaged_list_costs_time_and_no_result),
        cmocka_unit_test(the_index_expires_with_the_journal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
