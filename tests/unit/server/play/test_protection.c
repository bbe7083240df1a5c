/* The spawn, the fields that reach into areas, and protection whose records are damaged. */
#include <stdio.h>

#include "caller.h"
#include "server/game/game.h"
#include "server/parts.h"
#include "world/components/health.h"
#include "world/storage/problems.h"

static void stand_at(test_stage *stage, const char *name, double x, double z) {
    stage_teleport(stage, name, x, 0, z);
    stage_run(stage, 60);
}

static const char *try_placing(test_stage *stage, test_guest *guest, vx_ivec3 at, const char *id) {
    const vx_verdict_packet *verdict = guest_place(stage, guest, at, stage_block_named(stage, id));
    if (verdict->accepted)
        assert_true(guest_remove(stage, guest, at)->accepted);
    return verdict->accepted ? "placed" : verdict->reason;
}

#define expect_placing(guest, x, y, z, id, words)                            \
    do {                                                                     \
        const char *outcome = try_placing(stage, guest, vx_i3(x, y, z), id); \
        assert_contains(outcome, words);                                     \
    } while (0)

static const char *try_hitting(test_stage *stage, test_guest *guest, const char *name) {
    vx_write_hit(guest_outbox(guest, VX_CHANNEL_MAIN),
                 &(vx_hit_packet){++guest->requests, stage_actor(stage, name)->id, INT64_MAX});
    stage_run(stage, 14);
    const vx_verdict_packet *verdict = &guest->latest[VX_PACKET_VERDICT].verdict;
    return verdict->accepted ? "landed" : verdict->reason;
}

static void set_spawn(test_stage *stage, double x, double y, double z, const char *options) {
    char script[200];
    snprintf(script, sizeof script, "vx.on('start', () => vx.world.setSpawn([%f, %f, %f], %s));", x,
             y, z, options);
    stage_run_script(stage, script);
    stage_run(stage, 2);
}

static double coordinate(const test_stage *stage, const char *name, int axis) {
    return vx_pos_metres(stage_actor(stage, name)->motion.position, axis);
}

static void die(test_stage *stage, const char *name) {
    vx_health_hurt(vx_game_level(stage->server->worlds->main), stage_actor(stage, name), 1000,
                   NULL);
    stage_run(stage, 3);
    stage_until(stage, !stage_avatar(stage, name)->respawning);
}

TEST(players_start_under_the_spawn_however_high_or_deep_it_is) {
    test_stage *stage = stage_open("protection.spawn_radius=16");
    static const double heights[] = {40, 400, -100};
    for (size_t i = 0; i < VX_COUNT(heights); i++) {
        const char name[] = {(char)('a' + i), 0};
        set_spawn(stage, 300.5, heights[i], 40.5, "{}");
        test_guest *guest = guest_login(stage, NULL, name);
        for (int life = 0; life < 2; life++) {
            assert_true(coordinate(stage, name, 0) == 300.5 && coordinate(stage, name, 2) == 40.5);
            assert_true(fabs(coordinate(stage, name, 1)) < 0.01);
            die(stage, name);
        }
        stage_restart(stage);
        guest = guest_login(stage, &guest->keys, name);
        expect_placing(guest, 302, 0, 40, "planks", "of the spawn");
    }
    set_spawn(stage, 0.5, 5000, 0.5, "{}");
    guest_login(stage, NULL, "adrift");
    assert_true(coordinate(stage, "adrift", 1) == 5000);
    stage_close(stage);
}

TEST(a_spawn_beyond_the_pull_of_a_planetoid_leads_down_to_it) {
    test_stage *stage = stage_open("world.terrain=base:planetoids");
    guest_login(stage, NULL, "first");
    const vx_pos ground = stage_actor(stage, "first")->motion.position;
    set_spawn(stage, vx_pos_metres(ground, 0), vx_pos_metres(ground, 1) + 40,
              vx_pos_metres(ground, 2), "{}");
    guest_login(stage, NULL, "second");
    assert_true(vx_v3_length(vx_pos_delta(ground, stage_actor(stage, "second")->motion.position)) <
                2);
    stage_close(stage);
}

TEST(players_start_beside_a_pit_at_the_spawn) {
    test_stage *stage = stage_open(NULL);
    OPERATOR("fill -5 -3 -5 5 -1 5 air", "", "");
    guest_login(stage, NULL, "ada");
    assert_true(fabs(coordinate(stage, "ada", 1)) < 0.01 && coordinate(stage, "ada", 0) == 8.5);
    stage_close(stage);
}

