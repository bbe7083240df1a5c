#include "stage.h"

#include "proto/memory_transport.h"
#include "server/game/game.h"
#include "server/parts.h"
#include "world/components/body.h"
#include "world/components/health.h"

/* A weightless floating box with 20 health. */
static vx_actor_ref spawn_dummy(test_stage *stage, double x, double y, double z) {
    vx_spawn_def def = vx_spawn_def_at((vx_pos){0});
    assert_true(vx_pos_of_metres((double[]){x, y, z}, &def.motion.position));
    vx_actor_ref dummy = {0};
    vx_level *level = vx_game_level(stage->server->worlds->main);
    assert_ok(vx_level_spawn(level, "base:player", &def, &dummy));
    vx_body_of(level, dummy.actor)->physique.floats = true;
    vx_body_of(level, dummy.actor)->weight = 0;
    stage_run(stage, 1);
    return dummy;
}

static float health_of(const test_stage *stage, const vx_actor *actor) {
    return vx_health_of(vx_game_level(stage->server->worlds->main), actor)->health;
}

static const vx_verdict_packet *hit_at_tick(test_stage *stage, test_guest *guest, uint64_t actor,
                                            uint64_t tick) {
    vx_write_hit(guest_outbox(guest, VX_CHANNEL_MAIN),
                 &(vx_hit_packet){++guest->requests, actor, tick});
    stage_run(stage, 14);
    assert_int_equal(guest->latest[VX_PACKET_VERDICT].verdict.request, guest->requests);
    return &guest->latest[VX_PACKET_VERDICT].verdict;
}

static bool hits(test_stage *stage, test_guest *guest, uint64_t actor) {
    return hit_at_tick(stage, guest, actor, INT64_MAX)->accepted;
}

TEST(a_hit_needs_reach_on_every_side_and_no_wall_between) {
    test_stage *stage = stage_open("players.touch_reach=4");
    test_guest *guest = guest_login(stage, NULL, "Ann");
    vx_level *level = vx_game_level(stage->server->worlds->main);
    vx_actor *ann = stage_actor(stage, "Ann");
    vx_body_of(level, ann)->physique.floats = true;
    stage_teleport(stage, "Ann", 0.5, 10, 0.5);
    vx_physique physique = vx_player_physique();
    double eye = vx_pos_metres(vx_motion_eye(&physique, &ann->motion), 1);
    for (vx_side side = 0; side < VX_SIDE_COUNT; side++)
        for (int outside = 0; outside < 2; outside++) {
            vx_ivec3 normal = vx_side_normal(side);
            double away =
                (outside ? 4.05 : 3.95) + (normal.y ? physique.height : physique.width) / 2;
            vx_actor_ref dummy =
                spawn_dummy(stage, 0.5 + normal.x * away,
                            eye + normal.y * away - physique.height / 2, 0.5 + normal.z * away);
            assert_int_equal(hits(stage, guest, dummy.id), !outside);
            assert_true(health_of(stage, dummy.actor) == (outside ? 20 : 16));
        }
    vx_actor_ref hidden = spawn_dummy(stage, 3.5, 10, 0.5);
    stage_fill(stage, vx_i3(2, 7, -3), vx_i3(2, 14, 3), "glass");
    assert_false(hits(stage, guest, hidden.id));
    assert_false(hits(stage, guest, ann->id));
    assert_contains(hit_at_tick(stage, guest, 999999, 0)->reason, "not within reach and sight");
    stage_close(stage);
}

TEST(a_hit_is_judged_where_the_player_saw_the_actor_up_to_250_ms_back) {
    test_stage *stage = stage_open(NULL);
    test_guest *guest = guest_login(stage, NULL, "Ann");
    for (int steps_ago = 1; steps_ago < 20; steps_ago++) {
        vx_actor_ref dummy = spawn_dummy(stage, 3.5, 0, 0.5);
        uint64_t seen_at = vx_game_tick(stage->server->worlds->main);
        dummy.actor->motion.position = vx_pos_of_block(vx_i3(20, 0, 0));
        vx_level_note_move(vx_game_level(stage->server->worlds->main), dummy.actor);
        stage_run(stage, steps_ago);
        assert_int_equal(hit_at_tick(stage, guest, dummy.id, seen_at)->accepted,
                         steps_ago * VX_STEP_MS <= 250);
    }
    stage_close(stage);
}

