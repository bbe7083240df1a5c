#include <stdio.h>

#include "caller.h"
#include "core/text.h"
#include "server/admin/commands/table.h"
#include "server/parts.h"
#include "server/sessions/session.h"

TEST(every_command_is_refused_without_its_permission) {
    test_stage *stage = stage_open("players.commands_per_second=60");
    test_guest *player = guest_login(stage, NULL, "ada"), *almost = guest_login(stage, NULL, "bo");
    OPERATOR("role create almost admin", "", "");
    OPERATOR("role revoke player server.spawn", "", "");
    OPERATOR("role assign bo almost", "", "");
    vx_role *role;
    assert_ok(vx_role_find(&stage->server->accounts->roles, "almost", &role));
    char *help = vx_copy_string(caller_ask(stage, player, "help")->json), open[400] = "", line[200];
    VX_EACH (each, &stage->server->commands->all) {
        const vx_command *command = *each;
        bool is_open = strcmp(command->permission, VX_ANYONE) == 0;
        bool for_players = strcmp(command->permission, VX_OPERATOR_ONLY) != 0;
        snprintf(line, sizeof line, "\"name\":\"%s\"", command->name);
        assert_int_equal(strstr(help, line) != NULL, is_open);
        if (is_open) {
            snprintf(open + strlen(open), sizeof open - strlen(open), "%s;", command->name);
            continue;
        }
        snprintf(line, sizeof line, "permission \"%s\"", command->permission);
        const char *cause = for_players ? line : "only from voxelctl";
        const char *typed = strcmp(command->name, "spawn") ? command->name : "spawn walker";
        AS(player, typed, "refused", cause);
        /* Having every other permission does not help. This also checks that the name exists. */
        if (for_players)
            assert_ok(vx_role_set_override(&stage->server->accounts->roles, role,
                                           command->permission, VX_OVERRIDE_REVOKE));
        AS(almost, typed, "refused", cause);
        if (for_players)
            assert_ok(vx_role_set_override(&stage->server->accounts->roles, role,
                                           command->permission, VX_OVERRIDE_NONE));
    }
    assert_string_equal(
        open, "help;msg;who;whoami;login;login redeem;logout;commands;events;web announce;area "
              "delete;area trust;area untrust;area list;map info;map world;map tile;map live;");
    free(help);
    stage_close(stage);
}

TEST(roles_inherit_and_outlive_a_restart) {
    test_stage *stage = stage_open(NULL);
    test_guest *ada = guest_login(stage, NULL, "Ada");
    vx_keypair keys = ada->keys;
    OPERATOR(
        "role create Referee builder", "",
        "referee: server.spawn, inspect, edit, levels, claim, server.travel, server.transfer\n");
    OPERATOR("role grant referee GAME", "",
             "levels, claim, server.travel, server.transfer, game\n");
    OPERATOR("role revoke builder levels", "",
             "builder: server.spawn, inspect, edit, claim, server.travel, server.transfer\n");
    OPERATOR("role revoke referee edit", "",
             "referee: server.spawn, inspect, claim, server.travel, server.transfer, game\n");
    stage_restart(stage);
    OPERATOR("role assign aDA referee", "", "Ada now has the role referee");
    stage_restart(stage);
    OPERATOR("role of ada", "",
             "Ada has the role referee\npermissions: server.spawn, inspect, claim, server.travel, "
             "server.transfer, game\n");
    OPERATOR("role show referee", "", "granted: game\nrevoked: edit\nmembers: Ada\n");
    ada = guest_login(stage, &keys, "alias");
    AS(ada, "game pause", "", "");
    stage_expect_log(stage, "alias used /game pause (done)");
    AS(ada, "setblock 0 9 0 stone", "refused", "which the role referee lacks");
    stage_expect_log(stage, "alias used /setblock 0 9 0 stone (refused)");
    OPERATOR("role reset referee edit", "",
             "referee: server.spawn, inspect, edit, claim, server.travel, server.transfer, game\n");
    AS(ada, "setblock 0 9 0 stone", "", "");
    assert_int_equal(stage_block(stage, vx_i3(0, 9, 0)), stage_block_named(stage, "base:stone"));

    OPERATOR("role delete referee", "refused", "Ada still has it");
    OPERATOR("role assign ada player", "", "");
    caller_expect_chat(stage, ada, "Your role is now player");
    AS(ada, "game resume", "refused", "");
    OPERATOR("role delete referee", "", "deleted");
    stage_restart(stage);
    OPERATOR("role show referee", "not_found", "no role");
    OPERATOR("role of ada", "", "role player\npermissions: server.spawn");
    stage_close(stage);
}

TEST(a_damaged_role_allows_nothing) {
    test_stage *stage = stage_open(NULL);
    vx_writer key = {0};
    vx_write_u8(&key, 'r');
    vx_write_string(&key, "builder");
    vx_store_put(vx_game_store(stage->server->worlds->main), VX_TABLE_ROLES, vx_writer_bytes(&key),
                 (vx_bytes){(const uint8_t *)"\x7f", 1});
    vx_writer_free(&key);
    stage_restart(stage);
    stage_expect_log(stage, "the role builder");
    OPERATOR("role list", "",
             "builder: none\nmoderator: watch, game, moderate, rollback, areas, reserved, "
             "server.items, server.addresses\nadmin: server.spawn, inspect, edit");
    OPERATOR(
        "role reset builder edit", "",
        "builder: server.spawn, inspect, edit, levels, claim, server.travel, server.transfer\n");
    stage_close(stage);
}

