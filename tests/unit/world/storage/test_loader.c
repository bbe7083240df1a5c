#include <xxhash.h>

#include "core/random.h"
#include "game.h"
#include "support/test.h"
#include "world/storage/keys.h"

typedef struct observer {
    test_game game;
    VX_ARRAY(vx_ivec3) arrivals;
    VX_ARRAY(uint64_t) actors;
    size_t departures;
    bool hold_when_unloading;
} observer;

static void on_loaded(void *user, vx_chunk *chunk, const vx_actor_record *actors, size_t count) {
    observer *seen = user;
    vx_array_push(&seen->arrivals, chunk->pos);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(actors[i].bytes.size, 3);
        assert_memory_equal(actors[i].bytes.data, "cow", 3);
        vx_array_push(&seen->actors, actors[i].id);
    }
}

static size_t on_unloading(void *user, vx_chunk *chunk) {
    observer *seen = user;
    seen->departures++;
    if (seen->hold_when_unloading)
        vx_loader_hold(seen->game.loader, chunk->pos, 0);
    return 0;
}

static test_game *observe(observer *seen, const char *terrain, unsigned threads) {
    *seen = (observer){0};
    test_game *game = &seen->game;
    game_init(game);
    assert_ok(vx_id_parse(terrain, NULL, &game->save_def.terrain));
    game->threads = threads;
    game->watcher = (vx_loader_watcher){on_loaded, on_unloading, seen};
    game_start(game);
    return game;
}

static void finish(observer *seen) {
    game_stop(&seen->game);
    vx_array_free(&seen->arrivals);
    vx_array_free(&seen->actors);
}

static void assert_drains(test_game *game) {
    game_steps(game, 10);
    vx_loader_stats stats = vx_loader_stats_of(game->loader);
    assert_int_equal(game->world->chunks.count, 0);
    assert_int_equal(stats.regions + stats.tasks + stats.waiting + stats.unsaved, 0);
    assert_int_equal(vx_pool_unfinished(game->pool), 0);
}

TEST(the_nearest_load_first_and_a_better_hold_promotes) {
    observer seen;
    test_game *game = observe(&seen, "base:flat", 0);
    for (int i = 63; i >= 0; i--)
        vx_loader_hold(game->loader, vx_i3(i % 8, -1, i / 8), (uint32_t)(10 + i));
    vx_loader_hold(game->loader, vx_i3(7, -1, 7), 2);
    vx_loader_promote(game->loader, vx_i3(6, -1, 7), 1);
    assert_fails(vx_loader_check(game->loader, vx_i3(0, -1, 0)), VX_ERR_NOT_LOADED, "0 -1 0");
    game_steps(game, 3);
    assert_int_equal(seen.arrivals.count, 64);
    assert_true(vx_i3_equal(seen.arrivals.items[0], vx_i3(6, -1, 7)));
    assert_true(vx_i3_equal(seen.arrivals.items[1], vx_i3(7, -1, 7)));
    for (int i = 0; i < 62; i++)
        assert_true(vx_i3_equal(seen.arrivals.items[i + 2], vx_i3(i % 8, -1, i / 8)));
    finish(&seen);
}

TEST(a_chunk_leaves_a_grace_after_its_last_release) {
    observer seen;
    test_game *game = observe(&seen, "base:flat", 0);
    vx_ivec3 chunk = {{0, 30, 0}};
    vx_loader_hold(game->loader, chunk, 0);
    vx_loader_hold(game->loader, chunk, 0);
    game_steps(game, 2); /* a scan, and then air needs no task */
    assert_ok(vx_loader_check(game->loader, chunk));
    vx_loader_release(game->loader, chunk);
    game_steps(game, 20);
    vx_loader_release(game->loader, chunk);
    game_steps(game, 5);
    assert_int_equal(seen.departures, 0);
    seen.hold_when_unloading = true;
    game_steps(game, 20);
    assert_int_equal(seen.departures, 1);
    assert_int_equal(seen.arrivals.count, 2);
    seen.hold_when_unloading = false;
    vx_loader_release(game->loader, chunk);
    assert_drains(game);
    finish(&seen);
}