TEST(a_delayed_client_hits_what_it_sees_and_edits_only_within_reach) {
    test_stage *stage = stage_open("players.touch_reach=3", "players.reach=4");
    vx_client *client = stage_player(stage, "Ann", (vx_network_conditions){.delay_ms = 100});
    stage_run(stage, 40);
    uint32_t near_edit, far_edit, near_hit, far_hit;
    assert_int_equal(vx_client_place(client, (int32_t[]){4, 1, 0}, "stone", 0, &near_edit), 0);
    assert_int_equal(vx_client_place(client, (int32_t[]){-5, 1, 0}, "stone", 0, &far_edit), 0);
    assert_int_equal(vx_client_hit(client, spawn_dummy(stage, 0.5, 0, 3.7).id, &near_hit), 0);
    assert_int_equal(vx_client_hit(client, spawn_dummy(stage, 0.5, 0, -2.9).id, &far_hit), 0);
    stage_until(stage, vx_client_all_saved(client));
    assert_int_equal(vx_client_request_fate(client, near_edit), VX_REQUEST_SAVED);
    assert_int_equal(vx_client_request_fate(client, far_edit), VX_REQUEST_REFUSED);
    assert_int_equal(vx_client_request_fate(client, near_hit), VX_REQUEST_SAVED);
    assert_int_equal(vx_client_request_fate(client, far_hit), VX_REQUEST_REFUSED);
    stage_close(stage);
}

static bool is_accepted(test_stage *stage, const vx_client *client, int failure,
                        const uint32_t *request) {
    assert_int_equal(failure, 0);
    stage_until(stage, vx_client_request_fate(client, *request) != VX_REQUEST_PENDING);
    return vx_client_request_fate(client, *request) != VX_REQUEST_REFUSED;
}

/* Places, removes and hits something whose near side is `metres` from the eye. */
static void reach_out(test_stage *stage, vx_client *client, vx_side side, double metres,
                      bool allowed) {
    const vx_physique physique = vx_player_physique();
    const vx_ivec3 normal = vx_side_normal(side);
    const vx_ivec3 at = vx_i3_add(vx_i3(0, 11, 0), vx_i3_scale(normal, 4));
    const double back = 3.5 - metres, out = 3.5 + (normal.y ? physique.height : physique.width) / 2;
    stage_teleport(stage, "Ann", 0.5 + normal.x * back,
                   11.5 + normal.y * back - 0.9 * physique.height, 0.5 + normal.z * back);
    uint32_t request;
    assert_int_equal(
        is_accepted(stage, client, vx_client_place(client, at.v, "stone", 0, &request), &request),
        allowed);
    stage_fill(stage, at, at, "stone");
    assert_int_equal(is_accepted(stage, client, vx_client_remove(client, at.v, &request), &request),
                     allowed);
    stage_fill(stage, at, at, "air");
    vx_actor_ref dummy =
        spawn_dummy(stage, 0.5 + normal.x * out, 11.5 + normal.y * out - physique.height / 2,
                    0.5 + normal.z * out);
    stage_run(stage, 14);
    assert_int_equal(
        is_accepted(stage, client, vx_client_hit(client, dummy.id, &request), &request), allowed);
    vx_level_destroy_actor(vx_game_level(stage->server->worlds->main), dummy.actor);
}

TEST(every_request_ends_at_reach_and_at_a_wall_on_six_sides_with_and_without_delay) {
    for (uint32_t delay_ms = 0; delay_ms <= 200; delay_ms += 200) {
        test_stage *stage =
            stage_open("players.touch_reach=3.5", "players.reach=3.5", "server.view_distance=2");
        vx_client *client =
            stage_player(stage, "Ann", (vx_network_conditions){.delay_ms = delay_ms});
        vx_body_of(vx_game_level(stage->server->worlds->main), stage_actor(stage, "Ann"))
            ->physique.floats = true;
        for (vx_side side = 0; side < VX_SIDE_COUNT; side++) {
            reach_out(stage, client, side, 3.45, true);
            reach_out(stage, client, side, 3.55, false);
            const vx_ivec3 normal = vx_side_normal(side);
            const vx_ivec3 middle = vx_i3_add(vx_i3(0, 11, 0), vx_i3_scale(normal, 3));
            const vx_ivec3 half = vx_i3(!normal.x, !normal.y, !normal.z);
            stage_fill(stage, vx_i3_sub(middle, half), vx_i3_add(middle, half), "glass");
            reach_out(stage, client, side, 3.45, false);
            stage_fill(stage, vx_i3_sub(middle, half), vx_i3_add(middle, half), "air");
        }
        stage_close(stage);
    }
}

static bool shows(const vx_client *client, uint64_t actor, const char *name, const char *json) {
    const char *found = vx_client_property(client, actor, name);
    return found && strcmp(found, json) == 0;
}

