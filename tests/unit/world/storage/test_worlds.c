#include "game.h"
#include "support/test.h"
#include "world/storage/journal.h"
#include "world/storage/keys.h"
#include "world/storage/place.h"
#include "world/storage/problems.h"
#include "world/storage/world_list.h"

static const vx_ivec3 here = {{40, 3, 40}};

static vx_err count_record(void *count, const vx_record *record) {
    ++*(size_t *)count;
    return record->damage;
}

static size_t count_in(vx_store *any, uint32_t world, vx_table table) {
    vx_store *view = vx_store_of_world(any, world);
    size_t count = 0;
    assert_ok(vx_store_scan(view, table, (vx_bytes){0}, 0, count_record, &count));
    vx_store_release(view);
    return count;
}

TEST(each_world_recovers_its_own_edits_after_a_crash) {
    static const char *const blocks[] = {"base:brick", "base:planks", "base:glass"};
    test_game game;
    game_init(&game);
    for (game.world_number = 0; game.world_number < 3; game.world_number++) {
        game.save_def.seed = 10 + game.world_number;
        game_start(&game);
        assert_int_equal(game_get(&game, here), VX_AIR);
        game_set(&game, here, game_block(&game, blocks[game.world_number]));
        game_step(&game);
        assert_int_equal(count_in(vx_save_store(game.save), game.world_number, VX_TABLE_CHUNKS), 0);
        game_crash(&game);
    }
    for (game.world_number = 0; game.world_number < 3; game.world_number++) {
        game_start(&game);
        assert_int_equal(vx_save_settings_of(game.save)->seed, 10 + game.world_number);
        assert_int_equal(game_get(&game, here), game_block(&game, blocks[game.world_number]));
        game_stop(&game);
    }
}

TEST(views_share_the_servers_tables_and_expire_only_their_own_history) {
    test_game game;
    game_init(&game);
    game_start(&game);
    vx_store *root = vx_save_store(game.root);
    for (uint32_t world = 0; world < 4; world++) {
        vx_store *view = vx_store_of_world(root, world);
        for (uint64_t stamp = 0; stamp < 10; stamp++) {
            const vx_store_key key = vx_number_key(stamp);
            vx_store_put(view, VX_TABLE_JOURNAL, vx_store_key_bytes(&key), (vx_bytes){0});
            vx_store_put(view, VX_TABLE_AUDIT, vx_store_key_bytes(&key), (vx_bytes){0});
        }
        vx_store_release(view);
    }
    assert_int_equal(count_in(root, 2, VX_TABLE_JOURNAL), 10);
    game_step(&game);
    for (uint32_t world = 2; world < 4; world++) {
        vx_store *view = vx_store_of_world(root, world);
        const vx_store_key key = vx_number_key(world);
        vx_store_expire(view, VX_TABLE_JOURNAL, vx_store_key_bytes(&key));
        vx_store_put(view, VX_TABLE_AREAS, vx_text_bytes("a"), (vx_bytes){0});
        vx_store_release(view);
    }
    game_step(&game);
    static const size_t left[] = {10, 10, 8, 7};
    for (uint32_t world = 0; world < 4; world++) {
        assert_int_equal(count_in(root, world, VX_TABLE_JOURNAL), left[world]);
        assert_int_equal(count_in(root, world, VX_TABLE_AUDIT), 10);
    }
    game_stop(&game);
}

TEST(the_list_starts_with_main_and_never_gives_a_number_twice) {
    test_game game;
    game_init(&game);
    game_start(&game);
    game_step(&game);
    vx_world_records list = {0};
    assert_ok(vx_world_records_read(vx_save_store(game.root), &list));
    assert_int_equal(list.count, 1);
    assert_string_equal(vx_world_records_find(&list, "main")->terrain.text, "base:flat");
    const vx_world_record arena = {.number = vx_world_number_take(game.root),
                                   .name = "arena",
                                   .mode = 2,
                                   .spawn_radius = 9,
                                   .seed = UINT64_MAX,
                                   .terrain = {"base:void"}};
    vx_world_record_put(vx_save_store(game.root), &arena);
    vx_world_record_delete(vx_save_store(game.root), vx_world_number_take(game.root));
    vx_world_record_delete(vx_save_store(game.root), 0);
    game_step(&game);
    game_crash(&game);
    game_start(&game);
    assert_ok(vx_world_records_read(vx_save_store(game.root), &list));
    assert_int_equal(list.count, 1);
    const vx_world_record *found = vx_world_records_find(&list, "arena");
    assert_true(found->number == 1 && found->mode == 2 && found->spawn_radius == 9 &&
                found->seed == UINT64_MAX && !found->group[0]);
    assert_int_equal(vx_world_number_take(game.root), 3);
    game_stop(&game);

    const vx_store_key key = vx_world_number_key(1);
    test_tamper(game.save_def.store.directory, "worlds", test_flip_byte, vx_store_key_bytes(&key));
    game_start(&game);
    assert_ok(vx_world_records_read(vx_save_store(game.root), &list));
    assert_int_equal(list.items[0].stage, VX_WORLD_DAMAGED);
    game_step(&game);
    vx_world_record_put(vx_save_store(game.root), &list.items[0]);
    assert_false(vx_store_changed(vx_save_store(game.root)));
    game_stop(&game);
    vx_array_free(&list);
}

TEST(names_are_short_and_plain) {
    static const char *const bad[] = {"", "Main", "a b", "../a",
                                      "123456789012345678901234567890123"};
    for (size_t i = 0; i < VX_COUNT(bad); i++)
        assert_fails(vx_world_name_check(bad[i]), VX_ERR_INVALID, "1 to 32");
    assert_ok(vx_world_name_check("a-b_5678901234567890123456789012"));
}

TEST(damage_is_reported_with_the_worlds_name) {
    test_game game;
    game_init(&game);
    game.world_number = 5;
    game_start(&game);
    game_set(&game, here, game_block(&game, "base:brick"));
    game_stop(&game);
    const vx_store_key chunk = vx_chunk_key(vx_chunk_of_block(here));
    vx_stored_key key;
    vx_stored_key_make(&key, 5, VX_TABLE_CHUNKS, vx_store_key_bytes(&chunk));
    test_tamper(game.save_def.store.directory, "world_data", test_flip_byte,
                vx_stored_key_bytes(&key));
    game_start(&game);
    vx_world_record_put(vx_save_store(game.root), &(vx_world_record){.number = 5, .name = "arena"});
    assert_int_equal(game_get(&game, here), game_block(&game, VX_DAMAGED_BLOCK_ID));
    assert_true(test_log_has("world arena: "));
    game_stop(&game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_world_recovers_its_own_edits_after_a_crash),
        cmocka_unit_test(views_share_the_servers_tables_and_expire_only_their_own_history),
        cmocka_unit_test(the_list_starts_with_main_and_never_gives_a_number_twice),
        cmocka_unit_test(names_are_short_and_plain),
        cmocka_unit_test(damage_is_reported_with_the_worlds_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