TEST(players_start_beside_a_pit_under_a_mods_spawn_but_inside_its_walls) {
    static const struct {
        const char *fill, *hollow;
        double height, x, y;
    } cases[] = {
        {"fill 295 -3 -5 305 -1 5 air", NULL, 0, 307.5, 0},
        {"fill 300 -50 0 300 -1 0 air", NULL, 40, 302.5, 0},
        {"fill 295 -3 -5 305 -1 5 air", NULL, -3, 300.5, -3},
        {"fill 295 -1 -5 305 -1 5 air", NULL, 9, 300.5, -1},
        {"fill 294 0 -6 306 4 6 brick", "fill 296 0 -4 304 4 4 air", 9, 300.5, 0},
    };
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        test_stage *stage = stage_open("protection.spawn_radius=16");
        OPERATOR(cases[i].fill, "", "");
        if (cases[i].hollow)
            OPERATOR(cases[i].hollow, "", "");
        set_spawn(stage, 300.5, cases[i].height, 0.5, "{}");
        guest_login(stage, NULL, "ada");
        for (int life = 0; life < 2; life++) {
            assert_float_equal(coordinate(stage, "ada", 0), cases[i].x, 0.01);
            assert_float_equal(coordinate(stage, "ada", 1), cases[i].y, 0.01);
            die(stage, "ada");
        }
        stage_close(stage);
    }
}

TEST(nobody_starts_at_a_further_spot_that_a_claim_is_near) {
    test_stage *stage = stage_open("world.spawn_spots=3");
    guest_login(stage, NULL, "ada");
    guest_login(stage, NULL, "bo");
    const vx_pos spot = stage_actor(stage, "bo")->motion.position;
    const vx_ivec3 at = vx_pos_block(spot);
    char line[100];
    snprintf(line, sizeof line, "area create wall %d -9 %d %d 9 %d ada", at.x + 2, at.z - 2,
             at.x + 2, at.z + 2);
    OPERATOR(line, "", "");
    die(stage, "bo");
    assert_true(vx_v3_length(vx_pos_delta(spot, stage_actor(stage, "bo")->motion.position)) > 16);
    stage_close(stage);
}

TEST(no_claim_holds_near_the_spawn_even_if_that_is_unprotected_or_moves) {
    test_stage *stage = stage_open("protection.spawn_radius=0");
    test_guest *ada = guest_login(stage, NULL, "ada");
    OPERATOR("role grant player claim", "", "");
    AS(ada, "area create pit 16 -9 0 20 0 5", "refused", "too near the spawn");
    AS(ada, "area create home 190 -9 -9 210 9 9", "", "");
    set_spawn(stage, 200.5, 0, 0.5, "{}");
    ada = guest_login(stage, &ada->keys, "ada");
    test_guest *bo = guest_login(stage, NULL, "bo");
    expect_placing(bo, 202, 3, 0, "planks", "placed");
    assert_ok(vx_config_set(stage->config, "protection.spawn_radius", "16"));
    stand_at(stage, "ada", 204.5, 0.5);
    expect_placing(ada, 202, 3, 0, "planks", "of the spawn");
    OPERATOR("area give home ada", "", "");
    expect_placing(ada, 202, 3, 0, "planks", "placed");
    expect_placing(bo, 202, 3, 0, "planks", "home of ada");
    stage_close(stage);
}

TEST(the_spawn_is_safe_from_hits_unless_its_mod_says_otherwise) {
    test_stage *stage = stage_open("protection.spawn_radius=16");
    test_guest *ada = guest_login(stage, NULL, "ada"), *bo = guest_login(stage, NULL, "bo");
    stand_at(stage, "ada", 16.5, 0.5);
    stand_at(stage, "bo", 18.5, 0.5);
    assert_non_null(strstr(try_hitting(stage, bo, "ada"), "near the spawn"));
    assert_non_null(strstr(try_hitting(stage, ada, "bo"), "near the spawn"));
    expect_placing(bo, 22, 3, 0, "lodestone", "reaches the protected blocks of the spawn");
    stand_at(stage, "ada", 17.5, 0.5);
    assert_string_equal(try_hitting(stage, bo, "ada"), "landed");
    set_spawn(stage, 17.5, 0, 0.5, "{protect: false}");
    guest_login(stage, &ada->keys, "ada");
    bo = guest_login(stage, &bo->keys, "bo");
    assert_string_equal(try_hitting(stage, bo, "ada"), "landed");
    expect_placing(bo, 18, 3, 0, "planks", "placed");
    stage_close(stage);
}

TEST(a_stranger_neither_adds_nor_takes_a_field_that_reaches_into_an_area) {
    test_stage *stage = stage_open(NULL);
    test_guest *ada = guest_login(stage, NULL, "ada"), *bo = guest_login(stage, NULL, "bo");
    OPERATOR("area create home 80 0 -9 100 9 9 ada", "", "");
    stand_at(stage, "ada", 107.5, 2.5);
    stand_at(stage, "bo", 107.5, -2.5);
    expect_placing(bo, 109, 3, 0, "lodestone", "reaches into the protected area home of ada");
    expect_placing(bo, 110, 3, 0, "lodestone", "placed");
    expect_placing(bo, 109, 3, 0, "planks", "placed");
    expect_placing(ada, 109, 3, 0, "lodestone", "placed");
    OPERATOR("setblock 109 3 0 lodestone", "", "");
    assert_false(guest_remove(stage, bo, vx_i3(109, 3, 0))->accepted);

    OPERATOR("area create town 400 -50 -50 600 50 50", "", "");
    OPERATOR("area create plot 480 -20 -20 509 20 20 bo", "", "");
    stand_at(stage, "bo", 500.5, 2.5);
    expect_placing(bo, 500, 3, 0, "lodestone", "placed");
    expect_placing(bo, 501, 3, 0, "lodestone", "protected area town");
    stage_close(stage);
}

