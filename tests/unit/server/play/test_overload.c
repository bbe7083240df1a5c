#include "server/game/game.h"
#include "server/parts.h"
#include "server/replication/view.h"
#include "server/snapshots/replicas.h"
#include "stage.h"

enum { STEPS_PER_SECOND = 1000 / VX_STEP_MS };

/* The host comes back when two steps are due, as one that cannot keep up does. */
static void run_late(test_stage *stage, int steps) {
    for (int i = 0; i < steps; i += 2) {
        stage->now_ms += VX_STEP_MS;
        stage_run(stage, 1);
    }
}

static void overload_to(test_stage *stage, vx_degradation level) {
    for (int i = 0;
         i < 5 * STEPS_PER_SECOND && stage->server->worlds->main->stats->overload.level < level;
         i++)
        run_late(stage, 2);
    assert_int_equal(stage->server->worlds->main->stats->overload.level, level);
}

static vx_actor *spawn_at(test_stage *stage, const char *class_id, int x) {
    const vx_spawn_def def = vx_spawn_def_at(vx_pos_of_block(vx_i3(x, 0, 0)));
    vx_actor_ref spawned;
    assert_ok(vx_level_spawn(vx_game_level(stage->server->worlds->main), class_id, &def, &spawned));
    return spawned.actor;
}

TEST(it_degrades_in_order_keeps_its_players_and_recovers) {
    test_stage *stage = stage_open(NULL);
    const test_guest *guest = guest_login(stage, NULL, "Ann");
    run_late(stage, 5 * STEPS_PER_SECOND);
    stage_expect_log(stage, "cannot keep up; degradation 1: distant actors");
    stage_expect_log(stage, "cannot keep up; degradation 2: distant terrain");
    stage_expect_log(stage, "cannot keep up; degradation 3: distant creatures");
    stage_expect_log(stage, "recovered to degradation 2");
    stage_expect_log(stage, "recovered to degradation 1");
    stage_expect_log(stage, "recovered to degradation 0");
    const uint64_t degraded = stage->server->worlds->main->stats->overload.steps_degraded;
    assert_in_range(degraded, 15 * STEPS_PER_SECOND, 18 * STEPS_PER_SECOND);
    stage_run(stage, STEPS_PER_SECOND);
    assert_int_equal(stage->server->worlds->main->stats->overload.steps_degraded, degraded);
    assert_false(guest->closed);
    stage_close(stage);
}

TEST(one_stall_degrades_nothing_and_the_setting_turns_it_off) {
    test_stage *stage = stage_open(NULL);
    guest_login(stage, NULL, "Ann");
    stage->now_ms += 2000;
    stage_run(stage, 3 * STEPS_PER_SECOND);
    assert_int_equal(stage->server->worlds->main->stats->overload.steps_degraded, 0);
    overload_to(stage, VX_DEGRADED_TERRAIN);
    assert_ok(vx_config_set(stage->config, "server.degrade", "false"));
    run_late(stage, 2 * STEPS_PER_SECOND);
    assert_int_equal(stage->server->worlds->main->stats->overload.level, VX_DEGRADED_NOTHING);
    stage_close(stage);
}

static int steps_to_recover(test_stage *stage) {
    const uint64_t first = vx_game_tick(stage->server->worlds->main);
    stage_until(stage, stage->server->worlds->main->stats->overload.level == VX_DEGRADED_NOTHING);
    return (int)(vx_game_tick(stage->server->worlds->main) - first);
}

TEST(a_relapse_doubles_the_calm_that_recovery_needs) {
    test_stage *stage = stage_open(NULL);
    guest_login(stage, NULL, "Ann");
    for (int seconds = 4; seconds <= 16; seconds *= 2) {
        overload_to(stage, VX_DEGRADED_UPDATES);
        assert_int_equal(steps_to_recover(stage), seconds * STEPS_PER_SECOND);
    }
    stage_close(stage);
}

static unsigned entries;

static void count_entries(test_guest *guest, const vx_packet *packet) {
    (void)guest;
    if (packet->kind != VX_PACKET_SNAPSHOT)
        return;
    vx_reader reader = vx_reader_of(packet->snapshot.entries);
    for (vx_snapshot_entry entry = {0}; vx_reader_left(&reader); entries++)
        vx_read_snapshot_entry(&reader, &entry);
}

