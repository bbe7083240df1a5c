#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/random.h"
#include "game.h"
#include "support/test.h"
#include "world/storage/journal.h"
#include "world/storage/keys.h"

static const vx_ivec3 here = {{40, -1, 40}};
static const vx_ivec3 beside = {{41, -1, 40}};
static const vx_ivec3 next_chunk = {{56, -1, 40}};
static const int64_t day_ms = 86400000;

TEST(settings_outlive_a_restart_and_win_over_the_def) {
    test_game game;
    game_init(&game);
    game_start(&game);
    assert_true(vx_save_is_new(game.save));
    game_crash(&game);
    game.save_def.seed = 5;
    game_start(&game);
    assert_true(vx_save_is_new(game.save));
    game_steps(&game, 3);
    vx_save_settings *settings = vx_save_settings_of(game.save);
    settings->next_actor_id = 77;
    settings->next_player_number = 9;
    settings->has_spawn = true;
    settings->spawn = vx_pos_of_block_centre(here);
    game_step(&game);
    game_crash(&game);

    game.save_def.seed = 6;
    game_start(&game);
    settings = vx_save_settings_of(game.save);
    assert_false(vx_save_is_new(game.save));
    assert_int_equal(settings->seed, 5);
    assert_int_equal(settings->tick, 4);
    assert_int_equal(settings->next_actor_id, 77);
    assert_int_equal(settings->next_player_number, 9);
    assert_true(settings->has_spawn && vx_pos_equal(settings->spawn, vx_pos_of_block_centre(here)));
    game_steps(&game, 100);
    assert_int_equal(game_step(&game).committed, 0); /* idle */
    game_stop(&game);
    game_start(&game);
    assert_int_equal(vx_save_settings_of(game.save)->tick, 106);
    game_stop(&game);
}

/* Step n sets block n of a walk over a few chunks, and stores n as a player's record. */
enum { SPOTS = 24 };

static vx_ivec3 spot(uint64_t number) {
    int index = (int)(number % SPOTS);
    return vx_i3(index * 5 - 60, 200 + index % 2 * 16, 3);
}

static vx_block block_of_step(const test_game *game, uint32_t step) {
    return vx_block_make((uint16_t)game_block(game, "base:stone"), step % 23);
}

static vx_store_status build(test_game *game, uint32_t step) {
    game_set(game, spot(vx_mix64(step)), block_of_step(game, step));
    vx_writer value = {0};
    vx_write_u32(&value, step);
    vx_store_put(vx_save_store(game->save), VX_TABLE_PLAYERS, vx_text_bytes("builder"),
                 vx_writer_bytes(&value));
    vx_writer_free(&value);
    return game_step(game);
}

/* Returns the step of the cut. */
static uint32_t assert_one_cut(test_game *game) {
    vx_writer value = {0};
    uint32_t cut = 0;
    if (!vx_store_get(vx_save_store(game->save), VX_TABLE_PLAYERS, vx_text_bytes("builder"),
                      &value)) {
        vx_reader reader = vx_reader_of(vx_writer_bytes(&value));
        cut = vx_read_u32(&reader);
    }
    vx_writer_free(&value);
    vx_block expected[SPOTS] = {0};
    for (uint32_t step = 1; step <= cut; step++)
        expected[vx_mix64(step) % SPOTS] = block_of_step(game, step);
    for (unsigned i = 0; i < SPOTS; i++)
        assert_int_equal(game_get(game, spot(i)), expected[i]);
    return cut;
}

TEST(a_crash_on_a_bad_disk_returns_to_one_cut_with_all_that_was_durable) {
    test_game game;
    game_init(&game);
    vx_random random = {3};
    uint32_t durable = 0;
    for (int life = 0; life < 16; life++) {
        game.disk.broken = false;
        game.unix_ms += life % 2 ? 3600000 : -3600000;
        game_start(&game);
        uint32_t step = assert_one_cut(&game);
        assert_true(step >= durable);
        for (uint32_t left = vx_random_below(&random, 60); left > 0; left--) {
            if (vx_random_below(&random, 10) == 0)
                game.disk.broken = !game.disk.broken;
            game.disk.failing_call = game.disk.calls + 1 + (int)vx_random_below(&random, 12);
            if (!build(&game, ++step).failing)
                durable = step;
        }
        game.disk.broken = true;
        game_crash(&game);
    }
    assert_true(durable > 100);
    assert_true(test_log_has("recovered"));
}

