#include <stdio.h>

#include "caller.h"
#include "server/parts.h"
#include "server/scripts/scripts.h"
#include "world/storage/problems.h"

#define IMPORT "import * as vx from 'voxeld';"

static const vx_ivec3 GROUND = {{2, -1, 2}}, OTHER_GROUND = {{-2, -1, 2}};

static const char *dig(test_stage *stage, test_guest *guest, vx_ivec3 at) {
    const vx_verdict_packet *verdict = guest_remove(stage, guest, at);
    return verdict->accepted ? "accepted" : verdict->reason;
}

/* A newcomer's attempt, on ground that is then put back. */
static const char *try_digging(test_stage *stage) {
    static unsigned count;
    char *name = vx_format("digger%u", ++count);
    test_guest *guest = guest_login(stage, NULL, name);
    free(name);
    stage_fill(stage, GROUND, GROUND, "stone");
    return dig(stage, guest, GROUND);
}

static size_t failed_guards(test_stage *stage) {
    stage_run(stage, 2);
    return vx_problems_summary(vx_store_problems(vx_game_store(stage->server->worlds->main)),
                               VX_PROBLEM_GUARD)
        .count;
}

static void move_mod_file(test_stage *stage, const char *from, const char *to) {
    char *old = vx_format("%s/%s", stage->dirs.mods, from),
         *new = vx_format("%s/%s", stage->dirs.mods, to);
    assert_int_equal(rename(old, new), 0);
    free(old);
    free(new);
}

TEST(a_handler_that_fails_refuses_its_action) {
    const char *const mistakes[] = {"e => { throw new Error('oops'); }", "e => { for (;;); }",
                                    "async e => { await 0; throw 1; }",
                                    "e => { new ArrayBuffer(1 << 27); }"};
    test_stage *stage = stage_open(NULL);
    for (size_t i = 0; i < VX_COUNT(mistakes); i++) {
        char *source = vx_format("vx.on('remove', e => e.at.x == 2 && (%s)(e));", mistakes[i]);
        stage_run_script(stage, source);
        free(source);
        assert_contains(try_digging(stage), "the mod demo guards this action");
        assert_int_not_equal(stage_block(stage, GROUND), VX_AIR);
        assert_int_equal(failed_guards(stage), 0); /* it may be that one player's doing */
    }
    assert_contains(try_digging(stage), "the mod demo guards this action");
    stage_write_mod(stage, "demo", "mod.conf", "unguarded = remove\n");
    stage_run_script(stage, "vx.on('remove', e => { throw 1; });");
    assert_string_equal(try_digging(stage), "accepted");
    stage_run_script(stage, "syntax error");
    assert_string_equal(try_digging(stage), "accepted");
    stage_close(stage);
}

TEST(guards_are_remembered_until_a_working_version_drops_them) {
    const char *const broken[][2] = {
        {"syntax error", "is switched off"},
        {"import './missing.js';", "is switched off"},
        {"vx.on('start', () => { throw 1; vx.on('remove', () => {}); });", "failed to start"},
        {"vx.on('start', () => { throw 1; }); vx.on('remove', () => {});", "failed to start"},
        {"vx.on('start', async () => { await new Promise(r => setTimeout(r)); throw 1; });",
         "failed to start"}};
    test_stage *stage = stage_open(NULL);
    stage_run_script(stage, "setTimeout(() => vx.on('remove', () => {}));");
    assert_string_equal(try_digging(stage), "accepted");
    assert_contains(caller_ask(stage, NULL, "mods")->json, "\"guards\":[\"remove\"]");
    for (size_t i = 0; i < VX_COUNT(broken); i++) {
        stage_run_script(stage, broken[i][0]);
        assert_int_equal(failed_guards(stage), 1);
        stage_expect_log(stage, "players are refused what it guards: remove");
        assert_contains(try_digging(stage), broken[i][1]);
    }
    move_mod_file(stage, "demo/main.js", "demo/main.txt");
    stage_restart(stage);
    assert_contains(try_digging(stage), "is switched off");
    OPERATOR("unload-mod demo", "", "");
    assert_string_equal(try_digging(stage), "accepted");
    assert_int_equal(failed_guards(stage), 0);

    stage_run_script(stage, "vx.on('start', () => new Promise(r => setTimeout(r, 5000)));");
    assert_contains(try_digging(stage), "is not ready");
    stage_run(stage, 5000 / VX_STEP_MS);
    assert_string_equal(try_digging(stage), "accepted");
    stage_run_script(stage, "syntax error");
    assert_string_equal(try_digging(stage), "accepted");
    assert_int_equal(failed_guards(stage), 0);
    stage_close(stage);
}

