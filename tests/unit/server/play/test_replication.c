#include "stage.h"

#include "client/state.h"
#include "core/random.h"
#include "core/thread.h"
#include "proto/memory_transport.h"
#include "server/game/game.h"
#include "server/parts.h"
#include "server/replication/terrain.h"
#include "server/replication/view.h"
#include "server/replication/viewer.h"
#include "server/snapshots/replicas.h"
#include "support/shown.h"
#include "world/animation/animator.h"
#include "world/components/body.h"
#include "world/field/field.h"

static void expect_same_chunks(const test_stage *stage, const vx_client *client, const char *name) {
    const vx_world *seen = vx_client_world(client);
    const vx_view *view = &stage_viewer(stage, name)->view;
    size_t in_view = 0;
    VX_EACH_CHUNK (chunk, &seen->chunks) {
        assert_true(vx_view_within(view, chunk->pos, view->distance + 1));
        if (!vx_view_within(view, chunk->pos, view->distance))
            continue;
        in_view++;
        const vx_world *real = stage->server->worlds->main->world;
        assert_true(test_is_shown(real, vx_world_chunk(real, chunk->pos), chunk));
    }
    assert_int_equal(in_view, stage->server->worlds->main->sphere.within[view->distance]);
}

TEST(a_client_ends_with_the_servers_blocks_whatever_happened_meanwhile) {
    test_stage *stage = stage_open(NULL);
    vx_client *client = stage_player(
        stage, "Ann", (vx_network_conditions){.delay_ms = 40, .jitter_ms = 30, .loss = 0.05f});
    vx_random random = {3};
    for (int round = 0; round < 40; round++) {
        vx_ivec3 at =
            vx_i3((int)vx_random_below(&random, 90), 4, (int)vx_random_below(&random, 40));
        stage_teleport(stage, "Ann", at.x, 0, at.z);
        stage_run(stage, 8);
        int size = round % 4 == 0 ? 9 : 1;
        stage_fill(stage, at, vx_i3_add(at, vx_i3(size, size, size)), round % 3 ? "brick" : "air");
    }
    stage_run(stage, 120);
    expect_same_chunks(stage, client, "Ann");
    stage_close(stage);
}

static int64_t furthest_squared, worst_setback;

static void note_chunk_order(test_guest *guest, const vx_packet *packet) {
    if (packet->kind != VX_PACKET_CHUNK)
        return;
    int64_t squared = vx_i3_length_squared(
        vx_i3_sub(packet->chunk.at, guest->latest[VX_PACKET_VIEW].view.centre));
    furthest_squared = VX_MAX(furthest_squared, squared);
    worst_setback = VX_MAX(worst_setback, furthest_squared - squared);
}

TEST(chunks_come_nearest_first_within_the_byte_budget) {
    test_stage *stage = stage_open("world.terrain=base:planetoids", "server.view_distance=4",
                                   "network.terrain_bytes_per_second=5000");
    test_guest *guest = guest_login(stage, NULL, "Ann");
    guest->on_packet = note_chunk_order;
    stage_run(stage, 4000 / VX_STEP_MS);
    assert_in_range(guest->bytes[VX_PACKET_CHUNK] + guest->bytes[VX_PACKET_UNIFORM_CHUNKS], 18000,
                    22500);
    assert_true(furthest_squared > 2);
    assert_int_equal(worst_setback, 0);
    stage_close(stage);
}

TEST(a_wide_view_does_not_follow_a_player_who_paces_along_a_border) {
    test_stage *stage = stage_open("server.view_distance=6");
    const test_guest *guest = guest_login(stage, NULL, "Ann");
    const double places[] = {1608, 1599, 1617, 1621, 1623, 1613, 1609};
    const int32_t centres[] = {100, 100, 100, 100, 101, 101, 100};
    for (size_t i = 0; i < VX_COUNT(places); i++) {
        stage_teleport(stage, "Ann", places[i], 0, 8);
        stage_run(stage, 12);
        assert_int_equal(guest->latest[VX_PACKET_VIEW].view.centre.x, centres[i]);
    }
    stage_close(stage);
}