TEST(what_nobody_wants_is_cancelled_at_every_stage) {
    observer seen;
    test_game *game = observe(&seen, "base:flat", 0);
    for (int steps = 0; steps < 3; steps++) {
        vx_loader_hold(game->loader, vx_i3(0, -1, 0), 0);
        game_steps(game, steps);
        vx_loader_release(game->loader, vx_i3(0, -1, 0));
        assert_int_equal(vx_pool_unfinished(game->pool), 0);
        assert_drains(game);
    }
    assert_int_equal(seen.arrivals.count, 0);
    finish(&seen);
}

TEST(the_worlds_corners_load_with_their_fields_and_keep_edits) {
    observer seen;
    test_game *game = observe(&seen, "base:planetoids", 0);
    const int32_t ends[] = {-VX_WORLD_LIMIT, VX_WORLD_LIMIT - 1};
    for (int pass = 0; pass < 2; pass++) {
        for (unsigned i = 0; i < 8; i++) {
            vx_ivec3 at = vx_i3(ends[i & 1], ends[i >> 1 & 1], ends[i >> 2]);
            vx_block block = vx_block_make((uint16_t)game_block(game, "base:stair"), i);
            if (pass == 0)
                game_set(game, at, block);
            assert_int_equal(game_get(game, at), block);
            assert_non_null(vx_field_cell_of(game->world, vx_chunk_of_block(at)));
        }
        assert_drains(game);
    }
    vx_ivec3 outside = vx_chunk_of_block(vx_i3(VX_WORLD_LIMIT, 0, 0));
    vx_loader_hold(game->loader, outside, 0);
    assert_fails(vx_loader_check(game->loader, outside), VX_ERR_INVALID, "outside");
    vx_loader_release(game->loader, outside);
    finish(&seen);
}

static vx_vec3 field_at(test_game *game, vx_ivec3 at) {
    vx_vec3 field = {0};
    game_get(game, at);
    assert_true(vx_field_at(game->world, vx_pos_of_block_centre(at), &field));
    return field;
}

TEST(emitters_in_unloaded_chunks_pull_whether_generated_or_placed) {
    observer seen;
    test_game *game = observe(&seen, "base:flat", 0);
    assert_true(field_at(game, vx_i3(0, 40, 0)).y == -20);
    vx_block core = VX_AIR;
    for (vx_block type = 0; type < game->types->all.count; type++)
        if (vx_block_type_of(game->types, type)->emission.reach > 20)
            core = type;
    game_set(game, vx_i3(-5, 5000, 0), core);
    game_step(game);
    vx_vec3 pull = field_at(game, vx_i3(5, 5000, 0));
    assert_true(pull.x < 0);
    assert_drains(game);
    assert_true(field_at(game, vx_i3(5, 5000, 0)).x == pull.x);
    assert_int_equal(game->world->chunks.count, 1);
    finish(&seen);
}

static uint64_t hash_line(test_game *game, int32_t z) {
    uint64_t hash = 0;
    for (int32_t x = 0; x < 512; x += 16) {
        game_get(game, vx_i3(x, 0, z));
        vx_bytes bytes =
            vx_chunk_encoded(vx_world_chunk(game->world, vx_chunk_of_block(vx_i3(x, 0, z))));
        hash = XXH3_64bits_withSeed(bytes.data, bytes.size, hash);
    }
    return hash;
}