TEST(a_mod_that_is_removed_guards_nothing) {
    test_stage *stage = stage_open(NULL);
    stage_run_script(stage, "vx.on('remove', e => e.veto('mine'));");
    move_mod_file(stage, "demo", ".demo");
    stage_restart(stage);
    stage_expect_log(stage, "mod demo is gone");
    assert_string_equal(try_digging(stage), "accepted");
    stage_close(stage);
}

TEST(admins_get_past_a_failed_guard_but_not_past_a_veto) {
    vx_keypair keys;
    vx_keypair_generate(&keys);
    test_stage *stage = stage_open(NULL);
    guest_login(stage, &keys, "ada");
    OPERATOR("role assign ada admin", "", "");
    stage_run_script(stage, "vx.on('login', () => { throw 1; });");
    guest_expect_goodbye(stage, guest_login(stage, NULL, "bo"), "vetoed", "failed to check it");
    assert_int_equal(failed_guards(stage), 1);
    assert_int_equal(guest_login(stage, &keys, "ada")->counts[VX_PACKET_JOIN], 1);
    stage_run_script(stage, "syntax error");
    guest_expect_goodbye(stage, guest_login(stage, NULL, "bo"), "vetoed", "is switched off");
    test_guest *ada = guest_login(stage, &keys, "ada");
    stage_write_mod(stage, "demo", "main.js", IMPORT "vx.on('login', e => e.veto('closed'));");
    AS(ada, "reload-mod demo", "", "reloaded");
    assert_int_equal(failed_guards(stage), 0);
    stage_restart(stage);
    guest_expect_goodbye(stage, guest_login(stage, &keys, "ada"), "vetoed", "closed");
    stage_close(stage);
}

static size_t count_in_log(test_stage *stage, const char *words) {
    char *log = vx_format("%.*s", (int)stage->log.size, (const char *)stage->log.data);
    size_t count = 0;
    for (const char *at = log; (at = strstr(at, words)); at++)
        count++;
    free(log);
    return count;
}

TEST(what_a_player_triggers_fails_for_that_player_alone) {
    const char *const triggers[] = {"err()",
                                    "Promise.resolve().then(err)",
                                    "setTimeout(err)",
                                    "setInterval(err)",
                                    "setTimeout(() => setTimeout(err))",
                                    "vx.world.hold([0, 0, 0], [0, 0, 0]).then(err)",
                                    "vx.level.spawn('bad', p.position)"};
    const char *const mistakes[] = {"throw new Error('oops');", "for (;;);"};
    test_stage *stage = stage_open(NULL);
    for (size_t i = 0; i < VX_COUNT(triggers) * VX_COUNT(mistakes); i++) {
        char *source =
            vx_format("let calls = 0; function err() { calls++; %s }"
                      "vx.registerClass('bad', class extends vx.Actor { static persistent = false;"
                      "  update() { err(); } });"
                      "vx.registerCommand('bad', {run(p) { %s; }});"
                      "vx.registerCommand('calls', {run: () => calls}); vx.on('remove', () => {});",
                      mistakes[i % 2], triggers[i / 2]);
        stage_run_script(stage, source);
        free(source);
        char *names[] = {vx_format("eve%zu", i), vx_format("bo%zu", i)};
        test_guest *eve = guest_login(stage, NULL, names[0]),
                   *bo = guest_login(stage, NULL, names[1]);
        free(names[0]);
        free(names[1]);
        stage->log.size = 0;
        const uint64_t began = vx_game_tick(stage->server->worlds->main);
        for (int call = 0; call < 15; call++)
            caller_ask(stage, eve, "bad");
        stage_fill(stage, GROUND, GROUND, "stone");
        assert_string_equal(dig(stage, bo, GROUND), "accepted");
        const long calls = strtol(caller_ask(stage, bo, "calls")->text, NULL, 10);
        /* Past the burst, a player's share pays for one overrun in 31 steps. */
        const uint64_t overruns = 5 + (vx_game_tick(stage->server->worlds->main) - began) / 31;
        assert_in_range(calls, i % 2 ? 1 : 12, i % 2 ? overruns : UINT32_MAX);
        assert_in_range(count_in_log(stage, "mod demo: in "), 1, 30);
    }
    stage_close(stage);
}

