/* Whatever a script does, on the shipped limits. */
#include "stage.h"

#include "server/parts.h"
#include "server/scripts/runtime/runtime.h"
#include "server/scripts/scripts.h"
#include <time.h>

enum { LONGEST_STEP_MS = 250 };

#define BURN "const burn = n => { for (let i = 0; i < n; i++); };"

static uint64_t cpu_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static void run_briskly(test_stage *stage, int steps) {
    for (int i = 0; i < steps; i++) {
        const uint64_t began_ms = cpu_ms();
        stage_run(stage, 1);
        assert_in_range(cpu_ms() - began_ms, 0, LONGEST_STEP_MS);
    }
}

static vx_err install(test_stage *stage, const char *mod, const char *source) {
    char *text = vx_format("import * as vx from 'voxeld'; %s", source);
    stage_write_mod(stage, mod, "main.js", text);
    free(text);
    vx_script *script;
    VX_TRY(vx_scripts_prepare(stage->server->scripts, mod, "1.0", &script));
    return vx_scripts_commit(stage->server->scripts, script);
}

static vx_script *script_of(const test_stage *stage, const char *mod) {
    return vx_scripts_find(stage->server->scripts, mod)->script;
}

static bool logged(const test_stage *stage, const char *words) {
    return stage->log.size && memmem(stage->log.data, stage->log.size, words, strlen(words));
}

/* With the empty mods "demo", "m0", "m1" and so on, and a player. */
static test_stage *open_with_mods(int more) {
    test_stage *stage = stage_open("server.view_distance=2");
    for (int i = 0; i < more; i++)
        stage_write_mod(stage, (char[]){'m', (char)('0' + i), 0}, "main.js", "");
    stage_run_script(stage, "");
    guest_login(stage, NULL, "ada");
    stage_run(stage, 20);
    return stage;
}

TEST(what_cannot_be_interrupted_is_abandoned_and_restarted_until_it_is_off) {
    static const char *const cases[][2] = {
        {"async function w() { for (;;); } for (;;) w();", "time budget of 25 ms at w "},
        {"const big = new Array(99999).fill({a: 1}); for (;;) JSON.stringify(big);", "time budget"},
        {"const a = []; a[4e9] = 1; a.indexOf(1);", "time budget"},
        {"const a = new Uint8Array(4e6); for (;;) a.copyWithin(1, 0);", "time budget"},
        {"const a = new Int32Array(new SharedArrayBuffer(4));"
         "for (;;) new Promise(() => { for (;;) Atomics.notify(a, 0); });",
         "time budget"},
        {"for (;;) new Promise(() => { for (;;) new Date(5).toString(); });", "time budget"},
        {"(async () => { for (;;) try { await 0; } catch {} })(); (function f() { "
         "Promise.resolve().then(f); Promise.resolve().then(f); })();",
         "time budget"},
        {"vx.world.getBlock({get x() { return [].indexOf.call({length: 2 ** 53 - 1}, 1); }});",
         "time budget"},
        {"throw {toString() { [].includes.call({length: 2 ** 53 - 1}, 1); }};", "time budget"},
        {"for (;;) try { 'x'.repeat(1e9); } catch {}",
         "out of memory (scripts.memory_mib is 64) at"},
    };
    test_stage *stage = open_with_mods(0);
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        char *source = vx_format("setTimeout(() => { %s });", cases[i][0]);
        assert_ok(install(stage, "demo", source));
        free(source);
        for (int step = 0; step < 100 && script_of(stage, "demo"); step++)
            run_briskly(stage, 1);
        for (int attempt = 0; attempt < 3; attempt++) {
            stage_expect_log(stage, "mod demo: in a timer: ");
            stage_expect_log(stage, cases[i][1]);
            stage_expect_log(stage, attempt < 2 ? "demo is restarted" : "demo is switched off");
        }
    }
    stage_close(stage);
}