TEST(chunks_that_nobody_needs_are_unloaded) {
    test_stage *stage = stage_open(NULL);
    test_guest *guest = guest_login(stage, NULL, "Ann");
    for (int x = 0; x < 10; x++) {
        stage_teleport(stage, "Ann", x * 40, 0, 0);
        stage_run(stage, 5);
    }
    vx_transport_disconnect(guest->transport, guest->peer, VX_CLOSE_LEFT);
    stage_until(stage, stage->server->worlds->main->world->chunks.count == 0);
    stage_close(stage);
}

static bool sees(const vx_client *client, const char *name, vx_client_actor *actor) {
    for (size_t cursor = 0; vx_client_next_actor(client, &cursor, actor);)
        if (strcmp(actor->name, name) == 0)
            return true;
    return false;
}

TEST(actors_enter_move_rest_and_leave_through_a_lossy_network) {
    test_stage *stage = stage_open(NULL);
    const vx_client *watcher = stage_player(
        stage, "Ann", (vx_network_conditions){.delay_ms = 50, .jitter_ms = 40, .loss = 0.3f});
    vx_client *walker = stage_player(stage, "Bob", (vx_network_conditions){0});
    vx_client_actor seen;
    for (int leg = 0; leg < 3; leg++) {
        vx_client_steer(walker, &(vx_controls){.move = {1, 0, 0.3f}, .jump = true});
        stage_run(stage, 70);
        vx_client_steer(walker, &(vx_controls){0});
        stage_run(stage, 120);
        assert_true(sees(watcher, "Bob", &seen));
        for (int axis = 0; axis < 3; axis++)
            assert_float_equal(seen.newest[axis],
                               vx_pos_metres(stage_actor(stage, "Bob")->motion.position, axis),
                               0.004);
    }
    uint64_t entries = vx_client_get_stats(watcher).snapshot_entries;
    stage_run(stage, 60);
    assert_int_equal(vx_client_get_stats(watcher).snapshot_entries, entries);
    stage_teleport(stage, "Bob", 70, 0, 0);
    stage_until(stage, !sees(watcher, "Bob", &seen));
    stage_close(stage);
}

enum { CROWD = 200 };
static unsigned entries_of[VX_MAX_HANDLES];
static uint64_t id_of[VX_MAX_HANDLES];

static void count_entries(test_guest *guest, const vx_packet *packet) {
    (void)guest;
    if (packet->kind == VX_PACKET_ACTOR_ENTER)
        id_of[packet->actor_enter.handle] = packet->actor_enter.id;
    if (packet->kind != VX_PACKET_SNAPSHOT)
        return;
    assert_in_range(packet->snapshot.entries.size, 0, 900);
    vx_reader reader = vx_reader_of(packet->snapshot.entries);
    for (vx_snapshot_entry entry = {0}; vx_reader_left(&reader);) {
        vx_read_snapshot_entry(&reader, &entry);
        assert_ok(vx_reader_check(&reader));
        assert_int_equal(entry.age, 0); /* this client did not ask for deltas */
        entries_of[entry.handle]++;
    }
}

static void spawn_crowd(test_stage *stage, vx_actor_ref *crowd) {
    for (int i = 0; i < CROWD; i++) {
        int distance = i < VX_NEAREST_ACTORS ? 3 : 20;
        vx_spawn_def def =
            vx_spawn_def_at(vx_pos_of_block(vx_i3(distance + i / 16, 0, i % 16 - 8)));
        assert_ok(vx_level_spawn(vx_game_level(stage->server->worlds->main), "base:player", &def,
                                 &crowd[i]));
    }
}

TEST(in_a_crowd_the_nearest_are_in_every_snapshot_and_the_rest_take_turns) {
    test_stage *stage = stage_open(NULL);
    test_guest *guest = guest_login(stage, NULL, "Ann");
    guest->on_packet = count_entries;
    vx_actor_ref crowd[CROWD];
    spawn_crowd(stage, crowd);
    stage_until(stage, guest->counts[VX_PACKET_ACTOR_ENTER] == CROWD);
    stage_run(stage, 10);
    memset(entries_of, 0, sizeof entries_of);
    for (int step = 0; step < 125; step++) {
        for (int i = 0; i < CROWD; i++) {
            crowd[i].actor->look = vx_v3(1 - (float)step / 125, 0, 0);
            vx_level_note_change(vx_game_level(stage->server->worlds->main), crowd[i].actor);
        }
        stage_run(stage, 1);
    }
    for (int handle = 0; handle < CROWD; handle++) {
        bool near = id_of[handle] < crowd[VX_NEAREST_ACTORS].id;
        assert_in_range(entries_of[handle], near ? 60 : 4, near ? 63 : 30);
    }
    stage_close(stage);
}

