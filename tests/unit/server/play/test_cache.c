#include <stdio.h>

#include "client/chunk_store.h"
#include "core/file.h"
#include "core/random.h"
#include "proto/memory_transport.h"
#include "proto/ring.h"
#include "server/game/game.h"
#include "server/parts.h"
#include "server/replication/view.h"
#include "stage.h"
#include "support/shown.h"

static const vx_network_conditions perfect = {0}, slow = {.delay_ms = 100};

/* Whether the client holds its whole view, and nothing that differs from the server's. */
static bool in_step(test_stage *stage, const vx_client *client) {
    const vx_view *view = &stage_viewer(stage, "ada")->view;
    const vx_sphere *sphere = &stage->server->worlds->main->sphere;
    for (size_t i = sphere->within[view->distance]; i-- > 0;) {
        vx_ivec3 at = vx_sphere_at(view->centre, sphere->offsets.items[i]);
        vx_chunk *ours = vx_world_chunk(stage->server->worlds->main->world, at);
        vx_chunk *theirs = vx_world_chunk(vx_client_world(client), at);
        if (!ours || !theirs || !test_is_shown(stage->server->worlds->main->world, ours, theirs))
            return false;
    }
    return true;
}

static vx_client_stats leave(test_stage *stage, vx_client *client) {
    stage_until(stage, in_step(stage, client));
    vx_client_stats stats = vx_client_get_stats(client);
    assert_string_equal(vx_client_close_reason(client), "");
    vx_client_destroy(stage->clients.items[--stage->clients.count]);
    stage_until(stage, !stage_avatar(stage, "ada"));
    return stats;
}

static vx_client_stats visit(test_stage *stage, const char *home) {
    return leave(stage, stage_caching_player(stage, "ada", home, perfect));
}

static void put(test_stage *stage, vx_ivec3 at, const char *id) {
    stage_until(stage, vx_world_chunk(stage->server->worlds->main->world, vx_chunk_of_block(at)));
    stage_fill(stage, at, at, id);
}

static char *cache_file(const test_stage *stage, const char *home) {
    char name[VX_KEY_TEXT_SIZE];
    return vx_format("%s/cache/worlds/%s", home,
                     vx_public_key_text(&stage->server->keys.public_key, name));
}

TEST(a_second_visit_moves_under_a_tenth_on_both_terrains) {
    const char *terrains[] = {"world.terrain=base:flat", "world.terrain=base:planetoids"};
    for (size_t i = 0; i < VX_COUNT(terrains); i++) {
        test_stage *stage = stage_open(terrains[i], "server.view_distance=5");
        const char *home = test_scratch_dir();
        vx_client_stats first = visit(stage, home);
        stage_restart(stage);
        vx_client_stats second = visit(stage, home);
        assert_int_equal(first.chunks_from_cache, 0);
        assert_int_equal(second.chunks_received, 0);
        assert_in_range(second.chunk_bytes, 1, first.chunk_bytes / 10);
        stage_close(stage);
    }
}

TEST(only_chunks_changed_during_the_absence_are_sent) {
    test_stage *stage = stage_open("server.view_distance=5");
    const char *home = test_scratch_dir();
    guest_login(stage, NULL, "keeper");
    vx_client *client = stage_caching_player(stage, "ada", home, perfect);
    stage_until(stage, in_step(stage, client));
    put(stage, vx_i3(20, 3, 20), "base:stone");
    leave(stage, client);
    assert_int_equal(visit(stage, home).chunks_received, 0);

    put(stage, vx_i3(9, -3, 9), "base:air");
    put(stage, vx_i3(55, 3, 5), "base:stone");
    assert_int_equal(visit(stage, home).chunks_received, 2);
    stage_close(stage);
}

TEST(changed_ground_is_one_round_trip_late_at_most) {
    test_stage *stage = stage_open(NULL);
    const char *home = test_scratch_dir();
    guest_login(stage, NULL, "keeper");
    uint64_t took[2];
    for (int i = 0; i < 2; i++) {
        visit(stage, home);
        if (i)
            put(stage, vx_i3(9, -3, 9), "base:air");
        uint64_t start = stage->now_ms;
        vx_client *client = stage_caching_player(stage, "ada", home, slow);
        took[i] = stage->now_ms - start;
        leave(stage, client);
    }
    assert_in_range(took[1], took[0], took[0] + 2 * (uint64_t)slow.delay_ms + 5ULL * VX_STEP_MS);
    stage_close(stage);
}