enum { CROWD = VX_NEAREST_ACTORS + 8, SNAPSHOTS = 16 };

static unsigned entries_while_turning(test_stage *stage, vx_actor *const *crowd) {
    for (int step = -4; step < SNAPSHOTS * VX_STEPS_PER_SNAPSHOT; step++) {
        if (step == 0)
            entries = 0;
        for (int i = 0; i < CROWD; i++) {
            crowd[i]->look = vx_v3((float)step / 40, 0, 0);
            vx_level_note_change(vx_game_level(stage->server->worlds->main), crowd[i]);
        }
        stage_run(stage, 1);
    }
    return entries;
}

TEST(the_nearest_actors_keep_their_rate_and_the_others_get_a_quarter) {
    test_stage *stage = stage_open("network.snapshot_bytes=1000");
    test_guest *guest = guest_login(stage, NULL, "Ann");
    guest->on_packet = count_entries;
    vx_actor *crowd[CROWD];
    for (int i = 0; i < CROWD; i++)
        crowd[i] = spawn_at(stage, "base:player", 3 + i);
    stage_until(stage, guest->counts[VX_PACKET_ACTOR_ENTER] == CROWD);
    assert_int_equal(entries_while_turning(stage, crowd), SNAPSHOTS * (VX_NEAREST_ACTORS + 8 / 2));
    overload_to(stage, VX_DEGRADED_UPDATES);
    assert_int_equal(entries_while_turning(stage, crowd), SNAPSHOTS * (VX_NEAREST_ACTORS + 8 / 8));
    stage_close(stage);
}

TEST(distant_terrain_comes_later_but_all_of_it_comes) {
    int steps[2];
    for (int overloaded = 0; overloaded < 2; overloaded++) {
        test_stage *stage =
            stage_open("server.view_distance=6", "network.terrain_bytes_per_second=5000");
        guest_login(stage, NULL, "Ann");
        if (overloaded)
            overload_to(stage, VX_DEGRADED_TERRAIN);
        stage_teleport(stage, "Ann", 1000, 0, 0);
        stage_run(stage, 2);
        const vx_view *view = &stage_viewer(stage, "Ann")->view;
        const uint64_t first = vx_game_tick(stage->server->worlds->main);
        stage_until(stage, view->first_unsent == stage->server->worlds->main->sphere.within[6]);
        steps[overloaded] = (int)(vx_game_tick(stage->server->worlds->main) - first);
        stage_close(stage);
    }
    assert_true(steps[1] > steps[0] * 3 / 2);
}

TEST(only_distant_creatures_rest_and_they_wake_again) {
    test_stage *stage = stage_open(NULL);
    guest_login(stage, NULL, "Ann");
    stage_teleport(stage, "Ann", 0, 0, 0);
    overload_to(stage, VX_DEGRADED_AI);
    const vx_actor *near = spawn_at(stage, "base:walker", -15);
    const vx_actor *far = spawn_at(stage, "base:walker", 40);
    run_late(stage, STEPS_PER_SECOND);
    const vx_pos far_before = far->motion.position;
    run_late(stage, 10 * STEPS_PER_SECOND);
    assert_true(vx_v3_length(vx_pos_delta(far_before, far->motion.position)) == 0);
    assert_true(fabs(vx_pos_metres(near->motion.position, 0) + 15) > 1);
    stage_until(stage, vx_v3_length(vx_pos_delta(far_before, far->motion.position)) > 1);
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_degrades_in_order_keeps_its_players_and_recovers),
        cmocka_unit_test(one_stall_degrades_nothing_and_the_setting_turns_it_off),
        cmocka_unit_test(a_relapse_doubles_the_calm_that_recovery_needs),
        cmocka_unit_test(the_nearest_actors_keep_their_rate_and_the_others_get_a_quarter),
        cmocka_unit_test(distant_terrain_comes_later_but_all_of_it_comes),
        cmocka_unit_test(only_distant_creatures_rest_and_they_wake_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