static unsigned outdated_animations(const test_stage *stage, const vx_client *client) {
    const vx_level *level = vx_game_level(stage->server->worlds->main);
    unsigned outdated = 0;
    VX_EACH (seen, &client->actors.by_handle) {
        const vx_animator *animator = vx_animator_of(level, vx_level_find(level, (*seen)->id));
        outdated += memcmp(&animator->runner.playback,
                           &vx_actors_newest_pose(&client->actors, *seen)->animation,
                           sizeof(vx_playback)) != 0;
    }
    return outdated;
}

static void expect_no_setback(const vx_client *client, uint8_t *starts) {
    for (size_t handle = 0; handle < CROWD; handle++) {
        const uint8_t now = client->actors.newest.items[handle].pose.animation.now.entries;
        assert_true(now >= starts[handle]);
        starts[handle] = now;
    }
}

TEST(a_crowds_animations_may_wait_but_end_up_right_through_a_lossy_network) {
    test_stage *stage = stage_open(NULL);
    const vx_client *watcher = stage_player(
        stage, "Ann", (vx_network_conditions){.delay_ms = 150, .jitter_ms = 100, .loss = 0.3f});
    vx_actor_ref crowd[CROWD];
    spawn_crowd(stage, crowd);
    stage_until(stage, watcher->actors.count == CROWD);
    uint8_t starts[CROWD] = {0};
    for (int burst = 0; burst < 4; burst++) {
        for (int step = 0; step < 50 + 20 * burst; step++) {
            for (int i = step % 8; i < CROWD; i += 8)
                assert_ok(vx_animator_play(vx_game_level(stage->server->worlds->main),
                                           crowd[i].actor, "walk", 0));
            stage_run(stage, 1);
            expect_no_setback(watcher, starts);
        }
        assert_true(outdated_animations(stage, watcher) > CROWD / 2);
        stage_until(stage, outdated_animations(stage, watcher) == 0);
    }
    stage_close(stage);
}

static unsigned count_off_by(const vx_client *client, const vx_actor_ref *crowd, int units,
                             float least_alignment) {
    unsigned off = 0;
    VX_EACH (seen, &client->actors.by_handle) {
        if (!*seen)
            continue;
        const vx_actor *actor = crowd[(*seen)->id - crowd[0].id].actor;
        const vx_pose *pose = vx_actors_newest_pose(&client->actors, *seen);
        int64_t place[3];
        vx_pose_place(actor->motion.position, place);
        bool wrong =
            vx_v3_dot(vx_v3_unit(vx_direction_vector(pose->look)), actor->look) < least_alignment;
        for (int axis = 0; axis < 3; axis++)
            wrong |= llabs(pose->position[axis] - place[axis]) > units;
        off += wrong;
    }
    return off;
}