/* Every step commits one batch, so batch numbers count steps. */
static _Noreturn void build_until_killed(test_game *game, uint32_t first, int reports) {
    game->threads = 2;
    game_start(game);
    for (uint32_t step = first + 1;; step++) {
        uint32_t durable = first + (uint32_t)build(game, step).durable;
        if (write(reports, &durable, sizeof durable) != sizeof durable)
            _exit(1);
        usleep(200);
    }
}

TEST(a_killed_process_loses_nothing_that_it_called_durable) {
    test_game game;
    game_init(&game);
    uint32_t cut = 0;
    for (uint32_t round = 0; round < 5; round++) {
        int reports[2];
        assert_int_equal(pipe(reports), 0);
        pid_t child = fork();
        assert_true(child >= 0);
        if (child == 0) {
            close(reports[0]);
            build_until_killed(&game, cut, reports[1]);
        }
        close(reports[1]);
        uint32_t durable = 0;
        while (read(reports[0], &durable, sizeof durable) > 0)
            if (durable > cut + 10 + round * 11)
                kill(child, SIGKILL);
        int status;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
        close(reports[0]);
        game_start(&game);
        cut = assert_one_cut(&game);
        assert_true(cut >= durable);
        game_crash(&game);
    }
}

TEST(recovery_covers_only_the_steps_since_the_checkpoint) {
    test_game game;
    game_init(&game);
    game_start(&game);
    for (uint32_t step = 1; step <= 200; step++) {
        game_set(&game, here, block_of_step(&game, step));
        game_step(&game);
    }
    game_crash(&game);
    game_start(&game);
    assert_true(test_log_has("recovered 11 edits in 1 chunks")); /* 200 = 9 * 21 + 11 */
    assert_int_equal(game_get(&game, here), block_of_step(&game, 200));
    game_set(&game, here, VX_AIR);
    game_stop(&game);
    test_log_start();
    game_start(&game);
    assert_false(test_log_has("recovered"));
    assert_int_equal(game_get(&game, here), VX_AIR);
    game_stop(&game);
}

typedef struct history {
    int count;
    vx_moment moment;
    vx_block_change change;
} history;

static vx_err remember(void *user, vx_moment moment, vx_block_change change) {
    history *seen = user;
    *seen = (history){seen->count + 1, moment, change};
    return VX_OK;
}

static history history_of(test_game *game) {
    history seen = {0};
    assert_ok(vx_journal_read(vx_save_store(game->save), 0, remember, &seen));
    return seen;
}

TEST(history_expires_only_when_old_and_checkpointed) {
    test_game game;
    game_init(&game);
    game.loader_def.grace_steps = 1000;
    game_start(&game);
    vx_block ground = game_get(&game, here);
    game_set(&game, here, VX_AIR);
    game_step(&game);
    history seen = history_of(&game);
    assert_true(vx_i3_equal(seen.change.at, here));
    assert_int_equal(seen.change.before, ground);
    assert_int_equal(seen.change.author, 7);
    assert_int_equal(seen.moment.tick, 1);
    assert_int_equal(seen.moment.unix_ms, game.unix_ms);

    game.unix_ms += 40 * day_ms;
    game_set(&game, beside, VX_AIR);
    game_steps(&game, 30);
    assert_int_equal(history_of(&game).count, 2);
    game.unix_ms += 20 * day_ms;
    game_set(&game, next_chunk, VX_AIR);
    game_step(&game);
    assert_int_equal(history_of(&game).count, 2);
    game_stop(&game);
}

