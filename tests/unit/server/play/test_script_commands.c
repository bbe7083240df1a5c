#include <stdio.h>

#include "caller.h"
#include "core/text.h"

#define OPERATOR(line, error, words) caller_expect(stage, NULL, line, error, words)
#define AS(guest, line, error, words) caller_expect(stage, guest, line, error, words)

TEST(a_mod_adds_commands_and_permissions) {
    test_stage *stage = stage_open(NULL);
    stage_run_script(
        stage,
        "vx.registerPermission('demo.fly', {role: 'builder', help: 'Fly about'});"
        "vx.registerCommand('Echo', {usage: 'WORD...', run: (p, w) => w.length > 0 &&"
        "  `${p instanceof vx.Player}\\n${w.join('|')}\\x1b\\ud800`});"
        "vx.registerCommand('may', {run: async (p, w) => { await 0; return `${p.may(w[0])}`; }});"
        "vx.registerCommand('many', {run: () => 'a long line\\n'.repeat(4000)});"
        "vx.registerCommand('buy', {run: () => ({error: 'sold\\x1b out\\ud800' + "
        "'é'.repeat(999)})});"
        "vx.registerCommand('secret', {permission: 'demo.secret', run() {}});");
    test_guest *ada = guest_login(stage, NULL, "ada");
    AS(ada, "/echo a \"b c\"", "", "true\na|b c\\x1b");
    assert_contains(caller_ask(stage, NULL, "echo é")->json, "{\"text\":\"false\\né");
    AS(ada, "echo", "usage", "usage: echo WORD...");
    AS(ada, "buy", "refused", "sold\\x1b out");
    OPERATOR("buy", "refused", "éé");
    AS(ada, "secret", "refused", "\"demo.secret\"");
    assert_null(strstr(caller_ask(stage, ada, "help")->text, "secret"));
    AS(ada, "may demo.fly", "", "false");
    OPERATOR("permissions", "", "demo.fly (builder): Fly about\ndemo.secret (admin)");
    OPERATOR("role assign ada moderator", "", "");
    AS(ada, "may demo.fly", "", "true");
    AS(ada, "may server", "", "false");
    OPERATOR("role grant builder demo.secret", "", "");
    assert_string_equal(caller_ask(stage, ada, "secret")->json, "{\"text\":\"\"}");

    const test_answer *many = caller_ask(stage, ada, "many");
    assert_true(many->cut && !*many->json);
    assert_int_equal(strlen(many->text), VX_MAX_REPLY_TEXT / 12 * 12);
    vx_write_say(guest_outbox(ada, VX_CHANNEL_MAIN), &(vx_say_packet){"/many"});
    stage_until(stage, strstr(ada->latest[VX_PACKET_CHAT].chat.text, "and 3900 more lines"));

    /* A grant outlasts the permission's absence. */
    stage_write_mod(stage, "demo", "main.js", "");
    OPERATOR("reload-mod demo", "", "");
    AS(ada, "secret", "usage", "unknown command");
    stage_write_mod(stage, "demo", "main.js",
                    "import {registerCommand} from 'voxeld';"
                    "registerCommand('secret', {permission: 'demo.secret', run: () => 'new'});");
    OPERATOR("reload-mod demo", "", "");
    OPERATOR("role assign ada admin", "", "");
    AS(ada, "reload-mod demo", "", "");
    OPERATOR("role assign ada builder", "", "");
    AS(ada, "secret", "", "new");
    stage_close(stage);
}

TEST(bad_registrations_fail_the_load) {
    static const char *const cases[][2] = {
        {"registerCommand('role', {run() {}})", "is the server's own"},
        {"registerCommand('server', {run() {}})", "is the server's own"},
        {"registerPermission('server.new', {role: 'player'})", "is the server's own"},
        {"registerCommand('/x', {run() {}})", "without the slash"},
        {"registerCommand('x')", "run"},
        {"registerCommand('x', {permission: '', run() {}})", "a permission is 1 to 64"},
        {"registerCommand('x', {help: 'a\\nb', run() {}})", "help must be one line"},
        {"registerCommand('taken', {run() {}})", "belongs to the mod alpha"},
        {"for (;;) registerCommand('x', {run() {}})", "registered already"},
        {"for (let i = 0; ; i++) registerCommand('x' + i, {run() {}})", "128 commands"},
        {"registerPermission('server', {role: 'player'})", "is the server's own"},
        {"registerPermission('x', {role: 'king'})", "moderator"},
    };
    test_stage *stage = stage_open(NULL);
    stage_write_mod(stage, "alpha", "main.js",
                    "import * as vx from 'voxeld'; vx.registerCommand('taken', {run: () => 'a'});");
    stage_run_script(stage, "vx.registerCommand('old', {run: () => 'still here'});");
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        char source[256];
        snprintf(source, sizeof source,
                 "import {registerCommand, registerPermission} from 'voxeld'; %s", cases[i][0]);
        stage_write_mod(stage, "demo", "main.js", source);
        const test_answer *answer = caller_ask(stage, NULL, "reload-mod demo");
        assert_true(*answer->error);
        assert_contains(answer->text, cases[i][1]);
    }
    OPERATOR("old", "", "still here");
    stage_close(stage);
}

TEST(a_failing_command_harms_nobody) {
    static const char *const cases[][2] = {
        {"run() { throw new Error('oops'); }", "Error: oops at run (demo/main.js"},
        {"async run() { await 0; throw new Error('oops'); }", "Error: oops"},
        {"run() { for (;;); }", "it is over its time budget"},
        {"run() { for (const all = []; ; ) all.push(new ArrayBuffer(1e6)); }",
         "it is out of memory"},
        {"run: () => 'x'.repeat(70000)", "RangeError: the result is over"},
        {"run() { vx.registerCommand('late', {run() {}}); }", "TypeError: this can be done only"},
    };
    test_stage *stage = stage_open("scripts.memory_mib=4");
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        char text[256];
        snprintf(text, sizeof text, "vx.registerCommand('bad', {%s});", cases[i][0]);
        stage_run_script(stage, text);
        snprintf(text, sizeof text, "player%zu", i);
        test_guest *guest = guest_login(stage, NULL, text);
        AS(guest, "bad", "invalid", "the mod demo failed; the server's log says why");
        snprintf(text, sizeof text, "mod demo: in the command bad: %s", cases[i][1]);
        stage_expect_log(stage, text);
        AS(guest, "whoami", "", "has the role player");
    }
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mod_adds_commands_and_permissions),
        cmocka_unit_test(bad_registrations_fail_the_load),
        cmocka_unit_test(a_failing_command_harms_nobody),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
