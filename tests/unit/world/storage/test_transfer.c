#include <fcntl.h>
#include <unistd.h>

#include "game.h"
#include "support/test.h"
#include "world/level/record.h"
#include "world/transfer/members.h"
#include "world/transfer/slice.h"
#include "world/transfer/world_file.h"
#include "world/transfer/world_jobs.h"

static const vx_ivec3 here = {{40, 3, 40}}, beside = {{41, 3, 40}};
static const vx_world_record exported = {.name = "arena", .mode = 2};

static vx_world_job_host host_of(const test_game *game) {
    return (vx_world_job_host){.root = game->root, .pool = game->pool, .types = game->types};
}

static vx_err run_job(test_game *game, vx_world_job *job) {
    vx_err err = VX_OK;
    for (bool done = false; !done && !err;) {
        const uint64_t before = vx_world_job_records(job);
        err = vx_world_job_step(job, &done);
        assert_in_range(vx_world_job_records(job) - before, 0, VX_SLICE_RECORDS + 1);
        vx_pool_wait(game->pool);
        if (!err)
            game_step(game);
    }
    vx_world_job_destroy(job);
    return err;
}

static vx_err count_record(void *count, vx_table table, const vx_record *record) {
    (void)table;
    ++*(size_t *)count;
    return record->damage;
}

static size_t count_in(const test_game *game, uint32_t world, uint32_t tables) {
    vx_world_cursor cursor = {.store = vx_store_of_world(vx_save_store(game->root), world),
                              .tables = tables};
    size_t count = 0;
    assert_ok(vx_world_cursor_finish(&cursor, count_record, &count));
    vx_store_release(cursor.store);
    return count;
}

static void put_and_free(test_game *game, vx_table table, vx_bytes key, vx_writer *value) {
    vx_store_put(vx_save_store(game->save), table, key, vx_writer_bytes(value));
    vx_writer_free(value);
}

/* One that stands `here`, refers to `target`, and was spawned by player 9. */
static void put_actor(test_game *game, uint64_t id, uint64_t target) {
    vx_writer value = {0};
    vx_write_varint(&value, 1);
    vx_write_string(&value, "gone:hen");
    vx_write_motion(&value, &(vx_motion){.position = vx_pos_of_block_centre(here)});
    vx_write_vec3(&value, (vx_vec3){0});
    vx_write_string(&value, "");
    const size_t components = vx_write_begin_blob(&value);
    vx_write_string(&value, "gone:kin");
    vx_write_varint(&value, 0);
    const size_t properties = vx_write_begin_blob(&value);
    vx_write_string(&value, "mother");
    vx_write_value(&value, &(vx_value){.type = VX_VALUE_ACTOR, .actor = target});
    vx_write_end_blob(&value, properties);
    vx_write_end_blob(&value, components);
    vx_write_varint(&value, 9);
    vx_write_varint(&value, 0);
    const vx_store_key key = vx_actor_key(vx_chunk_of_block(here), id);
    put_and_free(game, VX_TABLE_ACTORS, vx_store_key_bytes(&key), &value);
}

static void expect_actor(test_game *game, uint64_t id, uint64_t target, uint32_t spawner) {
    const vx_store_key key = vx_actor_key(vx_chunk_of_block(here), id);
    vx_writer value = {0};
    vx_saved_actor saved;
    assert_ok(
        vx_store_get(vx_save_store(game->save), VX_TABLE_ACTORS, vx_store_key_bytes(&key), &value));
    assert_ok(vx_read_actor(vx_writer_bytes(&value), &saved));
    vx_reader last = vx_reader_of((vx_bytes){saved.components.data + saved.components.size - 8, 8});
    assert_int_equal(vx_read_u64(&last), target);
    assert_int_equal(saved.blame.spawner, spawner);
    vx_writer_free(&value);
}

static vx_datum_key timer_key(vx_ivec3 at) {
    return vx_datum_key_of(&(vx_datum){.at = at, .kind = VX_DATUM_TIMER, .name = "farm"});
}

static uint64_t timer_due(test_game *game, vx_ivec3 at) {
    const vx_datum_key key = timer_key(at);
    vx_writer value = {0};
    assert_ok(vx_store_get(vx_save_store(game->save), VX_TABLE_BLOCK_DATA,
                           (vx_bytes){key.data, key.size}, &value));
    const uint64_t due = vx_datum_due(vx_writer_bytes(&value));
    vx_writer_free(&value);
    return due;
}

static void put_many(test_game *game, int count) {
    for (int i = 0; i < count; i++) {
        const vx_datum_key key = timer_key(vx_i3(i, -5, 0));
        vx_store_put(vx_save_store(game->save), VX_TABLE_BLOCK_DATA, (vx_bytes){key.data, key.size},
                     vx_text_bytes("a"));
    }
}