TEST(a_crowd_is_coarse_but_close_through_a_lossy_network_and_exact_once_it_has_gone) {
    const float exact = 0.9999f, within_18_degrees = 0.95f;
    test_stage *stage = stage_open(NULL);
    vx_level *level = vx_game_level(stage->server->worlds->main);
    const vx_client *watcher = stage_player(
        stage, "Ann", (vx_network_conditions){.delay_ms = 60, .jitter_ms = 40, .loss = 0.2f});
    vx_actor_ref crowd[CROWD];
    spawn_crowd(stage, crowd);
    for (int i = 0; i < CROWD; i++) {
        vx_body_of(level, crowd[i].actor)->physique.floats = true;
        vx_body_of(level, crowd[i].actor)->weight = 0;
    }
    stage_until(stage, watcher->actors.count == CROWD);
    vx_random random = {1};
    for (int step = 0; step < 200; step++) {
        for (int i = step % 4; i < CROWD; i += 4) {
            vx_actor *actor = crowd[i].actor;
            vx_motion motion = actor->motion;
            for (int axis = 0; axis < 3; axis++)
                actor->look.v[axis] = vx_random_between(&random, -1, 1);
            actor->look = vx_v3_unit(actor->look);
            motion.position =
                vx_pos_move(motion.position, vx_v3(actor->look.x, 0.01f, actor->look.z));
            if (i % 3 == 0) /* which is also what a coarse look makes of zero */
                actor->look = vx_v3(0, 0, 1);
            vx_level_warp(level, actor, &motion);
        }
        stage_run(stage, 1);
    }
    stage_until(stage, count_off_by(watcher, crowd, VX_COARSE_UNITS / 2, within_18_degrees) == 0);
    stage_until(stage, count_off_by(watcher, crowd, 0, exact) <= CROWD - VX_NEAREST_ACTORS);
    assert_true(count_off_by(watcher, crowd, 0, exact) > CROWD / 2);
    stage_run(stage, 200); /* until no baseline is left */
    for (int i = VX_CROWD_SIZE; i < CROWD; i++)
        vx_level_destroy_actor(level, crowd[i].actor);
    stage_until(stage, watcher->actors.count == VX_CROWD_SIZE);
    stage_until(stage, count_off_by(watcher, crowd, 0, exact) == 0);
    stage_close(stage);
}

TEST(others_see_a_player_leave_and_enter_however_quickly_they_return) {
    test_stage *stage = stage_open(NULL);
    const test_guest *watcher = guest_login(stage, NULL, "Ann");
    const test_guest *first = guest_login(stage, NULL, "a");
    for (int visit = 1; visit <= 8; visit++) {
        const char name[] = {(char)('a' + visit % 2), 0};
        stage_run(stage, 12 + visit);
        guest_login(stage, &first->keys, name);
        stage_run(stage, 12);
        assert_string_equal(watcher->latest[VX_PACKET_ACTOR_ENTER].actor_enter.name, name);
        assert_int_equal(watcher->counts[VX_PACKET_ACTOR_LEAVE], visit);
    }
    stage_close(stage);
}

TEST(a_field_that_keeps_changing_stays_within_the_budget_and_ends_up_right) {
    test_stage *stage = stage_open(NULL);
    const test_guest *guest = guest_login(stage, NULL, "Ann");
    vx_viewer *ann = stage_viewer(stage, "Ann");
    ann->features |= VX_FEATURE_PREDICTION;
    stage_fill(stage, vx_i3(-2, -3, 2), vx_i3(-2, -3, 2), "lodestone");
    stage_run(stage, 30);
    size_t before = guest->bytes[VX_PACKET_FIELD];
    for (int step = 0; step < 2000 / VX_STEP_MS; step++) {
        stage_fill(stage, vx_i3(1, -3, 0), vx_i3(1, -3, 0), step % 2 ? "stone" : "lodestone");
        stage_run(stage, 1);
    }
    assert_in_range(guest->bytes[VX_PACKET_FIELD] - before, 1,
                    *stage->server->worlds->main->settings->terrain_bytes_per_s * 3);
    vx_ivec3 home = ann->view.centre;
    stage_until(stage, vx_view_field(&ann->view, home)->revision ==
                           vx_field_cell_of(stage->server->worlds->main->world, home)->revision);
    stage_close(stage);
}