TEST(a_restart_runs_the_same_code_and_keeps_stored_data_and_actors) {
    test_stage *stage = open_with_mods(0);
    assert_ok(install(
        stage, "demo",
        "vx.registerClass('cat', class extends vx.Actor { static properties = {lives: 9};"
        "  beginPlay() { this.toy = 'ball'; }"
        "  update() { console.log('cat', this.lives, this.toy, vx.storage.get('fed'));"
        "    if (this.lives < 9) return;"
        "    this.lives = 8; vx.storage.set('fed', 1); [].indexOf.call({length: 2 ** 50}, 1); } });"
        "vx.on('start', () => vx.storage.get('fed') ?? "
        "  vx.level.spawn('cat', vx.players.all()[0].position));"));
    stage_write_mod(stage, "demo", "main.js", "half edited {");
    stage_expect_log(stage, "cat 9 ball undefined");
    stage_expect_log(stage, "demo is restarted");
    stage_expect_log(stage, "cat 8 ball 1");
    assert_int_equal(vx_game_level(stage->server->worlds->main)->actors.count, 2);
    assert_int_equal(script_of(stage, "demo")->restarts, 1);
    stage_close(stage);
}

TEST(a_mod_does_not_pay_for_another_that_its_call_reaches) {
    test_stage *stage = open_with_mods(1);
    assert_ok(install(stage, "m0",
                      "vx.registerClass('trap', class extends vx.Actor {"
                      "  beginPlay() { [].indexOf.call({length: 2 ** 50}, 1); } });"));
    assert_ok(install(stage, "demo",
                      "setTimeout(() => { vx.level.spawn('m0:trap', vx.players.all()[0].position);"
                      "  console.log('still here'); });"));
    stage_expect_log(stage, "mod m0: in beginPlay of m0:trap: it is over its time budget");
    assert_int_equal(script_of(stage, "demo")->failures, 0);

    assert_ok(install(stage, "m0",
                      "const down = n => n && down(n - 1);"
                      "vx.registerClass('deep', class extends vx.Actor {"
                      "  constructor() { super(); down(100); console.log('had room'); } });"));
    assert_ok(install(stage, "demo",
                      "let made; setTimeout(function f() { try { f(); } catch {"
                      "  made ||= vx.level.spawn('m0:deep', vx.players.all()[0].position); } });"));
    stage_expect_log(stage, "had room");
    assert_int_equal(script_of(stage, "m0")->failures, 0);
    stage_close(stage);
}

TEST(mods_that_hang_at_the_end_leave_the_others_their_stop) {
    test_stage *stage = open_with_mods(2);
    assert_ok(install(stage, "demo", "vx.on('stop', () => console.log('said goodbye'));"));
    for (int i = 0; i < 2; i++)
        assert_ok(install(stage, (char[]){'m', (char)('0' + i), 0},
                          "vx.on('stop', () => [].indexOf.call({length: 2 ** 50}, 1));"));
    stage_restart(stage);
    assert_true(logged(stage, "said goodbye"));
    stage_close(stage);
}

TEST(many_mods_that_hang_at_once_do_not_add_up) {
    enum { MODS = 8 };
    test_stage *stage = open_with_mods(MODS);
    for (int i = 0; i < MODS; i++)
        assert_ok(install(stage, (char[]){'m', (char)('0' + i), 0},
                          "vx.on('step', () => vx.storage.get('hung') ?? (vx.storage.set('hung', "
                          "1), [].indexOf.call({length: 2 ** 50}, 1)));"));
    run_briskly(stage, 30);
    for (int i = 0; i < MODS; i++)
        assert_int_equal(script_of(stage, (char[]){'m', (char)('0' + i), 0})->restarts, 1);
    stage_close(stage);
}

TEST(garbage_beside_a_large_heap_is_no_failure_and_a_leak_is_one) {
    test_stage *stage = open_with_mods(0);
    assert_ok(install(stage, "demo",
                      "const live = []; for (let i = 0; i < 42e4; i++) live.push({i});"
                      "vx.on('step', () => { for (let i = 0; i < 500; i++) {"
                      "  const a = {live, big: new Uint8Array(1000)}; a.self = a; } });"));
    assert_in_range(script_of(stage, "demo")->memory_used, 44 << 20, 56 << 20);
    run_briskly(stage, 100);
    assert_int_equal(script_of(stage, "demo")->failures, 0);

    assert_ok(install(stage, "demo",
                      "const live = [new ArrayBuffer(62 << 20)], never = new Promise(() => {});"
                      "const f = async () => { await never; return live; };"
                      "setInterval(() => { for (let i = 0; i < 500; i++) f(); });"));
    stage_expect_log(stage, "mod demo: in a timer: it is out of memory");
    stage_expect_log(stage, "demo is restarted");

    assert_ok(install(stage, "demo",
                      "const live = [new ArrayBuffer(62 << 20), {}];"
                      "setTimeout(() => live.push(new ArrayBuffer(4 << 20)), 50); "
                      "setInterval(() => live);"));
    stage_expect_log(stage, "it is out of memory");
    stage_close(stage);
}