TEST(a_players_overrun_takes_nothing_from_the_others_step) {
    test_stage *stage = stage_open(NULL);
    stage_run_script(stage, "vx.on('remove', e => { while (e.player.name == 'eve'); });"
                            "vx.on('removed', e => console.log('removed by', e.player.name));");
    test_guest *eve = guest_login(stage, NULL, "eve"), *bo = guest_login(stage, NULL, "bo");
    vx_write_remove(guest_outbox(eve, VX_CHANNEL_MAIN),
                    &(vx_remove_packet){++eve->requests, GROUND});
    assert_string_equal(dig(stage, bo, OTHER_GROUND), "accepted");
    stage_expect_log(stage, "time budget");
    stage_expect_log(stage, "removed by bo");
    stage_close(stage);
}

TEST(reports_outlast_a_restart_of_the_mod) {
    test_stage *stage = stage_open(NULL);
    stage_run_script(stage, "vx.on('start', e => console.log('started', e.reloaded));"
                            "vx.on('removed', () => { const a = []; a[4e9] = 1; a.indexOf(1); });"
                            "vx.on('removed', e => console.log('removed by', e.player.name));");
    test_guest *eve = guest_login(stage, NULL, "eve"), *bo = guest_login(stage, NULL, "bo");
    assert_string_equal(dig(stage, eve, GROUND), "accepted");
    stage_expect_log(stage, "started true");
    assert_contains(dig(stage, eve, OTHER_GROUND), "too long on your requests");
    stage_expect_log(stage, "removed by eve");
    assert_string_equal(dig(stage, bo, OTHER_GROUND), "accepted");
    stage_expect_log(stage, "removed by bo");
    assert_int_equal(vx_scripts_find(stage->server->scripts, "demo")->script->restarts, 2);
    stage_close(stage);
}

TEST(a_reload_whose_start_fails_changes_nothing) {
    const char *const mistakes[][2] = {
        {"vx.on('start', () => { meddle(); throw new Error('oops'); });", "start: Error: oops"},
        {"vx.on('start', async () => { meddle(); await 0; throw new Error('oops'); });", "oops"},
        {"vx.on('start', () => { meddle(); for (;;); });", "time budget"},
        {"vx.registerClass('box', class extends vx.Actor { onReload() { throw 1; } });",
         "onReload"},
        {"vx.on('start', () => { const a = []; a[4e9] = 1; a.indexOf(1); });", "time budget"},
        {"throw new Error('oops');", "main.js: Error: oops"}};
    test_stage *stage = stage_open(NULL);
    stage_run_script(
        stage, "let count = 0, box; vx.on('stop', () => count = -100);"
               "vx.registerClass('box', class extends vx.Actor { beginPlay() { this.n = 7; } });"
               "vx.on('join', e => box = vx.level.spawn('box', e.player.position));"
               "vx.registerCommand('state', {run: () => [++count, box.n, vx.storage.get('k'),"
               "  vx.level.count('base:walker')].join()});");
    const test_guest *ada = guest_login(stage, NULL, "ada");
    stage_write_mod(stage, "demo", "mod.conf", "version = 2.0\n");
    stage_write_mod(stage, "demo", "classes/new.json", "{\"components\": {}}");
    for (size_t i = 0; i < VX_COUNT(mistakes); i++) {
        char *source =
            vx_format(IMPORT "function meddle() { vx.storage.set('k', 1); vx.players.tell('hello');"
                             "  vx.world.setBlock([2, -1, 2], 'base:air');"
                             "  vx.level.spawn('base:walker', [4, 0, 4]); } %s",
                      mistakes[i][0]);
        stage_write_mod(stage, "demo", "main.js", source);
        free(source);
        OPERATOR("reload-mod demo", "invalid", mistakes[i][1]);
        char *kept = vx_format("%zu,7,,0", i + 1);
        OPERATOR("state", "", kept);
        free(kept);
    }
    stage_run(stage, 4);
    assert_int_not_equal(stage_block(stage, GROUND), VX_AIR);
    assert_int_equal(ada->counts[VX_PACKET_CHAT], 0);
    assert_string_equal(vx_mods_find(&stage->server->assets->mods, "demo")->version, "1.0");
    assert_string_not_equal(caller_ask(stage, NULL, "spawn demo:new 0 1 0")->error, "");

    stage_write_mod(
        stage, "demo", "main.js",
        IMPORT "vx.on('start', () => { vx.storage.set('k', (vx.storage.get('k') ?? 0) + 1); });"
               "vx.registerCommand('state', {run: () => 'k=' + vx.storage.get('k')});");
    OPERATOR("reload-mod demo", "", "reloaded demo 2.0");
    OPERATOR("state", "", "k=1");
    stage_close(stage);
}