TEST(ten_clients_at_a_kilobyte_a_second_have_short_queues_and_delay_nobody) {
    enum { SLOW = 10, LEGS = 30 };
    test_stage *stage = stage_open("world.terrain=base:planetoids");
    const vx_client *quick = stage_player(stage, "quick", (vx_network_conditions){0});
    char names[SLOW][2] = {0};
    for (int i = 0; i < SLOW; i++) {
        names[i][0] = (char)('a' + i);
        stage_player(stage, names[i], (vx_network_conditions){0});
        vx_memory_client_set_conditions(stage->client_transports.items[i + 1],
                                        (vx_network_conditions){.bytes_per_second = 1000});
    }
    const vx_pos start = stage_actor(stage, "quick")->motion.position;
    const vx_client_stats before = vx_client_get_stats(quick);
    size_t longest = 0;
    for (int leg = 0; leg < LEGS; leg++) {
        for (int i = 0; i < SLOW; i++) {
            stage_teleport(stage, names[i], vx_pos_metres(start, 0) + 52 * leg,
                           vx_pos_metres(start, 1), vx_pos_metres(start, 2) + i);
            longest = VX_MAX(longest, vx_viewer_queued(stage_viewer(stage, names[i])));
        }
        stage_run(stage, 40);
    }
    assert_in_range(longest, VX_SEND_WINDOW / 2, 2 * VX_SEND_WINDOW);
    assert_int_equal(stage->server->worlds->main->common->avatars.present, SLOW + 1);
    const vx_client_stats after = vx_client_get_stats(quick);
    assert_in_range(after.snapshots - before.snapshots, LEGS * 20 - 1, LEGS * 20 + 1);
    stage_close(stage);
}

typedef struct wavering_gauge {
    vx_gauge gauge;
    uint32_t ordered;
    _Atomic bool stop;
} wavering_gauge;

static void *waver(void *user) {
    wavering_gauge *wavering = user;
    for (uint32_t turn = 0; !wavering->stop; turn++)
        wavering->gauge.drained = wavering->ordered - turn % 8192;
    return NULL;
}

TEST(terrain_is_charged_by_its_bytes_while_another_thread_drains_the_queue) {
    test_stage *stage = stage_open("world.terrain=base:planetoids");
    guest_login(stage, NULL, "Ann");
    stage_run(stage, 30);
    vx_viewer *ann = stage_viewer(stage, "Ann");
    vx_writer *outbox = vx_viewer_outbox(ann);
    const size_t waiting = outbox->size;
    const int64_t budget = *stage->server->worlds->main->settings->terrain_bytes_per_s *
                           VX_STEP_MS * VX_STEPS_PER_SNAPSHOT / 1000;
    const vx_gauge *real = ann->connection->gauge;
    wavering_gauge wavering = {
        {.drained = ann->connection->ordered}, ann->connection->ordered, false};
    ann->connection->gauge = &wavering.gauge;
    pthread_t thread;
    assert_int_equal(vx_thread_start(&thread, "waver", waver, &wavering), VX_OK);
    int miscounted = 0;
    for (int round = 0; round < 2000; round++) {
        vx_view_mark_unsent(&ann->view, ann->view.centre);
        ann->view.byte_credit = 0;
        vx_terrain_send_chunks(stage->server->replication, ann);
        const int64_t written = (int64_t)(outbox->size - waiting);
        miscounted += written == 0 || ann->view.byte_credit != budget - written;
        outbox->size = waiting;
    }
    wavering.stop = true;
    pthread_join(thread, NULL);
    ann->connection->gauge = real;
    assert_int_equal(miscounted, 0);
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_client_ends_with_the_servers_blocks_whatever_happened_meanwhile),
        cmocka_unit_test(chunks_come_nearest_first_within_the_byte_budget),
        cmocka_unit_test(a_wide_view_does_not_follow_a_player_who_paces_along_a_border),
        cmocka_unit_test(chunks_that_nobody_needs_are_unloaded),
        cmocka_unit_test(actors_enter_move_rest_and_leave_through_a_lossy_network),
        cmocka_unit_test(in_a_crowd_the_nearest_are_in_every_snapshot_and_the_rest_take_turns),
        cmocka_unit_test(a_crowds_animations_may_wait_but_end_up_right_through_a_lossy_network),
        cmocka_unit_test(
            a_crowd_is_coarse_but_close_through_a_lossy_network_and_exact_once_it_has_gone),
        cmocka_unit_test(others_see_a_player_leave_and_enter_however_quickly_they_return),
        cmocka_unit_test(a_field_that_keeps_changing_stays_within_the_budget_and_ends_up_right),
        cmocka_unit_test(ten_clients_at_a_kilobyte_a_second_have_short_queues_and_delay_nobody),
        cmocka_unit_test(terrain_is_charged_by_its_bytes_while_another_thread_drains_the_queue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