TEST(jobs_and_rejections_belong_to_the_call_that_made_them) {
    test_stage *stage = open_with_mods(0);
    assert_ok(install(stage, "demo",
                      "setTimeout(() => { Promise.reject(new Error('one')).catch(() => {});"
                      "  Promise.reject(new Error('two')); Promise.reject(new Error('three'));"
                      "  Promise.resolve().then(() => { throw new Error('four'); });"
                      "  throw new Error('first'); });"
                      "vx.on('step', () => console.log('next'));"));
    stage_expect_log(stage, "in a timer: Error: first");
    assert_false(logged(stage, "Error: one"));
    stage_expect_log(stage, "in a timer: Error: two");
    stage_expect_log(stage, "in a timer: Error: three");
    stage_expect_log(stage, "in a timer: Error: four");
    stage_expect_log(stage, "next");
    assert_int_equal(script_of(stage, "demo")->failures, 1);

    assert_ok(
        install(stage, "demo",
                "setTimeout(() => { Promise.reject(new Error('five'));"
                "  Promise.resolve().then(() => console.log('job')); for (;;); });"
                "setTimeout(() => { for (let i = 0; i < 100; i++) Promise.reject(i); }, 99);"));
    stage_expect_log(stage, "in a timer: it is over its time budget");
    stage_expect_log(stage, "job");
    stage_expect_log(stage, "in a timer: Error: five");
    stage_expect_log(stage, "in a timer: 84 more promises were rejected");
    assert_int_equal(script_of(stage, "demo")->restarts, 0);
    stage_close(stage);
}

TEST(a_failed_import_can_be_caught_and_leaves_the_rest_usable) {
    test_stage *stage = open_with_mods(0);
    stage_write_mod(stage, "demo", "a.js", "import './b.js'; import './missing.js';");
    stage_write_mod(stage, "demo", "b.js", "import './a.js';");
    stage_write_mod(stage, "demo", "c.js", "import './lib.js'; import './missing.js';");
    stage_write_mod(stage, "demo", "lib.js", "export const n = 7;");
    assert_ok(install(stage, "demo",
                      "for (const f of ['a', 'b', 'a', 'c', 'missing', 'lib'])"
                      "  try { console.log(f, (await import(`./${f}.js`)).n); }"
                      "  catch (e) { console.log(f, e.name); }"));
    stage_expect_log(stage, "demo: a ReferenceError");
    stage_expect_log(stage, "demo: b ReferenceError");
    stage_expect_log(stage, "demo: lib 7");
    assert_fails(install(stage, "demo", "globalThis.p = new Promise(() => {}); await p;"),
                 VX_ERR_INVALID, "waits at its top level");
    stage_close(stage);
}

/* How many rounds of BURN take a millisecond here. */
static uint64_t rounds_per_ms(test_stage *stage) {
    enum { ROUNDS = 3000000 };
    const uint64_t began_ms = cpu_ms();
    assert_ok(install(stage, "demo", BURN "burn(3e6);"));
    return ROUNDS / VX_MAX(cpu_ms() - began_ms, 1);
}

TEST(mods_that_take_more_than_their_share_run_less_often_and_the_rest_do_not) {
    enum { MODS = 6, STEPS = 100 };
    test_stage *stage = open_with_mods(MODS);
    char *heavy =
        vx_format(BURN "let t = 0; vx.on('step', e => { burn(%u); t += e.seconds;"
                       "  if (Math.round(t / 0.016) > 60) t = NaN, console.log('60'); });",
                  (unsigned)rounds_per_ms(stage) * 6);
    for (int i = 0; i < MODS; i++)
        assert_ok(install(stage, (char[]){'m', (char)('0' + i), 0}, heavy));
    free(heavy);
    assert_ok(install(stage, "demo", "vx.on('step', () => {});"));
    stage_run(stage, 80);
    assert_true(logged(stage, "mod m5 runs less often"));
    assert_true(logged(stage, "mod m5: 60")); /* it is told of the time that it missed */
    uint64_t taken_ns = 0;
    for (int sign = -1; sign <= 1; sign += 2) {
        for (int i = 0; i < MODS; i++)
            taken_ns +=
                (uint64_t)sign * script_of(stage, (char[]){'m', (char)('0' + i), 0})->total_ns;
        stage_run(stage, sign < 0 ? STEPS : 0);
    }
    assert_in_range(taken_ns / STEPS, 5000000, 11000000);
    assert_int_equal(script_of(stage, "demo")->share.skipped, 0);
    stage_close(stage);
}