TEST(chunks_met_on_the_way_come_from_the_cache_too) {
    test_stage *stage = stage_open(NULL);
    const char *home = test_scratch_dir();
    vx_client_stats stats[2];
    for (int i = 0; i < 2; i++) {
        vx_client *client = stage_caching_player(stage, "ada", home, perfect);
        for (int leg = 0; leg <= 12; leg++) {
            stage_teleport(stage, "ada", 16 * (6 - abs(leg - 6)) + 0.5, 0, 0.5);
            stage_run(stage, 2);
            stage_until(stage, in_step(stage, client));
        }
        stats[i] = leave(stage, client);
    }
    assert_true(stats[1].chunks_from_cache > 2ULL * stats[1].chunks_held);
    assert_in_range(stats[1].chunk_bytes, 1, stats[0].chunk_bytes / 10);
    stage_close(stage);
}

TEST(edits_and_moves_during_offers_leave_no_stale_chunk) {
    test_stage *stage = stage_open("server.view_distance=4");
    const char *home = test_scratch_dir();
    guest_login(stage, NULL, "keeper");
    vx_random random = {1};
    for (int round = 0; round < 4; round++) {
        vx_client *client = stage_caching_player(stage, "ada", home, slow);
        for (int step = 0; step < 120; step++) {
            vx_ivec3 at;
            for (int axis = 0; axis < 3; axis++)
                at.v[axis] = (int32_t)vx_random_below(&random, 128) - 64;
            if (vx_world_chunk(stage->server->worlds->main->world, vx_chunk_of_block(at)))
                put(stage, at, at.y < 0 ? "base:air" : "base:stone");
            if (step % 9 == 0)
                stage_teleport(stage, "ada", at.x, 0, at.z / 4.0);
            stage_run(stage, 1);
        }
        assert_true(leave(stage, client).chunks_from_cache > 0);
    }
    stage_close(stage);
}

TEST(a_damaged_cache_is_fetched_again) {
    test_stage *stage = stage_open(NULL);
    const char *home = test_scratch_dir();
    char *path = cache_file(stage, home);
    visit(stage, home);
    for (int damage = 0; damage < 3; damage++) {
        vx_file file;
        assert_ok(vx_file_read(path, VX_CHUNK_STORE_BYTES, &file));
        const size_t sizes[] = {file.size, file.size / 2, 0};
        file.data[file.size / 2] ^= 1;
        assert_ok(vx_file_write(path, (vx_bytes){file.data, sizes[damage]}, 0600));
        vx_file_free(&file);
        assert_int_equal(visit(stage, home).chunks_from_cache, 0);
        assert_int_equal(visit(stage, home).chunks_received, 0);
    }
    free(path);
    stage_close(stage);
}

TEST(another_worlds_chunks_are_never_shown) {
    const char *terrains[] = {"world.terrain=base:planetoids", "world.terrain=base:flat"};
    const char *home = test_scratch_dir();
    char *earlier = NULL;
    for (size_t i = 0; i < VX_COUNT(terrains); i++) {
        test_stage *stage = stage_open(terrains[i], "server.view_distance=5");
        char *path = cache_file(stage, home);
        assert_true(!earlier || rename(earlier, path) == 0);
        vx_client *client = stage_caching_player(stage, "ada", home, perfect);
        stage_teleport(stage, "ada", 0.5, 0, 0.5);
        stage_run(stage, 2);
        assert_true(leave(stage, client).chunks_received > 0);
        free(earlier);
        earlier = path;
        stage_close(stage);
    }
    free(earlier);
}

