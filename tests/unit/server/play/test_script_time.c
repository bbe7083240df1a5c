#include "server/game/game.h"
#include "server/parts.h"
#include "stage.h"

TEST(timers_fire_in_order_on_game_time) {
    test_stage *stage = stage_open(NULL);
    stage_run_script(
        stage, "let seen = '', count = 0;"
               "setTimeout(() => seen += 'c', 50); setTimeout(() => seen += 'a');"
               "setTimeout(() => seen += 'b', 1); clearTimeout(setTimeout(() => seen += 'x', 20));"
               "const beat = setInterval(() => ++count == 100 && clearInterval(beat), 25);"
               "setTimeout(() => console.log(seen, count), 1010);"
               "setTimeout(() => console.log('finally', count), 4000);");
    stage_run(stage, 3);
    assert_ok(vx_engine_pause(stage->server->worlds->main->engine, true));
    stage_run(stage, 200);
    assert_ok(vx_engine_pause(stage->server->worlds->main->engine, false));
    uint64_t resumed = stage->now_ms;
    stage_expect_log(stage, "abc 40\n");
    assert_in_range(stage->now_ms - resumed, 960, 1010);
    stage_expect_log(stage, "finally 100\n");
    stage_close(stage);
}

TEST(date_and_math_repeat_exactly) {
    for (int run = 0; run < 2; run++) {
        test_stage *stage = stage_open(NULL);
        stage_run_script(
            stage, "setTimeout(() => { const first = Date.now(); for (let i = 0; i < 1e4; i++);"
                   "console.log(new Date().toString(), Date.now() - first, Math.random());"
                   "let x = 0.5; for (let i = 1; i < 500; i++)"
                   "x = Math.sin(x * i) + Math.atan2(x, i) ** 2 + Math.log(i) * Math.exp(-x * x);"
                   "console.log(x, 10 ** 15, 2 ** -3, Math.hypot(3, 4), Math.log10(1000), "
                   "Math.cbrt(27)); }, 2000);");
        stage_expect_log(stage, "1970 00:00:03 GMT+0000 0 0.1746592822201859");
        stage_expect_log(stage, "-0.31915617867854407 1000000000000000 0.125 5 3 3\n");
        stage_close(stage);
    }
}

TEST(storage_outlives_a_restart_and_refuses_what_it_cannot_keep) {
    test_stage *stage = stage_open("scripts.memory_mib=1");
    stage_run_script(
        stage,
        "setTimeout(() => { const s = vx.storage; s.set('b:1', {n: [1, 'é']}); s.set('a', 1);"
        "s.set('b:0', null); s.set('gone', 2); s.delete('gone');"
        "for (const bad of [NaN, {x: [Infinity]}, undefined, 'x'.repeat(300000)])"
        "try { s.set('a', bad); } catch (e) { console.log(e.message); }"
        /* One value for each call: all of them at once are over the budget under a sanitizer. */
        "let i = 0; const timer = setInterval(() => { try { s.set('z' + i++, 'x'.repeat(99999)); }"
        "catch (e) { console.log(e.message); s.keys('z').forEach(k => s.delete(k));"
        "clearTimeout(timer); } }, 16); });");
    stage_expect_log(stage, "must be a finite number");
    stage_expect_log(stage, "must be a finite number");
    stage_expect_log(stage, "cannot be written as JSON");
    stage_expect_log(stage, "is over 262144 bytes");
    stage_expect_log(stage, "\"z10\" does not fit");
    stage_write_mod(
        stage, "other", "main.js",
        "import { storage } from 'voxeld'; setTimeout(() => console.log(storage.keys()));");
    stage_run_script(stage, "setTimeout(() => console.log(vx.storage.keys(), vx.storage.get('b:1'),"
                            "vx.storage.get('a'), vx.storage.get('gone')));");
    stage_expect_log(stage, "[\"a\",\"b:0\",\"b:1\"] {\"n\":[1,\"é\"]} 1 undefined");
    stage_expect_log(stage, "mod other: []");
    stage_close(stage);
}

TEST(a_mod_that_keeps_failing_is_switched_off_and_players_stay) {
    test_stage *stage = stage_open(NULL);
    stage_write_mod(stage, "broken", "main.js", "vx.oops(");
    stage_run_script(stage, "setTimeout(() => setInterval(() => { for (;;); }), 1000);");
    stage_expect_log(stage, "mod broken is switched off");
    const test_guest *guest = guest_login(stage, NULL, "Ann");
    stage_expect_log(stage, "mod demo: in a timer: it is over its time budget of 25 ms");
    stage_expect_log(stage, "mod demo is switched off");
    assert_false(guest->closed);
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(timers_fire_in_order_on_game_time),
        cmocka_unit_test(date_and_math_repeat_exactly),
        cmocka_unit_test(storage_outlives_a_restart_and_refuses_what_it_cannot_keep),
        cmocka_unit_test(a_mod_that_keeps_failing_is_switched_off_and_players_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