TEST(a_missing_mods_blocks_return_unchanged_in_any_load_order) {
    test_game game;
    game_init(&game);
    game.extra_types[0] = "gems:ruby";
    game.extra_types[1] = "wood:oak";
    game_start(&game);
    game_set(&game, here, vx_block_make((uint16_t)game_block(&game, "gems:ruby"), 5));
    game_set(&game, next_chunk, game_block(&game, "wood:oak"));
    game_step(&game);
    game_crash(&game);

    game.extra_types[0] = "other:thing";
    game.extra_types[1] = NULL;
    game_start(&game);
    assert_true(vx_block_flags(game.types, game_get(&game, here)) & VX_BLOCK_MISSING);
    game_set(&game, beside, game_block(&game, "other:thing"));
    game_stop(&game);

    game.extra_types[0] = "wood:oak";
    game.extra_types[1] = "gems:ruby";
    game_start(&game);
    assert_int_equal(game_get(&game, here),
                     vx_block_make((uint16_t)game_block(&game, "gems:ruby"), 5));
    assert_int_equal(game_get(&game, next_chunk), game_block(&game, "wood:oak"));
    assert_string_equal(vx_block_type_of(game.types, game_get(&game, beside))->id.text,
                        "other:thing");
    game_stop(&game);
}

static void build_world(test_game *game) {
    game_init(game);
    game_start(game);
    game_set(game, here, VX_AIR);
    game_stop(game);
}

TEST(a_damaged_or_lost_chunk_record_is_named_and_never_generated_again) {
    for (int lost = 0; lost < 2; lost++) {
        test_game game;
        build_world(&game);
        const char *directory = game.save_def.store.directory;
        vx_store_key key = vx_chunk_key(vx_chunk_of_block(here));
        test_tamper(directory, "chunks", lost ? test_drop_record : test_flip_byte,
                    vx_store_key_bytes(&key));
        game_start(&game);
        assert_string_equal(vx_block_type_of(game.types, game_get(&game, here))->id.text,
                            VX_DAMAGED_BLOCK_ID);
        assert_true(test_log_has("chunk 2 -1 2"));
        assert_fails(vx_loader_check(game.loader, vx_chunk_of_block(here)), VX_ERR_CORRUPT,
                     "2 -1 2");
        assert_fails(vx_world_set_block(game.world, here, VX_AIR, 0), VX_ERR_CORRUPT, "damaged");
        assert_int_equal(vx_loader_stats_of(game.loader).damaged, 1);
        game_set(&game, next_chunk, VX_AIR);
        game_steps(&game, 30);
        assert_int_equal(vx_loader_stats_of(game.loader).damaged, 0);
        game_stop(&game);
        if (lost)
            continue;
        test_tamper(directory, "chunks", test_flip_byte, vx_store_key_bytes(&key));
        game_start(&game);
        assert_int_equal(game_get(&game, here), VX_AIR);
        game_stop(&game);
    }
}

TEST(saved_edits_wait_for_a_chunk_or_region_that_cannot_be_read_after_a_crash) {
    for (int region = 0; region < 2; region++) {
        test_game game;
        build_world(&game);
        game_start(&game);
        vx_ivec3 at = region ? next_chunk : beside;
        vx_block stair = game_block(&game, "base:stair");
        game_set(&game, at, VX_AIR);
        game_set(&game, at, stair);
        game_step(&game);
        game_crash(&game);

        const char *table = region ? "regions" : "chunks";
        vx_ivec3 chunk = vx_chunk_of_block(at);
        vx_store_key key = region ? vx_region_key(vx_region_of_chunk(chunk)) : vx_chunk_key(chunk);
        test_tamper(game.save_def.store.directory, table, test_flip_byte, vx_store_key_bytes(&key));
        for (int life = 0; life < 2; life++) {
            game_start(&game);
            assert_true(vx_block_flags(game.types, game_get(&game, at)) & VX_BLOCK_MISSING);
            game_stop(&game);
        }
        test_tamper(game.save_def.store.directory, table, test_flip_byte, vx_store_key_bytes(&key));
        game_start(&game);
        assert_int_equal(game_get(&game, at), stair);
        game_set(&game, at, VX_AIR);
        game_stop(&game);
        game_start(&game); /* once applied, they never come back over a later edit */
        assert_int_equal(game_get(&game, at), VX_AIR);
        game_stop(&game);
    }
}