TEST(a_miss_gets_nothing_that_was_not_offered) {
    test_stage *stage = stage_open(NULL);
    test_guest *plain = guest_login(stage, NULL, "plain"), *guest = guest_connect(stage, NULL);
    stage_teleport(stage, "plain", 320, 0, 0);
    stage_until(stage, guest->link);
    vx_write_login(guest_outbox(guest, VX_CHANNEL_MAIN),
                   &(vx_login_packet){.features = VX_FEATURE_CACHE, .name = "ada"});
    stage_until(stage, guest->counts[VX_PACKET_CACHE_OFFER] == 2);
    uint8_t all_wanted[16];
    memset(all_wanted, 0x55, sizeof all_wanted);
    vx_cache_miss_packet miss = {.centre = vx_i3(20, 0, 0),
                                 .radius = VX_RING_GROUND,
                                 .marks = {all_wanted, sizeof all_wanted}};
    vx_write_cache_miss(guest_outbox(guest, VX_CHANNEL_MAIN), &miss);
    stage_run(stage, 30);
    assert_int_equal(guest->counts[VX_PACKET_CHUNK] + guest->counts[VX_PACKET_UNIFORM_CHUNKS], 0);
    assert_int_equal(plain->counts[VX_PACKET_CACHE_OFFER], 0);

    vx_write_cache_miss(guest_outbox(plain, VX_CHANNEL_MAIN), &miss);
    guest_expect_goodbye(stage, plain, "protocol", "did not ask for the cache");
    miss.radius = 1;
    vx_write_cache_miss(guest_outbox(guest, VX_CHANNEL_MAIN), &miss);
    guest_expect_goodbye(stage, guest, "protocol", "no ring of radius 1");
    stage_close(stage);
}

TEST(a_full_store_keeps_the_nearest_chunks) {
    static const uint8_t large[VX_VOXELS_MAX_ENCODED];
    const char *folder = test_scratch_dir();
    const int last = 2 * VX_CHUNK_STORE_BYTES / VX_VOXELS_MAX_ENCODED;
    vx_chunk_store store = {0};
    vx_chunk_store_open(&store, folder, &(vx_public_key){0});
    for (int x = 0; x <= last; x++)
        vx_chunk_store_put(&store, vx_i3(x, 0, 0), (vx_bytes){large, sizeof large});
    assert_ok(vx_chunk_store_close(&store));
    vx_chunk_store_open(&store, folder, &(vx_public_key){0});
    assert_in_range(store.bytes, VX_CHUNK_STORE_BYTES / 2, VX_CHUNK_STORE_BYTES);
    assert_int_equal(vx_chunk_store_get(&store, vx_i3(last - 100, 0, 0)).size, sizeof large);
    assert_int_equal(vx_chunk_store_get(&store, vx_i3(0, 0, 0)).size, 0);
    assert_ok(vx_chunk_store_close(&store));
}

TEST(only_so_many_servers_are_remembered) {
    const char *folder = test_scratch_dir();
    unsigned remembered = 0;
    for (int pass = 0; pass < 2; pass++)
        for (unsigned server = 0; server < VX_CHUNK_STORE_FILES + 3; server++) {
            vx_chunk_store store = {0};
            vx_chunk_store_open(&store, folder, &(vx_public_key){{(uint8_t)server}});
            remembered += store.bytes > 0;
            if (pass == 0)
                vx_chunk_store_put(&store, vx_i3(0, 0, 0), (vx_bytes){(const uint8_t *)"x", 1});
            assert_ok(vx_chunk_store_close(&store));
        }
    assert_int_equal(remembered, VX_CHUNK_STORE_FILES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_second_visit_moves_under_a_tenth_on_both_terrains),
        cmocka_unit_test(only_chunks_changed_during_the_absence_are_sent),
        cmocka_unit_test(changed_ground_is_one_round_trip_late_at_most),
        cmocka_unit_test(chunks_met_on_the_way_come_from_the_cache_too),
        cmocka_unit_test(edits_and_moves_during_offers_leave_no_stale_chunk),
        cmocka_unit_test(a_damaged_cache_is_fetched_again),
        cmocka_unit_test(another_worlds_chunks_are_never_shown),
        cmocka_unit_test(a_miss_gets_nothing_that_was_not_offered),
        cmocka_unit_test(a_full_store_keeps_the_nearest_chunks),
        cmocka_unit_test(only_so_many_servers_are_remembered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