/* ---- Generated scripts ---- */

static uint64_t first_seed = 1, seeds = 8;

#define PICK(random, list) (list)[vx_random_next(random) % VX_COUNT(list)]

/* In these, $ stands for another statement. */
static const char *const LEAVES[] = {
    "throw new Error('x');",
    "throw null;",
    "for (;;);",
    "(function f() { f(); })();",
    "[].lastIndexOf.call({length: 2 ** 53 - 1}, 1);",
    "/(a+)+$/.test('a'.repeat(50) + 'b');",
    "(7n ** 99999n).toString();",
    "new Array(1e6).fill(1).sort();",
    "keep.push(new ArrayBuffer(3e6));",
    "keep.push('x'.repeat(1e5) + keep.length);",
    "{ let s = 'x'; for (let i = 0; i < 29; i++) s += s; console.log(s); }",
    "{ const a = {big: new Uint8Array(1e5)}; a.a = a; }",
    "{ let a = []; for (let i = 0; i < 5e4; i++) a = [a]; JSON.stringify(a); a.flat(Infinity); }",
    "{ let p = {}; for (let i = 0; i < 5e4; i++) p = new Proxy(p, {}); vx.storage.set('p', p); }",
    "JSON.parse('['.repeat(1e5));",
    "eval('('.repeat(1e5));",
    "keep.push(new WeakRef({})); registry.register({}, 1);",
    "Promise.reject(new Error('r'));",
    "(async () => { await never; })();",
    "import('./a.js').catch(() => {}); import('./c.js');",
    "vx.storage.set('n', (vx.storage.get('n') ?? 0) + 1);",
    "vx.level.spawn('thing', here());",
    "vx.level.spawn(vx.mod.name == 'm0' ? 'm1:thing' : 'm0:thing', here());",
    "vx.world.setBlock([3, 3, 3], 'base:brick');",
    "Object.keys(vx.players.all()[0].getComponent('health'));",
    "vx.on('step', () => {})();",
    "Object.freeze(Object.prototype); Error.prototype.toString = null;",
};
static const char *const WRAPPERS[] = {
    "$ $",
    "for (;;) { $ }",
    "for (let i = 0; i < 100; i++) { $ }",
    "try { $ } catch { $ }",
    "try { $ } finally { $ }",
    "for (;;) try { $ } catch {}",
    "(async () => { $ })();",
    "(async () => { await 0; $ })();",
    "(async function* () { yield 1; $ })().next().then(() => { $ });",
    "new Promise(() => { $ });",
    "Promise.resolve({then() { $ }});",
    "setTimeout(() => { $ });",
    "[2, 1].sort(() => { $ });",
    "(function f() { try { f(); } catch { $ } })();",
    "throw {toString() { $ }};",
    "console.log({toJSON() { $ }});",
    "vx.world.getBlock({get x() { $ }});",
    "vx.storage.set('k', new Proxy({}, {ownKeys() { $ }}));",
    "vx.level.spawn('thing', here(), {get name() { $ }});",
    "Object.defineProperty(Error.prototype, 'name', {get() { $ }, configurable: true});",
};
static const char *const PLACES[] = {
    "vx.on('step', () => { $ });",
    "setInterval(() => { $ }, 40);",
    "vx.on('start', () => { $ });",
    "vx.on('stop', () => { $ });",
    "vx.on('start', async () => { await vx.world.hold([99, 0, 0], [99, 0, 0]); $ });",
    "vx.decorate(() => { $ }, {empty: true});",
    "hooks.made = () => { $ };",
    "hooks.update = () => { $ };",
    "hooks.end = () => { $ };",
    "hooks.reload = () => { $ };",
    "hooks.collected = () => { $ };",
    "for (const f of 'abca') try { await import(`./${f}.js`); } catch {}",
    "if (Math.random() < 0.2) { $ }",
};
static const char *const LINES_OF_IMPORTS[] = {
    "import './a.js';",
    "import './b.js';",
    "import './c.js';",
    "import './missing.js';",
    "import {no} from './a.js';",
    "export * from './b.js';",
    "await 0;",
    "await import('./a.js');",
    "import './main.js';",
    "throw 1;",
    "syntax error",
};