TEST(a_damaged_region_keeps_its_stored_chunks_and_invents_no_others) {
    test_game game;
    build_world(&game);
    vx_store_key key = vx_region_key(vx_region_of_chunk(vx_chunk_of_block(here)));
    test_tamper(game.save_def.store.directory, "regions", test_flip_byte, vx_store_key_bytes(&key));
    game_start(&game);
    assert_int_equal(game_get(&game, here), VX_AIR);
    assert_true(vx_block_flags(game.types, game_get(&game, next_chunk)) & VX_BLOCK_MISSING);
    assert_true(test_log_has("region 0 -1 0"));
    game_stop(&game);
}

TEST(damage_to_the_journal_costs_no_more_than_its_own_record) {
    test_game game;
    build_world(&game);
    game_start(&game);
    game_set(&game, beside, VX_AIR);
    game_step(&game);
    vx_store_key key = vx_number_key(vx_save_journal(game.save)->next_stamp - 1);
    game_set(&game, next_chunk, VX_AIR);
    game_step(&game);
    game_crash(&game);
    const char *directory = game.save_def.store.directory;
    test_tamper(directory, "journal", test_flip_byte, vx_store_key_bytes(&key));
    test_tamper(directory, "meta", test_flip_byte, vx_text_bytes("checkpoint"));
    game_start(&game);
    assert_true(test_log_has("skipping the edits of journal record"));
    assert_int_equal(game_get(&game, here), VX_AIR);
    assert_int_not_equal(game_get(&game, beside), VX_AIR);
    assert_int_equal(game_get(&game, next_chunk), VX_AIR);
    game_stop(&game);
}

TEST(a_lost_journal_record_does_not_let_an_earlier_one_undo_a_newer_chunk) {
    test_game game;
    build_world(&game);
    game_start(&game);
    game_set(&game, here, game_block(&game, "base:stair"));
    game_step(&game);
    game_set(&game, here, VX_AIR);
    game_step(&game);
    vx_store_key key = vx_number_key(vx_save_journal(game.save)->next_stamp - 1);
    game_stop(&game);
    const char *directory = game.save_def.store.directory;
    test_tamper(directory, "journal", test_flip_byte, vx_store_key_bytes(&key));
    test_tamper(directory, "meta", test_drop_record, vx_text_bytes("checkpoint"));
    game_start(&game);
    assert_int_equal(game_get(&game, here), VX_AIR);
    game_stop(&game);
}

TEST(a_world_without_its_settings_or_block_table_is_refused) {
    for (int i = 0; i < 4; i++) {
        test_game game;
        build_world(&game);
        test_tamper(game.save_def.store.directory, "meta",
                    i % 2 ? test_drop_record : test_flip_byte,
                    vx_text_bytes(i / 2 ? "settings" : "blocks"));
        game.save_def.types = vx_block_types_create();
        assert_fails(vx_save_open(&game.save_def, &game.save), VX_ERR_CORRUPT, "restore");
        vx_block_types_destroy(game.save_def.types);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(settings_outlive_a_restart_and_win_over_the_def),
        cmocka_unit_test(a_crash_on_a_bad_disk_returns_to_one_cut_with_all_that_was_durable),
        cmocka_unit_test(a_killed_process_loses_nothing_that_it_called_durable),
        cmocka_unit_test(recovery_covers_only_the_steps_since_the_checkpoint),
        cmocka_unit_test(history_expires_only_when_old_and_checkpointed),
        cmocka_unit_test(a_missing_mods_blocks_return_unchanged_in_any_load_order),
        cmocka_unit_test(a_damaged_or_lost_chunk_record_is_named_and_never_generated_again),
        cmocka_unit_test(saved_edits_wait_for_a_chunk_or_region_that_cannot_be_read_after_a_crash),
        cmocka_unit_test(a_damaged_region_keeps_its_stored_chunks_and_invents_no_others),
        cmocka_unit_test(damage_to_the_journal_costs_no_more_than_its_own_record),
        cmocka_unit_test(a_lost_journal_record_does_not_let_an_earlier_one_undo_a_newer_chunk),
        cmocka_unit_test(a_world_without_its_settings_or_block_table_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