TEST(a_purge_takes_one_world_in_bounded_steps_and_leaves_the_server) {
    test_game game;
    game_init(&game);
    game_start(&game);
    for (uint32_t world = 0; world < 3; world++) {
        game_switch(&game, world);
        game_set(&game, here, game_block(&game, "base:brick"));
        put_many(&game, 3000);
        const uint8_t place[] = {0, 0, 0, 7, 'p', 0, 0, 0, (uint8_t)world};
        vx_store_put(vx_save_store(game.save), VX_TABLE_PARKED, (vx_bytes){place, sizeof place},
                     (vx_bytes){0});
    }
    game_switch(&game, 2);
    const size_t kept = count_in(&game, 2, vx_world_tables());
    const vx_world_job_host host = host_of(&game);
    assert_ok(run_job(&game, vx_world_purge_start(&host, 1)));
    assert_ok(run_job(&game, vx_world_purge_start(&host, 0)));
    assert_int_equal(count_in(&game, 1, vx_world_tables()), 0);
    assert_int_equal(count_in(&game, 0, vx_world_tables() & ~(1u << VX_TABLE_META)), 0);
    assert_int_equal(count_in(&game, 0, 1u << VX_TABLE_PARKED), 1);
    assert_int_equal(count_in(&game, 2, vx_world_tables()), kept);
    game_switch(&game, 2);
    assert_int_equal(game_get(&game, here), game_block(&game, "base:brick"));
    game_stop(&game);
}

TEST(a_copy_is_one_commit_of_a_world_that_goes_on_changing) {
    for (uint32_t from = 0; from < 2; from++) {
        test_game game;
        game_init(&game);
        game.world_number = from;
        game_start(&game);
        game_step(&game);
        game.disk.broken = from == 1; /* so that the commit is not durable yet */
        vx_save_settings_of(game.root)->next_actor_id = 100;
        vx_save_settings_of(game.save)->spawn = vx_pos_of_block_centre(beside);
        game_set(&game, here, game_block(&game, "base:brick"));
        put_actor(&game, 10, 20);
        put_actor(&game, 20, 3);
        put_many(&game, 3000);
        const vx_world_job_host host = host_of(&game);
        vx_world_job *job = vx_world_copy_start(&host, from, 7);
        for (int i = 0; i < 2; i++) {
            assert_ok(vx_world_job_step(job, &(bool){false}));
            game_step(&game);
        }
        game.disk.broken = false;
        game_set(&game, beside, game_block(&game, "base:brick"));
        put_many(&game, 4000);
        game_steps(&game, 30);
        assert_ok(run_job(&game, job));
        assert_int_equal(count_in(&game, 7, 1u << VX_TABLE_JOURNAL), 0);
        assert_int_equal(count_in(&game, 7, 1u << VX_TABLE_BLOCK_DATA), 3000);
        game_switch(&game, 7);
        assert_int_equal(game_get(&game, here), game_block(&game, "base:brick"));
        assert_int_equal(game_get(&game, beside), VX_AIR);
        assert_true(
            vx_pos_equal(vx_save_settings_of(game.save)->spawn, vx_pos_of_block_centre(beside)));
        expect_actor(&game, 100, 101, 9);
        expect_actor(&game, 101, 3, 9);
        assert_int_equal(vx_save_settings_of(game.root)->next_actor_id, 102);
        game_stop(&game);
    }
}

static bool say_behind(void *user, bool value) {
    return *(bool *)user || value;
}

TEST(a_job_waits_for_the_disk_and_can_be_dropped_at_any_step) {
    test_game game;
    game_init(&game);
    game.threads = 2;
    game_start(&game);
    put_many(&game, 3000);
    game_step(&game);
    bool behind = true;
    vx_world_job_host host = host_of(&game);
    host.observe = say_behind;
    host.user = &behind;
    for (uint32_t steps = 0; steps < 5; steps++) {
        vx_world_job *job = vx_world_copy_start(&host, 0, steps + 1);
        for (uint32_t i = 0; i < steps; i++) {
            vx_pool_wait(game.pool);
            game_step(&game);
            assert_ok(vx_world_job_step(job, &(bool){false}));
        }
        vx_world_job_destroy(job);
        assert_int_equal(count_in(&game, steps + 1, vx_world_tables()), 0);
    }
    game_stop(&game);
}