TEST(watchers_follow_an_actors_health_until_it_is_removed_at_zero) {
    test_stage *stage = stage_open("players.hit_damage=7.5");
    test_guest *guest = guest_login(stage, NULL, "Ann");
    const vx_client *watcher = stage_player(stage, "Bob", (vx_network_conditions){0});
    vx_actor_ref dummy = spawn_dummy(stage, 3.5, 0, 0.5);
    stage_until(stage, shows(watcher, dummy.id, "base:health.health", "20.0"));
    stage_run(stage, 20);
    unsigned before = guest->counts[VX_PACKET_PROPERTY];
    assert_true(hits(stage, guest, dummy.id));
    stage_until(stage, shows(watcher, dummy.id, "base:health.health", "12.5"));
    assert_int_equal(guest->counts[VX_PACKET_PROPERTY], before + 1);
    assert_null(vx_client_property(watcher, dummy.id, "base:health.last_attacker"));
    assert_true(hits(stage, guest, dummy.id) && hits(stage, guest, dummy.id));
    assert_null(vx_actor_deref(dummy));
    stage_until(stage, !vx_client_property(watcher, dummy.id, "base:health.health"));

    dummy = spawn_dummy(stage, 3.5, 0, 0.5);
    stage_until(stage, shows(watcher, dummy.id, "base:health.health", "20.0"));
    vx_component_detach(vx_game_level(stage->server->worlds->main), dummy.actor, VX_HEALTH);
    stage_until(stage, !vx_client_property(watcher, dummy.id, "base:health.health"));
    assert_non_null(vx_client_property(watcher, dummy.id, "base:body.height"));
    stage_close(stage);
}

TEST(a_dead_player_respawns_whole_at_the_spawn) {
    test_stage *stage = stage_open("server.view_distance=2");
    const vx_client *client = stage_player(stage, "Ann", (vx_network_conditions){0});
    vx_actor *ann = stage_actor(stage, "Ann");
    vx_pos spawn = ann->motion.position;
    stage_teleport(stage, "Ann", 5000, 0, 5000);
    stage_until(stage, !vx_world_chunk(stage->server->worlds->main->world, spawn.chunk));
    vx_health_hurt(vx_game_level(stage->server->worlds->main), ann, 5, NULL);
    stage_until(stage, shows(client, ann->id, "base:health.health", "15.0"));
    vx_health_hurt(vx_game_level(stage->server->worlds->main), ann, 100, NULL);
    stage_until(stage,
                vx_pos_equal(vx_client_motion(client)->position, spawn) && ann->motion.grounded);
    assert_true(shows(client, ann->id, "base:health.health", "20.0"));
    assert_int_equal(vx_client_get_stats(client).corrections, 0);
    stage_close(stage);
}

TEST(hits_obey_the_settings_the_rate_and_a_pause) {
    test_stage *stage = stage_open("players.pvp=false");
    test_guest *guest = guest_login(stage, NULL, "Ann");
    guest_login(stage, NULL, "Bob");
    uint64_t bob = stage_actor(stage, "Bob")->id;
    assert_contains(hit_at_tick(stage, guest, bob, 0)->reason, "cannot hit each other");
    assert_ok(vx_config_set(stage->config, "players.pvp", "true"));
    assert_ok(vx_engine_pause(stage->server->worlds->main->engine, true));
    assert_contains(hit_at_tick(stage, guest, bob, 0)->reason, "not running");
    assert_ok(vx_engine_pause(stage->server->worlds->main->engine, false));
    for (int i = 0; i < 9; i++)
        vx_write_hit(guest_outbox(guest, VX_CHANNEL_MAIN),
                     &(vx_hit_packet){++guest->requests, bob, 0});
    assert_contains(hit_at_tick(stage, guest, bob, 0)->reason, "too fast");
    assert_true(health_of(stage, stage_actor(stage, "Bob")) == 8);
    stage_close(stage);
}

TEST(a_hit_does_not_follow_a_player_through_a_teleport_or_a_death) {
    test_stage *stage = stage_open(NULL);
    test_guest *ann = guest_login(stage, NULL, "Ann");
    guest_login(stage, NULL, "Bob");
    vx_actor *bob = stage_actor(stage, "Bob");
    stage_teleport(stage, "Ann", 100.5, 0, 0.5);
    for (int dies = 0; dies < 2; dies++) {
        stage_teleport(stage, "Bob", 102.5, 0, 0.5);
        stage_run(stage, 60);
        assert_true(hits(stage, ann, bob->id));
        const uint64_t seen_at = vx_game_tick(stage->server->worlds->main);
        if (dies)
            vx_health_hurt(vx_game_level(stage->server->worlds->main), bob, 100, NULL);
        else
            stage_teleport(stage, "Bob", 200.5, 0, 0.5);
        stage_run(stage, 3);
        assert_contains(hit_at_tick(stage, ann, bob->id, seen_at)->reason, "not within reach");
    }
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hit_needs_reach_on_every_side_and_no_wall_between),
        cmocka_unit_test(a_hit_is_judged_where_the_player_saw_the_actor_up_to_250_ms_back),
        cmocka_unit_test(a_delayed_client_hits_what_it_sees_and_edits_only_within_reach),
        cmocka_unit_test(
            every_request_ends_at_reach_and_at_a_wall_on_six_sides_with_and_without_delay),
        cmocka_unit_test(watchers_follow_an_actors_health_until_it_is_removed_at_zero),
        cmocka_unit_test(a_dead_player_respawns_whole_at_the_spawn),
        cmocka_unit_test(hits_obey_the_settings_the_rate_and_a_pause),
        cmocka_unit_test(a_hit_does_not_follow_a_player_through_a_teleport_or_a_death),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