static void spoil(test_stage *stage, vx_table table, const char *key, size_t size) {
    vx_store_put(vx_game_store(stage->server->worlds->main), table,
                 (vx_bytes){(const uint8_t *)key, size}, (vx_bytes){(const uint8_t *)"\x7f", 1});
}

static size_t problems(const test_stage *stage) {
    vx_problems *all = vx_store_problems(vx_game_store(stage->server->worlds->main));
    return vx_problems_summary(all, VX_PROBLEM_DAMAGE).count;
}

TEST(a_damaged_area_closes_the_world_until_it_is_mended) {
    test_stage *stage = stage_open("protection.spawn_radius=0");
    const vx_keypair keys = guest_login(stage, NULL, "bo")->keys;
    OPERATOR("role grant player claim", "", "");
    OPERATOR("area create own -9 -9 -9 9 9 9 bo", "", "");
    spoil(stage, VX_TABLE_AREAS, "home", 4);
    spoil(stage, VX_TABLE_AREAS, "z\1", 2);
    stage_restart(stage);
    assert_int_equal(problems(stage), 2);
    test_guest *bo = guest_login(stage, &keys, "bo");
    expect_placing(bo, 2, 3, 0, "planks", "until an admin mends the damaged area");
    AS(bo, "area create home 50 0 0 55 5 5", "refused", "damaged");
    AS(bo, "area delete home", "refused", "not yours");
    OPERATOR("area give home bo", "refused", "damaged");
    OPERATOR("area list", "", "damaged-2 is damaged");
    OPERATOR("area delete damaged-2", "", "");
    expect_placing(bo, 2, 3, 0, "planks", "damaged area home");
    OPERATOR("area create home 50 0 0 55 5 5", "", "");
    expect_placing(bo, 2, 3, 0, "planks", "placed");
    assert_int_equal(problems(stage), 0);
    stage_restart(stage);
    assert_int_equal(problems(stage), 0);
    stage_close(stage);
}

TEST(a_damaged_role_or_nameless_ban_allows_nothing_until_it_is_set_again) {
    test_stage *stage = stage_open(NULL);
    const vx_keypair keys = guest_login(stage, NULL, "bo")->keys;
    OPERATOR("role grant player claim", "", "");
    spoil(stage, VX_TABLE_ROLES, "m\1\0\0\0", 5);
    spoil(stage, VX_TABLE_ACCESS, "bc\1", 3);
    stage_restart(stage);
    assert_int_equal(problems(stage), 2);
    guest_expect_goodbye(stage, guest_login(stage, &keys, "bo"), "banned", "damaged");
    OPERATOR("unban 0.0.0.0/0", "", "");
    test_guest *bo = guest_login(stage, &keys, "bo");
    AS(bo, "area create a 50 0 0 55 5 5", "refused", "the role (damaged) lacks");
    OPERATOR("role assign bo player", "", "");
    AS(bo, "area create a 50 0 0 55 5 5", "", "");
    stage_restart(stage);
    assert_int_equal(problems(stage), 0);
    stage_close(stage);
}

TEST(a_role_record_that_names_nothing_lifts_no_revocation) {
    test_stage *stage = stage_open(NULL);
    const vx_keypair keys = guest_login(stage, NULL, "bo")->keys;
    OPERATOR("role assign bo builder", "", "");
    spoil(stage, VX_TABLE_ROLES, "r\107builder", 9);
    stage_restart(stage);
    assert_int_equal(problems(stage), 1);
    test_guest *bo = guest_login(stage, &keys, "bo");
    AS(bo, "getblock 0 0 0", "refused", "lacks");
    OPERATOR("role reset builder inspect", "", "");
    stage_restart(stage);
    bo = guest_login(stage, &keys, "bo");
    AS(bo, "getblock 0 0 0", "", "");
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(players_start_under_the_spawn_however_high_or_deep_it_is),
        cmocka_unit_test(a_spawn_beyond_the_pull_of_a_planetoid_leads_down_to_it),
        cmocka_unit_test(players_start_beside_a_pit_at_the_spawn),
        cmocka_unit_test(players_start_beside_a_pit_under_a_mods_spawn_but_inside_its_walls),
        cmocka_unit_test(nobody_starts_at_a_further_spot_that_a_claim_is_near),
        cmocka_unit_test(a_role_record_that_names_nothing_lifts_no_revocation),
        cmocka_unit_test(no_claim_holds_near_the_spawn_even_if_that_is_unprotected_or_moves),
        cmocka_unit_test(the_spawn_is_safe_from_hits_unless_its_mod_says_otherwise),
        cmocka_unit_test(a_stranger_neither_adds_nor_takes_a_field_that_reaches_into_an_area),
        cmocka_unit_test(a_damaged_area_closes_the_world_until_it_is_mended),
        cmocka_unit_test(a_damaged_role_or_nameless_ban_allows_nothing_until_it_is_set_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