TEST(no_edit_stands_without_its_event) {
    const char *const hogs[] = {"vx.on('removed', () => { for (;;); });",
                                "vx.on('step', () => { if (vx.players.all().length) for (;;); });"};
    for (size_t i = 0; i < VX_COUNT(hogs); i++) {
        test_stage *stage = stage_open("scripts.max_failures=100000");
        char *source = vx_format(
            "%s vx.on('removed', e => vx.storage.set('n', (vx.storage.get('n') ?? 0) + 1));"
            "vx.on('removed', e => console.log('heard', vx.storage.get('n') + '.'));",
            hogs[i]);
        stage_run_script(stage, source);
        free(source);
        test_guest *ada = guest_login(stage, NULL, "ada");
        for (int x = -3; x < 3; x++)
            vx_write_remove(guest_outbox(ada, VX_CHANNEL_MAIN),
                            &(vx_remove_packet){++ada->requests, vx_i3(x, -1, 2)});
        dig(stage, ada, OTHER_GROUND);
        size_t dug = 0;
        for (int x = -3; x < 3; x++)
            dug += stage_block(stage, vx_i3(x, -1, 2)) == VX_AIR;
        assert_true(dug > 0);
        assert_int_equal(count_in_log(stage, "heard"), dug);
        stage_close(stage);
    }
}

TEST(reports_that_cannot_be_heard_at_once_wait) {
    test_stage *stage = stage_open("scripts.max_failures=100000");
    stage_run_script(
        stage, "for (let i = 0; i < 8; i++) for (const name of ['join', 'leave']) vx.on(name, () "
               "=> { for (;;); });"
               "vx.on('join', e => console.log('joined', e.player.name));"
               "vx.on('leave', e => console.log('left', e.player.name, e.player.key.length > 9));"
               "vx.on('overlap', () => { for (;;); });"
               "vx.on('overlap', e => console.log('entered', e.actor.classId));");
    guest_login(stage, NULL, "ada");
    stage_expect_log(stage, "joined ada");
    OPERATOR("spawn base:trigger 9 0 9", "", "");
    OPERATOR("spawn base:walker 9 0 9", "", "");
    stage_expect_log(stage, "entered base:walker");
    OPERATOR("kick ada", "", "");
    stage_expect_log(stage, "left ada true");
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_handler_that_fails_refuses_its_action),
        cmocka_unit_test(guards_are_remembered_until_a_working_version_drops_them),
        cmocka_unit_test(a_mod_that_is_removed_guards_nothing),
        cmocka_unit_test(admins_get_past_a_failed_guard_but_not_past_a_veto),
        cmocka_unit_test(what_a_player_triggers_fails_for_that_player_alone),
        cmocka_unit_test(a_players_overrun_takes_nothing_from_the_others_step),
        cmocka_unit_test(reports_outlast_a_restart_of_the_mod),
        cmocka_unit_test(a_reload_whose_start_fails_changes_nothing),
        cmocka_unit_test(no_edit_stands_without_its_event),
        cmocka_unit_test(reports_that_cannot_be_heard_at_once_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