static vx_err fill_from(test_game *game, uint32_t to, const char *text) {
    vx_level_plan plan;
    vx_level_contents contents = {0};
    assert_ok(vx_level_plan_parse("level", vx_text_bytes(text), NULL, &plan));
    assert_ok(vx_level_contents_parse(&contents, vx_json_get(plan.root, "blocks"), plan.box.size));
    assert_ok(vx_level_plan_resolve_blocks(&plan, game->types));
    const vx_world_job_host host = host_of(game);
    vx_world_job *job =
        vx_world_fill_start(&host, to, vx_writer_bytes(&game->recipe), &plan, &contents);
    vx_level_contents_free(&contents);
    vx_level_plan_free(&plan);
    return run_job(game, job);
}

#define LEVEL(at)                                                                                 \
    "{\"format\": 1, \"origin\": [-1, -1, 127], \"blocks\": {\"size\": [2, 2, 2], "               \
    "\"palette\": [{\"id\": \"air\"}, {\"id\": \"brick\"}, {\"id\": \"stair\", \"orientation\": " \
    "5}], "                                                                                       \
    "\"layers\": [[\"0 1\", \"1 1\"], [\"0 0\", \"2 0\"]], "                                      \
    "\"contents\": [{\"at\": " at ", \"timers\": {\"farm\": 16}}]}}"

TEST(a_level_is_laid_over_the_terrain_with_what_its_blocks_hold) {
    test_game game;
    game_init(&game);
    game_start(&game);
    const vx_block ground = game_get(&game, vx_i3(1, -1, 127));
    assert_int_not_equal(ground, VX_AIR);
    vx_save_settings_of(game.root)->tick = 5000;
    assert_ok(fill_from(&game, 1, LEVEL("[1, 0, 1]")));
    assert_fails(fill_from(&game, 2, LEVEL("[0, 0, 0]")), VX_ERR_REFUSED, "is air");
    assert_int_equal(count_in(&game, 2, vx_world_tables()), 0);
    game_switch(&game, 1);
    assert_int_equal(game_get(&game, vx_i3(-1, -1, 127)), VX_AIR);
    assert_int_equal(game_get(&game, vx_i3(0, -1, 127)), game_block(&game, "base:brick"));
    assert_int_equal(game_get(&game, vx_i3(-1, 0, 128)),
                     vx_block_make((uint16_t)game_block(&game, "base:stair"), 5));
    assert_int_equal(game_get(&game, vx_i3(1, -1, 127)), ground);
    assert_int_equal(timer_due(&game, vx_i3(0, -1, 128)), 6000);
    game_stop(&game);
}

static void put_player(test_game *game, char key, uint32_t number, const char *name) {
    uint8_t bytes[VX_MEMBER_KEY_SIZE] = {(uint8_t)key};
    vx_writer value = {0};
    vx_write_varint(&value, number);
    vx_write_string(&value, name);
    put_and_free(game, VX_TABLE_PLAYERS, (vx_bytes){bytes, sizeof bytes}, &value);
}

#define BYTES(text) ((vx_bytes){(const uint8_t *)(text), sizeof(text) - 1})

static int export_world(test_game *game) {
    char *path = vx_format("%s/arena.world", test_scratch_dir());
    const vx_world_file file = {.descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600),
                                .name = path};
    vx_store *frozen;
    game_step(game);
    assert_ok(vx_store_freeze(vx_save_store(game->save), &frozen));
    assert_ok(vx_world_export(&file, frozen, &exported, &(vx_world_file_summary){0}));
    vx_store_release(frozen);
    free(path);
    return file.descriptor;
}

static uint64_t hash_of_ground(test_game *game) {
    uint64_t hash = 0;
    for (int i = 0; i < 4096; i++) {
        const vx_block block = game_get(game, vx_i3(i % 16, -(i / 16) % 64, i / 1024));
        hash = hash * 31 + vx_key_string(vx_block_type_of(game->types, block)->id.text).low;
    }
    return hash;
}

/* Gives the base game's types other numbers than a fresh server has. */
static void start_with_other_numbers(test_game *game) {
    game_init(game);
    vx_save_def def = game->save_def;
    def.types = vx_block_types_create();
    vx_save *save;
    assert_ok(vx_save_open(&def, &save));
    static const vx_id first[] = {{"other:wool"}, {"base:planks"}, {"base:brick"}, {"base:dirt"}};
    for (size_t i = 0; i < VX_COUNT(first); i++)
        assert_ok(vx_block_types_reserve(def.types, &first[i], NULL));
    assert_ok(vx_save_close(save));
    vx_block_types_destroy(def.types);
    game_start(game);
}

