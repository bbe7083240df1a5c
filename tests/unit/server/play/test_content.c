#include "stage.h"

#include <unistd.h>

#include "core/text.h"
#include "proto/memory_transport.h"
#include "server/parts.h"
#include "server/replication/replication.h"

static unsigned changes; /* content events, of all clients */

static void count_changes(void *user, vx_client *client, const vx_client_event *event) {
    (void)user;
    (void)client;
    changes += event->kind == VX_EVENT_CONTENT;
}

static vx_client *visit(test_stage *stage, const char *name, const char *user_dir,
                        vx_network_conditions conditions) {
    vx_client_def def = vx_client_def_default();
    def.name = name;
    def.user_dir = user_dir;
    def.content = true;
    def.on_event = count_changes;
    def.transport = vx_memory_client_create(stage->transport, conditions);
    vx_array_push(&stage->client_transports, def.transport);
    vx_client *client = NULL;
    assert_ok((vx_err)vx_client_create(&def, stage->now_ms, &client));
    vx_array_push(&stage->clients, client);
    stage_until(stage, vx_client_phase_of(client) == VX_CLIENT_PLAYING);
    return client;
}

static vx_content_progress finish(test_stage *stage, const vx_client *client) {
    stage_until(stage, vx_client_content_progress(client).complete);
    return vx_client_content_progress(client);
}

static void assert_has_everything(const test_stage *stage, const vx_client *client) {
    VX_EACH (each, &stage->server->assets->catalogue.files) {
        const vx_content_file *listed = *each;
        vx_file file = {0};
        if (listed->path)
            assert_ok(vx_vfs_read(stage->vfs, listed->path, SIZE_MAX, &file));
        vx_bytes had;
        had.data =
            vx_client_content(client, (vx_content_kind)listed->kind, listed->id.text, &had.size);
        assert_true(vx_bytes_equal(had, vx_file_bytes(&file)));
        vx_file_free(&file);
    }
}

TEST(a_client_gets_every_file_and_keeps_it_for_the_next_visit) {
    test_stage *stage = stage_open(NULL);
    const char *home = test_scratch_dir();
    vx_client *first = visit(stage, "ann", home, (vx_network_conditions){0});
    vx_content_progress progress = finish(stage, first);
    assert_true(progress.files_had > 20 && progress.files_failed == 0);
    assert_has_everything(stage, first);

    vx_client *second = visit(stage, "ann", home, (vx_network_conditions){0});
    assert_int_equal(finish(stage, second).bytes_downloaded, 0);
    assert_has_everything(stage, second);
    assert_int_equal(vx_client_world(second)->types->all.count,
                     stage->server->worlds->main->types->all.count);
    assert_int_equal(stage->server->replication->downloaders, 0);
    stage_close(stage);
}

static void write_sound(const test_stage *stage, const char *name, size_t size, char letter) {
    char *path = vx_format("game/extra/sounds/%s.wav", name);
    char *text = memset(vx_alloc(size + 1, 1), letter, size);
    test_write_file(stage->dirs.user, path, text);
    free(text);
    free(path);
}

static void rescan(test_stage *stage) {
    assert_ok(vx_content_rescan(&stage->server->assets->catalogue, "extra"));
    stage_run(stage, 6);
}

TEST(a_rescan_tells_clients_only_what_has_changed) {
    test_stage *stage = stage_open(NULL);
    write_sound(stage, "same", 10, 'a');
    write_sound(stage, "edited", 200, 'b');
    write_sound(stage, "removed", 3000, 'c');
    rescan(stage);
    vx_client *client = visit(stage, "ann", NULL, (vx_network_conditions){0});
    vx_content_progress before = finish(stage, client);

    changes = 0;
    write_sound(stage, "edited", 200, 'd');
    write_sound(stage, "deep/added", 70000, 'e');
    char *removed = vx_format("%s/game/extra/sounds/removed.wav", stage->dirs.user);
    assert_int_equal(unlink(removed), 0);
    free(removed);
    assert_ok(vx_content_rescan(&stage->server->assets->catalogue,
                                "extra")); /* which the next one replaces */
    rescan(stage);
    vx_content_progress after = finish(stage, client);
    assert_int_equal(changes, 3);
    assert_int_equal(after.bytes_downloaded - before.bytes_downloaded, 70200);
    assert_int_equal(after.bytes_had - before.bytes_had, 67000);
    assert_has_everything(stage, client);
    stage_close(stage);
}

TEST(files_that_change_unannounced_fail_until_a_rescan) {
    test_stage *stage = stage_open(NULL);
    write_sound(stage, "edited", 100, 'a');
    write_sound(stage, "shortened", 100000, 'b');
    rescan(stage);
    write_sound(stage, "edited", 100, 'c');
    write_sound(stage, "shortened", 80000, 'b');
    vx_client *client = visit(stage, "ann", NULL, (vx_network_conditions){0});
    const vx_content_progress progress = finish(stage, client);
    assert_int_equal(progress.files_failed, 2);
    assert_int_equal(progress.bytes_downloaded, progress.bytes_had); /* none of those two */
    size_t size = 0;
    assert_null(vx_client_content(client, VX_CONTENT_SOUND, "extra:edited", &size));
    rescan(stage);
    assert_int_equal(finish(stage, client).files_failed, 0);
    assert_has_everything(stage, client);
    stage_close(stage);
}

