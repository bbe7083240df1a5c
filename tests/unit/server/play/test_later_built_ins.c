/* Commands and permissions that a later release adds, under names that a mod has already. */
#include "caller.h"
#include "server/command/command.h"

static vx_err run_later(vx_call *call) {
    vx_call_say(call, "built-in %s with %zu", call->command->name, vx_args_left(call));
    return vx_call_answer(call, json_object());
}

static const vx_permission later_permission = {"server.gift", "moderator", "Give gifts"};
static const vx_command later_commands[] = {
    {run_later, "gift", "server.gift", "[WHAT]", "The built-in one", .built_in = true,
     .group = "Later"},
    {run_later, "realm list", VX_ANYONE, "", "The built-in list", .built_in = true,
     .group = "Later"},
};

static void add_later_built_ins(test_stage *stage) {
    vx_permission_declare(&stage->server->accounts->roles, &later_permission);
    for (size_t i = 0; i < VX_COUNT(later_commands); i++)
        vx_command_add(stage->server->commands, &later_commands[i]);
}

static test_stage *open_with_mod(void) {
    test_stage *stage = stage_open(NULL);
    stage_run_script(stage,
                     "vx.registerPermission('gift', {role: 'builder'});"
                     "vx.registerCommand('gift', {permission: 'gift', run: () => 'the mod'});"
                     "vx.registerCommand('realm', {run: (p, w) => `the mod with ${w}`});"
                     "vx.registerCommand('may', {run: (p, w) => `${p.may(w[0])}`});");
    add_later_built_ins(stage);
    OPERATOR("reload-mod demo", "", "");
    return stage;
}

TEST(a_mods_command_keeps_its_name) {
    test_stage *stage = open_with_mod();
    test_guest *ada = guest_login(stage, NULL, "ada");
    OPERATOR("gift x", "", "the mod");
    OPERATOR("server gift x", "", "built-in gift with 1");
    AS(ada, "realm list", "", "the mod with list");
    AS(ada, "/Server Realm list", "", "built-in realm list with 0");
    AS(ada, "server may x", "usage", "unknown command \"server may\"");
    AS(ada, "server realm", "usage", "such as \"server realm list\"");
    caller_say(ada, "/server realm list");
    caller_expect_chat(stage, ada, "built-in realm list");

    AS(ada, "help", "", "\nserver realm list: The built-in list\n");
    AS(ada, "help", "", "\nrealm: Added by the mod demo\n");
    AS(ada, "help realm", "", "Added by the mod demo");
    AS(ada, "help server realm", "", "server realm list: The built-in list");
    assert_null(strstr(caller_ask(stage, ada, "help server")->text, "Added by"));

    OPERATOR("unload-mod demo", "", "");
    AS(ada, "realm list", "", "built-in realm list");
    AS(ada, "server realm list", "", "built-in realm list");
    AS(ada, "help", "", "\nrealm list: The built-in list\n");
    stage_close(stage);
}

TEST(a_mods_permission_never_grants_the_built_in_one) {
    test_stage *stage = open_with_mod();
    test_guest *ada = guest_login(stage, NULL, "ada");
    OPERATOR("role assign ada builder", "", "");
    AS(ada, "gift", "", "the mod");
    AS(ada, "server gift", "refused", "\"server.gift\"");

    OPERATOR("role assign ada player", "", "");
    OPERATOR("role grant player server.gift", "", "");
    AS(ada, "server gift", "", "built-in gift");
    AS(ada, "gift", "refused", "\"gift\"");
    AS(ada, "may server.gift", "", "true");
    AS(ada, "may gift", "", "false");
    OPERATOR("role reset player server.gift", "", "");

    /* Nor does a grant that has outlasted the mod. */
    OPERATOR("role grant player gift", "", "");
    AS(ada, "gift", "", "the mod");
    OPERATOR("unload-mod demo", "", "");
    OPERATOR("role grant builder gift", "not_found", "the nearest is \"server.gift\"");
    OPERATOR("role assign ada builder", "", "");
    AS(ada, "gift", "refused", "\"server.gift\"");

    /* With no trace of the mod left, the short name is free. */
    OPERATOR("role reset player gift", "", "");
    OPERATOR("role grant builder gift", "", "server.gift");
    AS(ada, "gift", "", "built-in gift");
    stage_close(stage);
}

TEST(the_first_permissions_have_the_prefix_too) {
    test_stage *stage = open_with_mod();
    test_guest *ada = guest_login(stage, NULL, "ada");
    AS(ada, "may server.watch", "", "false");
    OPERATOR("role grant player server.watch", "", "");
    AS(ada, "players", "", "ada");
    AS(ada, "may server.watch", "", "true");
    OPERATOR("role reset player watch", "", "");
    AS(ada, "players", "refused", "\"watch\"");
    OPERATOR("role grant player server.anyone", "not_found", "no permission");
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mods_command_keeps_its_name),
        cmocka_unit_test(a_mods_permission_never_grants_the_built_in_one),
        cmocka_unit_test(the_first_permissions_have_the_prefix_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