TEST(an_export_comes_whole_to_a_server_with_other_numbers) {
    test_game there, game;
    game_init(&there);
    there.extra_types[0] = "gone:amber";
    there.extra_types[1] = "gone:unused";
    there.save_def.seed = 77;
    there.recipe_salt = 5; /* only the recorded recipe can make this terrain again */
    there.world_number = 3;
    game_start(&there);
    const uint64_t ground = hash_of_ground(&there);
    game_set(&there, here, vx_block_make((uint16_t)game_block(&there, "gone:amber"), 3));
    game_set(&there, beside, game_block(&there, "base:brick"));
    put_actor(&there, 10, 20);
    put_actor(&there, 20, 3);
    put_player(&there, 'a', 1, "ann");
    put_player(&there, 'b', 2, "bob");
    put_player(&there, 'c', 3, "cy");
    vx_store_put(vx_save_store(there.save), VX_TABLE_AREAS, vx_text_bytes("plot"),
                 BYTES("\0\0\0\2\2\2\1\3ann\2\2\3bob\3\2cy\0\0"));
    vx_writer due = {0};
    vx_write_varint(&due, 1000000 + 500);
    const vx_datum_key timer = timer_key(here);
    put_and_free(&there, VX_TABLE_BLOCK_DATA, (vx_bytes){timer.data, timer.size}, &due);
    vx_save_settings_of(there.root)->tick = 1000000 - 1;
    const int file = export_world(&there);
    game_stop(&there);

    start_with_other_numbers(&game);
    vx_save_settings_of(game.root)->next_actor_id = 10;
    put_player(&game, 'x', 1, "ann");
    put_player(&game, 'c', 8, "cyril");
    vx_world_record record;
    assert_ok(vx_world_file_peek(file, "file", &record));
    assert_true(record.seed == 77 && record.mode == 2);
    const vx_world_job_host host = host_of(&game);
    assert_ok(run_job(&game, vx_world_import_start(&host, 1, file, "file")));
    close(file);
    game_switch(&game, 1);
    assert_int_equal(vx_save_settings_of(game.save)->seed, 77);
    assert_int_equal(hash_of_ground(&game), ground);
    assert_int_equal(game_get(&game, here),
                     vx_block_make((uint16_t)game_block(&game, "gone:amber"), 3));
    assert_int_equal(game_get(&game, beside), game_block(&game, "base:brick"));
    assert_fails(vx_block_types_find(game.types, "gone:unused", NULL), VX_ERR_NOT_FOUND, "");
    expect_actor(&game, 10, 11, 0);
    expect_actor(&game, 11, 0, 0);
    assert_in_range(timer_due(&game, here), 500, 505);
    vx_writer area = {0};
    assert_ok(vx_store_get(vx_save_store(game.save), VX_TABLE_AREAS, vx_text_bytes("plot"), &area));
    assert_true(vx_bytes_equal(vx_writer_bytes(&area), BYTES("\0\0\0\2\2\2\0\0\1\10\5cyril\0\0")));
    vx_writer_free(&area);
    game_stop(&game);
}

TEST(a_cut_or_changed_file_changes_nothing) {
    test_game there, game;
    game_init(&there);
    there.extra_types[0] = "gone:amber";
    game_start(&there);
    game_set(&there, here, game_block(&there, "gone:amber"));
    put_many(&there, 3000);
    const int file = export_world(&there);
    game_stop(&there);
    game_init(&game);
    game_start(&game);
    const size_t type_count = game.types->all.count;
    const vx_world_job_host host = host_of(&game);
    const off_t size = lseek(file, 0, SEEK_END);
    assert_int_equal(ftruncate(file, size - 1), 0);
    assert_fails(run_job(&game, vx_world_import_start(&host, 1, file, "file")), VX_ERR_TRUNCATED,
                 "file: ");
    assert_int_equal(pwrite(file, "????", 4, size - 60), 4);
    assert_fails(run_job(&game, vx_world_import_start(&host, 1, file, "file")), VX_ERR_CORRUPT,
                 "file: ");
    assert_int_equal(pwrite(file, "?", 1, 0), 1);
    assert_fails(run_job(&game, vx_world_import_start(&host, 1, file, "file")), VX_ERR_INVALID,
                 "world");
    assert_int_equal(count_in(&game, 1, vx_world_tables()), 0);
    assert_int_equal(game.types->all.count, type_count);
    close(file);
    game_stop(&game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_purge_takes_one_world_in_bounded_steps_and_leaves_the_server),
        cmocka_unit_test(a_copy_is_one_commit_of_a_world_that_goes_on_changing),
        cmocka_unit_test(a_job_waits_for_the_disk_and_can_be_dropped_at_any_step),
        cmocka_unit_test(a_level_is_laid_over_the_terrain_with_what_its_blocks_hold),
        cmocka_unit_test(an_export_comes_whole_to_a_server_with_other_numbers),
        cmocka_unit_test(a_cut_or_changed_file_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
