/* The limits that would take the real daemon too long to reach. */
#include "caller.h"

#include <stdio.h>

#include "server/assets/level_folder.h"
#include "server/game/areas.h"
#include "server/game/game.h"
#include "server/parts.h"
#include "server/snapshots/replicas.h"

TEST(full_lists_roles_and_areas_refuse_one_more) {
    test_stage *stage = stage_open(NULL);
    vx_server *server = stage->server;
    guest_login(stage, NULL, "Ann");
    char name[VX_MAX_NAME];
    for (int i = 0; i < VX_MAX_LISTINGS; i++) {
        vx_listing ban = {0};
        snprintf(ban.target, sizeof ban.target, "n%d", i);
        assert_ok(vx_list_put(&server->accounts->lists, VX_BANS, &ban));
    }
    OPERATOR("ban Bob", "limit", "20000 entries");

    const vx_role *base = server->accounts->roles.all.items[0];
    while (server->accounts->roles.all.count < VX_MAX_ROLES) {
        snprintf(name, sizeof name, "r%zu", server->accounts->roles.all.count);
        assert_ok(vx_role_create(&server->accounts->roles, name, base));
    }
    OPERATOR("role create more", "limit", "64 roles");
    for (uint32_t i = 0; i < VX_MAX_MEMBERS; i++)
        assert_ok(vx_role_assign(&server->accounts->roles, server->accounts->roles.all.items[1],
                                 100 + i, "somebody"));
    OPERATOR("role assign Ann builder", "limit", "65536 players");

    for (int i = 0; i < VX_MAX_AREAS; i++) {
        vx_area area = {.trusted_count = i ? 0 : VX_MAX_TRUSTED};
        snprintf(area.name, sizeof area.name, "a%d", i);
        vx_area_add(&server->worlds->main->areas, &area);
    }
    OPERATOR("area create more 5 5 5 6 6 6", "limit", "10000 areas");
    OPERATOR("area trust a0 Ann", "limit", "32 players");
    stage_close(stage);
}

TEST(a_role_has_only_so_many_grants) {
    test_stage *stage = stage_open(NULL);
    for (int mod = 0; mod < 3; mod++)
        stage_write_mod(
            stage, (char[]){(char)('a' + mod), 0}, "main.js",
            "import * as vx from 'voxeld';"
            "for (let n = 0; n < 128; n++) vx.registerPermission(`${vx.mod.name}.p${n}`);");
    stage_restart(stage);
    for (int i = 0; i < VX_MAX_ROLE_OVERRIDES; i++) {
        char name[VX_PERMISSION_SIZE];
        snprintf(name, sizeof name, "%c.p%d", 'a' + i / 128, i % 128);
        assert_ok(vx_role_set_override(&stage->server->accounts->roles,
                                       stage->server->accounts->roles.all.items[1], name,
                                       VX_OVERRIDE_GRANT));
    }
    OPERATOR("role grant builder c.p0", "limit", "256 permissions");
    stage_close(stage);
}

TEST(a_full_level_folder_lets_players_only_replace) {
    test_stage *stage = stage_open(NULL);
    test_guest *ann = guest_login(stage, NULL, "Ann");
    OPERATOR("role assign Ann builder", "", "");
    for (int i = 0; i < VX_LEVEL_FOLDER_MAX_FILES; i++) {
        char path[32];
        snprintf(path, sizeof path, "levels/n%d.json", i);
        test_write_file(stage->dirs.user, path, "{}");
    }
    AS(ann, "level save more 0 0 0 1 1 1", "limit", "256");
    AS(ann, "level save n0 0 0 0 1 1 1", "", "");
    stage_close(stage);
}

TEST(a_login_and_an_arrival_have_deadlines) {
    test_stage *stage = stage_open(NULL);
    vx_pool *idle;
    assert_ok(vx_pool_create(0, &idle));
    const test_guest *ann = guest_login(stage, NULL, "Ann");
    stage_teleport(stage, "Ann", 5000, 0, 0);
    stage->server->pool = stage->server->worlds->main->pool =
        idle; /* so that no chunk is generated */
    const test_guest *silent = guest_connect(stage, NULL);
    test_guest *again = guest_connect(stage, &ann->keys);
    stage_until(stage, again->link);
    vx_write_login(guest_outbox(again, VX_CHANNEL_MAIN), &(vx_login_packet){.name = "Ann"});
    stage_run(stage, VX_LOGIN_DEADLINE_MS / VX_STEP_MS - 5);
    assert_false(silent->closed);
    guest_expect_goodbye(stage, silent, "timeout", "no login came within 10 s");
    stage_run(stage, (VX_ARRIVAL_DEADLINE_MS - VX_LOGIN_DEADLINE_MS) / VX_STEP_MS - 10);
    assert_false(again->closed);
    guest_expect_goodbye(stage, again, "timeout", "could not load your surroundings");
    stage->server->pool = stage->server->worlds->main->pool = stage->pool;
    vx_pool_destroy(idle);
    stage_close(stage);
}

static int count_in_log(const test_stage *stage, const char *words) {
    int count = 0;
    for (size_t at = 0; at + strlen(words) <= stage->log.size; at++)
        count += memcmp(stage->log.data + at, words, strlen(words)) == 0;
    return count;
}

TEST(neither_a_mod_nor_strangers_fill_the_log) {
    test_stage *stage = stage_open(NULL);
    stage_run_script(
        stage, "vx.on('start', () => { for (let n = 0; n < 999; n++) console.log('spam'); });");
    for (int i = 0; i < 200; i++)
        guest_connect(stage, NULL)->mute = true;
    stage_run(stage, 5);
    OPERATOR("kick 127.0.0.1", "", "");
    assert_int_equal(count_in_log(stage, "spam"), 200);
    assert_int_equal(count_in_log(stage, "the rest are dropped"), 1);
    assert_int_equal(count_in_log(stage, "did not join"), 50);
    stage_close(stage);
}

TEST(a_client_is_told_of_only_so_many_actors) {
    test_stage *stage = stage_open(NULL);
    const test_guest *ann = guest_login(stage, NULL, "Ann");
    for (int i = 0; i < VX_MAX_REPLICAS + 100; i++) {
        const vx_spawn_def def =
            vx_spawn_def_at(vx_pos_of_block(vx_i3(i % 34 - 17, 20, i / 34 - 17)));
        assert_ok(vx_level_spawn(vx_game_level(stage->server->worlds->main), "base:trigger", &def,
                                 &(vx_actor_ref){0}));
    }
    stage_run(stage, 150);
    assert_int_equal(ann->counts[VX_PACKET_ACTOR_ENTER] - ann->counts[VX_PACKET_ACTOR_LEAVE],
                     VX_MAX_REPLICAS);
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(full_lists_roles_and_areas_refuse_one_more),
        cmocka_unit_test(a_role_has_only_so_many_grants),
        cmocka_unit_test(a_full_level_folder_lets_players_only_replace),
        cmocka_unit_test(a_login_and_an_arrival_have_deadlines),
        cmocka_unit_test(neither_a_mod_nor_strangers_fill_the_log),
        cmocka_unit_test(a_client_is_told_of_only_so_many_actors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