TEST(explored_terrain_keeps_its_recipe_and_new_terrain_takes_the_new_one) {
    test_game old;
    test_game changed;
    game_init(&old);
    game_init(&changed);
    old.save_def.terrain = changed.save_def.terrain = (vx_id){"base:planetoids"};
    changed.recipe_salt = 1;
    game_start(&old);
    game_start(&changed);
    uint64_t explored = hash_line(&old, 0);
    assert_int_not_equal(hash_line(&changed, 0), explored);
    game_step(&old);
    uint64_t unexplored = hash_line(&old, 2000);
    game_crash(&old);

    old.recipe_salt = 1;
    game_start(&old);
    assert_int_equal(hash_line(&old, 0), explored);
    assert_int_equal(hash_line(&old, 2000), hash_line(&changed, 2000));
    assert_int_not_equal(hash_line(&old, 2000), unexplored);
    assert_int_equal(vx_loader_stats_of(old.loader).read, 0);
    game_stop(&old);
    game_stop(&changed);
}

TEST(terrain_explored_while_the_disk_is_full_keeps_its_recipe) {
    test_game game;
    game_init(&game);
    game.save_def.terrain = (vx_id){"base:planetoids"};
    game.save_def.store.max_queued_bytes = 1;
    game_start(&game);
    game.disk.broken = true;
    assert_true(game_step(&game).full);
    uint64_t explored = hash_line(&game, 0);
    assert_drains(&game);
    game.disk.broken = false;
    game_stop(&game);
    game.recipe_salt = 1;
    game_start(&game);
    assert_int_equal(hash_line(&game, 0), explored);
    game_stop(&game);
}

TEST(an_actor_stored_at_any_stage_of_a_load_arrives_once) {
    observer seen;
    test_game *game = observe(&seen, "base:flat", 2);
    for (int stage = 0; stage < 6; stage++) {
        vx_ivec3 chunk = vx_i3(stage * 100, stage % 2 ? -1 : 30, 0);
        vx_loader_put_actor(game->loader, chunk, 1, vx_text_bytes("cow"));
        vx_loader_hold(game->loader, chunk, 0);
        for (int i = 0; i < stage / 2; i++) {
            while (i > 0 && vx_loader_stats_of(game->loader).tasks > 0)
                vx_pool_poll(game->pool);
            game_step(game);
        }
        vx_pool_wait(game->pool);
        vx_loader_put_actor(game->loader, chunk, 300, vx_text_bytes("cow"));
        vx_loader_put_actor(game->loader, chunk, 2, vx_text_bytes("cow"));
        vx_loader_delete_actor(game->loader, chunk, 1);
        for (int visit = 0; visit < 2; visit++) {
            seen.actors.count = 0;
            if (visit > 0)
                vx_loader_hold(game->loader, chunk, 0);
            assert_ok(vx_loader_wait(game->loader));
            assert_int_equal(seen.actors.count, 2);
            assert_memory_equal(seen.actors.items, ((uint64_t[]){2, 300}), 2 * sizeof(uint64_t));
            vx_loader_release(game->loader, chunk);
            assert_drains(game);
        }
    }
    finish(&seen);
}

TEST(edits_survive_unloading_while_the_disk_stalls_and_exploring_has_a_bound) {
    test_game game;
    game_init(&game);
    game.threads = 2;
    game.disk.stalled = true;
    game.save_def.store.max_queued_bytes = 1;
    game.loader_def.regions_while_full = 2;
    game_start(&game);
    game_step(&game);
    game_step(&game);
    game_set(&game, vx_i3(1, -1, 1), VX_AIR);
    assert_drains(&game);
    assert_int_equal(game_get(&game, vx_i3(1, -1, 1)), VX_AIR);
    game_steps(&game, 30);
    vx_store_status before = game_step(&game);
    assert_true(before.full && before.durable == 0);
    game_get(&game, vx_i3(5000, -1, 1));
    before = game_step(&game);
    vx_loader_hold(game.loader, vx_i3(900, -1, 0), 0);
    assert_fails(vx_loader_wait(game.loader), VX_ERR_BUSY, "disk");
    assert_int_equal(game_step(&game).queued_bytes, before.queued_bytes);
    game.disk.stalled = false;
    assert_ok(vx_store_sync(vx_save_store(game.save)));
    game_step(&game);
    assert_ok(vx_loader_wait(game.loader));
    game_crash(&game);
    game_start(&game);
    assert_int_equal(game_get(&game, vx_i3(1, -1, 1)), VX_AIR);
    game_stop(&game);
}