TEST(many_small_files_are_no_flood) {
    test_stage *stage = stage_open(NULL);
    for (size_t i = 1; i <= 1200; i++) {
        char *name = vx_format("s%zu", i);
        write_sound(stage, name, i / 26 + 1, (char)('a' + i % 26));
        free(name);
    }
    rescan(stage);
    vx_client *client = visit(stage, "ann", NULL, (vx_network_conditions){0});
    assert_true(finish(stage, client).files_had > 1200);
    assert_int_equal(vx_client_phase_of(client), VX_CLIENT_PLAYING);
    stage_close(stage);
}

TEST(a_slow_lossy_downloader_has_a_short_queue_and_delays_nobody) {
    test_stage *stage = stage_open(NULL);
    write_sound(stage, "large", 2000000, 'a');
    rescan(stage);
    vx_client *slow =
        visit(stage, "slow", NULL,
              (vx_network_conditions){.delay_ms = 100, .loss = 0.1f, .bytes_per_second = 20000});
    vx_client *quick = visit(stage, "quick", NULL, (vx_network_conditions){0});
    uint64_t started_ms = stage->now_ms;
    while (!vx_client_content_progress(quick).complete) {
        stage_run(stage, 1);
        assert_true(vx_viewer_queued(stage_viewer(stage, "slow")) < VX_SEND_WINDOW);
        assert_true(stage->now_ms - started_ms < 6000);
    }
    /* The default budget is 1,000 bytes a millisecond. */
    assert_true(stage->now_ms - started_ms > vx_client_content_progress(quick).bytes_had / 1100);
    assert_in_range(vx_client_content_progress(slow).bytes_downloaded, 1, 200000);
    assert_int_equal(vx_client_phase_of(slow), VX_CLIENT_PLAYING);
    vx_client_leave(slow);
    stage_until(stage, stage->server->replication->downloaders == 0);
    stage_close(stage);
}

static test_guest *join_for_content(test_stage *stage, const char *name, const vx_hash *types) {
    test_guest *guest = guest_connect(stage, NULL);
    stage_until(stage, guest->link);
    if (types)
        vx_write_held_types(guest_outbox(guest, VX_CHANNEL_MAIN),
                            &(vx_held_types_packet){vx_hash_bytes(types)});
    vx_login_packet login = {.features = VX_FEATURE_CONTENT};
    vx_text_copy(login.name, sizeof login.name, name);
    vx_write_login(guest_outbox(guest, VX_CHANNEL_MAIN), &login);
    stage_until(stage, guest->counts[VX_PACKET_CONTENT_LISTED]);
    return guest;
}

static void fetch_zeroes(test_guest *guest, size_t size) {
    static const uint8_t zeroes[VX_MAX_FETCHES * VX_HASH_SIZE];
    vx_write_fetch(guest_outbox(guest, VX_CHANNEL_MAIN), &(vx_fetch_packet){{zeroes, size}});
}

TEST(fetches_are_checked) {
    test_stage *stage = stage_open(NULL);
    test_guest *plain = guest_login(stage, NULL, "plain");
    test_guest *guest = join_for_content(stage, "ann", NULL);
    fetch_zeroes(guest, VX_HASH_SIZE);
    stage_until(stage, guest->counts[VX_PACKET_PIECE]);
    assert_int_equal(guest->latest[VX_PACKET_PIECE].piece.data.size, 0);
    fetch_zeroes(guest, (size_t)VX_MAX_FETCHES * VX_HASH_SIZE);
    fetch_zeroes(guest, VX_HASH_SIZE);
    guest_expect_goodbye(stage, guest, "protocol", "more than 32 files");

    guest = join_for_content(stage, "bob", NULL);
    fetch_zeroes(guest, VX_HASH_SIZE + 1);
    guest_expect_goodbye(stage, guest, "protocol", "not a list of hashes");

    assert_int_equal(plain->counts[VX_PACKET_CONTENT] + plain->counts[VX_PACKET_TYPE_TABLE], 0);
    fetch_zeroes(plain, VX_HASH_SIZE);
    guest_expect_goodbye(stage, plain, "protocol", "did not ask for content");
    stage_close(stage);
}

TEST(block_types_are_sent_only_to_a_client_without_them) {
    test_stage *stage = stage_open(NULL);
    const char *home = test_scratch_dir();
    visit(stage, "ann", home, (vx_network_conditions){0});
    visit(stage, "ann", home, (vx_network_conditions){0});
    vx_hash held = stage_session(stage, "ann")->held_types;
    assert_int_equal(join_for_content(stage, "bob", &held)->counts[VX_PACKET_BLOCK_TYPE], 0);
    held.bytes[0] ^= 1;
    assert_int_equal(join_for_content(stage, "cat", &held)->counts[VX_PACKET_BLOCK_TYPE],
                     stage->server->worlds->main->types->all.count);
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_client_gets_every_file_and_keeps_it_for_the_next_visit),
        cmocka_unit_test(a_rescan_tells_clients_only_what_has_changed),
        cmocka_unit_test(files_that_change_unannounced_fail_until_a_rescan),
        cmocka_unit_test(many_small_files_are_no_flood),
        cmocka_unit_test(a_slow_lossy_downloader_has_a_short_queue_and_delays_nobody),
        cmocka_unit_test(fetches_are_checked),
        cmocka_unit_test(block_types_are_sent_only_to_a_client_without_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