TEST(mistakes_are_named) {
    test_stage *stage = stage_open(NULL);
    OPERATOR("role assign nobody admin", "not_found", "no player called nobody has ever joined");
    OPERATOR("role of a.b", "usage", "PLAYER: a name is");
    OPERATOR("role grant bilder edit", "not_found", "the nearest is \"builder\"");
    OPERATOR("role grant builder gane", "not_found", "the nearest is \"game\"");
    OPERATOR("role grant builder operator", "not_found", "no permission");
    OPERATOR("role revoke admin roles", "refused", "always");
    OPERATOR("role create ADMIN", "exists", "");
    OPERATOR("role create \"a b\"", "usage", "a-z");
    OPERATOR("role delete builder", "refused", "built in");
    OPERATOR("role", "usage", "\"help role\"");
    OPERATOR("help role", "", "role revoke ROLE PERMISSION");
    stage_close(stage);
}

TEST(nobody_hands_out_more_than_they_have) {
    test_stage *stage = stage_open(NULL);
    test_guest *ada = guest_login(stage, NULL, "ada");
    guest_login(stage, NULL, "bo");
    guest_login(stage, NULL, "boss");
    OPERATOR("role create lead moderator", "", "");
    OPERATOR("role grant lead roles", "", "");
    OPERATOR("role create keeper builder", "", "");
    OPERATOR("role grant keeper server", "", "");
    OPERATOR("role assign ada lead", "", "");
    OPERATOR("role assign boss admin", "", "");
    AS(ada, "role assign ada admin", "refused", "more than yours");
    AS(ada, "role assign bo keeper", "refused", "more than yours");
    AS(ada, "role assign boss player", "refused", "boss: the role admin");
    AS(ada, "role grant lead server", "refused", "yourself");
    AS(ada, "role reset player server", "refused", "yourself");
    AS(ada, "role create mine admin", "refused", "more than yours");
    AS(ada, "role delete keeper", "refused", "more than yours");
    AS(ada, "role revoke builder edit", "refused", "another role: the role keeper");
    AS(ada, "role assign bo moderator", "", "bo now has");
    AS(ada, "role revoke moderator game", "", "");
    AS(ada, "role reset moderator game", "refused", "yourself");
    stage_close(stage);
}

TEST(a_slash_in_chat_is_a_private_command) {
    test_stage *stage = stage_open(NULL);
    test_guest *ada = guest_login(stage, NULL, "ada"), *bo = guest_login(stage, NULL, "bo");
    caller_say(ada, " /WhoAmI");
    caller_expect_chat(stage, ada, "permissions: server.spawn");
    caller_say(ada, "/statsu");
    caller_expect_chat(stage, ada, "Failed: unknown command");
    assert_null(strstr(ada->latest[VX_PACKET_CHAT].chat.text, "\"status\""));
    caller_say(ada, "/help status");
    caller_expect_chat(stage, ada, "you need the permission \"watch\"");
    caller_say(ada, "/");
    caller_expect_chat(stage, ada, "no command was given");
    caller_say(ada, "/help \"open");
    caller_expect_chat(stage, ada, "quot");
    caller_say(ada, "/help \x1b[2J");
    caller_expect_chat(stage, ada, "control characters");
    OPERATOR("role assign ada builder", "", "");
    stage_teleport(stage, "ada", 3.5, 0, 4.5);
    caller_say(ada, "/setblock ~1 5 ~ stone");
    stage_until(stage,
                stage_block(stage, vx_i3(4, 5, 4)) == stage_block_named(stage, "base:stone"));
    assert_int_equal(bo->counts[VX_PACKET_CHAT], 0);
    stage_close(stage);
}

TEST(commands_wait_their_turn_and_end_with_their_player) {
    test_stage *stage = stage_open("players.commands_per_second=1");
    test_guest *ada = guest_login(stage, NULL, "ada");
    const unsigned *answers = &ada->counts[VX_PACKET_COMMAND_REPLY];
    OPERATOR("role assign ada builder", "", "");
    for (int i = 0; i < VX_MAX_WAITING_COMMANDS; i++)
        caller_send(ada, "count");
    AS(ada, "count", "busy", "16 of your commands are waiting");
    stage_run(stage, 30);
    assert_int_equal(*answers, 1 + 4);
    /* The permission counts as it is when the command's turn comes. */
    OPERATOR("role assign ada player", "", "");
    stage_until(stage, *answers >= 1 + 6);
    assert_string_equal(ada->latest[VX_PACKET_COMMAND_REPLY].command_reply.error, "refused");

    test_guest *bo = guest_login(stage, NULL, "bo");
    OPERATOR("role assign bo builder", "", "");
    caller_send(bo, "hash 9000 0 0 9200 200 200");
    stage_until(stage, stage_session(stage, "bo")->commands.started);
    vx_session_end(stage->server->sessions, stage_session(stage, "bo"), VX_CLOSE_REFUSED, "test",
                   "bye");
    stage_expect_log(stage, "(unfinished)");
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_command_is_refused_without_its_permission),
        cmocka_unit_test(roles_inherit_and_outlive_a_restart),
        cmocka_unit_test(a_damaged_role_allows_nothing),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(nobody_hands_out_more_than_they_have),
        cmocka_unit_test(a_slash_in_chat_is_a_private_command),
        cmocka_unit_test(commands_wait_their_turn_and_end_with_their_player),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