static void expand(vx_writer *out, vx_random *random, const char *form, int depth) {
    for (; *form; form++) {
        if (form[0] != '$' || (form[1] != ' ' && form[1]))
            vx_write_u8(out, (uint8_t)*form);
        else if (depth < 3 && vx_random_next(random) % 3)
            expand(out, random, PICK(random, WRAPPERS), depth + 1);
        else
            expand(out, random, PICK(random, LEAVES), depth + 1);
    }
}

static void install_generated(test_stage *stage, const char *mod, vx_random *random) {
    for (char name[] = "a.js"; name[0] <= 'c'; name[0]++) {
        const char *first = PICK(random, LINES_OF_IMPORTS);
        char *text = vx_format("%s %s", first, PICK(random, LINES_OF_IMPORTS));
        stage_write_mod(stage, mod, name, text);
        free(text);
    }
    vx_writer source = {0};
    expand(&source, random,
           "const keep = [], hooks = {}, never = new Promise(() => {});"
           "const registry = new FinalizationRegistry(() => hooks.collected?.());"
           "const here = () => vx.players.all()[0].position;"
           "vx.registerClass('thing', class extends vx.Actor { static persistent = false; n = 0;"
           "  constructor() { super(); hooks.made?.(); }"
           "  update() { if (++this.n > 3) this.destroy(); hooks.update?.(); }"
           "  endPlay() { hooks.end?.(); } onReload() { hooks.reload?.(); } });"
           "setInterval(() => vx.level.spawn('thing', here()), 50);",
           0);
    for (int i = 0; i < 3; i++)
        expand(&source, random, PICK(random, PLACES), 0);
    vx_write_u8(&source, 0);
    (void)install(stage, mod, (const char *)source.data); /* it may well be refused */
    vx_writer_free(&source);
}

TEST(generated_scripts_neither_stop_nor_stall_the_server) {
    test_stage *stage = open_with_mods(2);
    assert_ok(vx_config_set(stage->config, "scripts.load_budget_ms", "50"));
    assert_ok(vx_config_set(stage->config, "scripts.memory_mib", "16"));
    assert_ok(install(stage, "demo", "setInterval(() => console.log('bystander'), 200);"));
    uint64_t failures = 0;
    for (uint64_t seed = first_seed; seed < first_seed + seeds; seed++) {
        print_message("seed %u\n", (unsigned)seed);
        vx_random random = {vx_mix64(seed)};
        stage->log.size = 0;
        install_generated(stage, "m0", &random);
        install_generated(stage, "m1", &random);
        run_briskly(stage, 16);
        failures += logged(stage, "mod m0: in ") || logged(stage, "mod m1: in ");
        stage_expect_log(stage, "bystander");
        assert_int_equal(script_of(stage, "demo")->failures, 0);
    }
    assert_in_range(failures, seeds / 2, seeds);
    assert_non_null(stage_avatar(stage, "ada"));
    stage_close(stage);
}

/* With a first seed and a count, it runs only generated scripts. */
int main(int count, char **arguments) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_cannot_be_interrupted_is_abandoned_and_restarted_until_it_is_off),
        cmocka_unit_test(a_restart_runs_the_same_code_and_keeps_stored_data_and_actors),
        cmocka_unit_test(a_mod_does_not_pay_for_another_that_its_call_reaches),
        cmocka_unit_test(mods_that_hang_at_the_end_leave_the_others_their_stop),
        cmocka_unit_test(many_mods_that_hang_at_once_do_not_add_up),
        cmocka_unit_test(garbage_beside_a_large_heap_is_no_failure_and_a_leak_is_one),
        cmocka_unit_test(jobs_and_rejections_belong_to_the_call_that_made_them),
        cmocka_unit_test(a_failed_import_can_be_caught_and_leaves_the_rest_usable),
        cmocka_unit_test(mods_that_take_more_than_their_share_run_less_often_and_the_rest_do_not),
        cmocka_unit_test(generated_scripts_neither_stop_nor_stall_the_server),
    };
    if (count == 3) {
        first_seed = strtoull(arguments[1], NULL, 10);
        seeds = strtoull(arguments[2], NULL, 10);
        cmocka_set_test_filter("generated_*");
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