enum { VIEW = 3, VIEW_CHUNKS = 343 };

static void hold_view(test_game *game, vx_ivec3 centre, bool hold) {
    const int side = 2 * VIEW + 1;
    for (int i = 0; i < VIEW_CHUNKS; i++) {
        vx_ivec3 offset = vx_i3(i % side - VIEW, i / side % side - VIEW, i / side / side - VIEW);
        if (hold)
            vx_loader_hold(game->loader, vx_i3_add(centre, offset),
                           (uint32_t)vx_i3_length_squared(offset));
        else
            vx_loader_release(game->loader, vx_i3_add(centre, offset));
    }
}

TEST(memory_levels_off_under_explorers_who_outrun_the_workers) {
    observer seen;
    test_game *game = observe(&seen, "base:planetoids", 3);
    vx_random random = {9};
    vx_ivec3 centre = {0};
    hold_view(game, centre, true);
    for (int step = 0; step < 300; step++) {
        vx_ivec3 next = vx_i3_add(centre, vx_i3(1, (int)vx_random_below(&random, 3) - 1, 0));
        hold_view(game, next, true);
        hold_view(game, centre, false);
        centre = next;
        if (step % 20 == 0)
            assert_ok(vx_loader_wait(game->loader));
        game_step(game);
        assert_in_range(game->world->chunks.count, 0, 3 * VIEW_CHUNKS);
        assert_in_range(vx_loader_stats_of(game->loader).regions, 1, 125);
    }
    hold_view(game, centre, false);
    assert_drains(game);
    assert_true(seen.arrivals.count > (size_t)15 * VIEW_CHUNKS);
    assert_int_equal(seen.arrivals.count, seen.departures);
    finish(&seen);
}

TEST(stopping_with_a_full_queue_leaves_tasks_safe_and_the_world_free) {
    test_game game;
    game_init(&game);
    game.threads = 4;
    for (int life = 0; life < 6; life++) {
        game_start(&game);
        game_set(&game, vx_i3(life, -1, 0), VX_AIR);
        for (int i = 0; i < 40; i++)
            hold_view(&game, vx_i3(i * 7, -2, 0), true);
        for (int i = 0; i < life; i++) {
            game_step(&game);
            vx_pool_wait(game.pool);
        }
        game_stop(&game);
    }
    game_start(&game);
    for (int life = 0; life < 6; life++)
        assert_int_equal(game_get(&game, vx_i3(life, -1, 0)), VX_AIR);
    game_stop(&game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_nearest_load_first_and_a_better_hold_promotes),
        cmocka_unit_test(a_chunk_leaves_a_grace_after_its_last_release),
        cmocka_unit_test(what_nobody_wants_is_cancelled_at_every_stage),
        cmocka_unit_test(the_worlds_corners_load_with_their_fields_and_keep_edits),
        cmocka_unit_test(emitters_in_unloaded_chunks_pull_whether_generated_or_placed),
        cmocka_unit_test(explored_terrain_keeps_its_recipe_and_new_terrain_takes_the_new_one),
        cmocka_unit_test(terrain_explored_while_the_disk_is_full_keeps_its_recipe),
        cmocka_unit_test(stopping_with_a_full_queue_leaves_tasks_safe_and_the_world_free),
        cmocka_unit_test(an_actor_stored_at_any_stage_of_a_load_arrives_once),
        cmocka_unit_test(edits_survive_unloading_while_the_disk_stalls_and_exploring_has_a_bound),
        cmocka_unit_test(memory_levels_off_under_explorers_who_outrun_the_workers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
