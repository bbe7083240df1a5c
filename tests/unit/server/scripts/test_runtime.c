#include "support/test.h"

#include <sys/mman.h>

#include "core/log.h"
#include "server/scripts/runtime/loading.h"
#include "server/scripts/scripts.h"
#include "server/settings/settings.h"

static vx_config *config;
static vx_resources *resources;
static vx_script *script;
static char logged[VX_ERROR_MESSAGE_SIZE];

static void keep_line(void *user, vx_log_level level, const char *line) {
    (void)user, (void)level;
    strncpy(logged, line, sizeof logged - 1);
}

static vx_err load(const char *main_js) {
    const char *folder = test_scratch_dir();
    test_write_file(folder, "game/demo/main.js", main_js);
    test_write_file(folder, "game/demo/lib/a.js", "export { b } from '../b.js';");
    test_write_file(folder, "game/demo/b.js",
                    "\xef\xbb\xbf"
                    "export const b = 7;\r\n");
    test_write_file(folder, "game/other/main.js", "export const secret = 1;");
    vx_vfs *vfs;
    assert_ok(vx_vfs_create(&(vx_dirs){.data = (char *)folder}, &vfs));
    resources = vx_resources_create(vfs);
    vx_vfs_release(vfs);
    config = vx_server_config_create();
    assert_ok(vx_config_set(config, "scripts.memory_mib", "4"));
    assert_ok(vx_config_set(config, "scripts.load_budget_ms", "200"));
    vx_log_set_sink(keep_line, NULL);
    script = NULL;
    return vx_script_load(
        &(vx_script_def){"demo", "1.0", resources, .limits = vx_script_limits_bind(config)},
        &script);
}

static void unload(void) {
    vx_script_destroy(script);
    vx_resources_destroy(resources);
    vx_config_destroy(config);
}

/* Calls globalThis.f in a new step. */
static bool call_f(void) {
    if (script->state == VX_SCRIPT_LOADING)
        script->state = VX_SCRIPT_RUNNING;
    vx_script_begin_step(script);
    JSValue global = JS_GetGlobalObject(script->js);
    JSValue function = JS_GetPropertyStr(script->js, global, "f");
    bool succeeded =
        vx_script_enter(script) &&
        vx_script_leave(script, JS_Call(script->js, function, JS_UNDEFINED, 0, NULL), "f");
    JS_FreeValue(script->js, function);
    JS_FreeValue(script->js, global);
    return succeeded;
}

static void expect_logged(const char *words) {
    if (!strstr(logged, words))
        fail_msg("\"%s\" does not hold \"%s\"", logged, words);
}

TEST(a_mod_imports_the_api_and_its_own_files) {
    assert_ok(load("import { mod } from 'voxeld'; import { b } from './lib/a.js';\n"
                   "console.log(mod.name, mod.version, {b}, typeof std, typeof os);"));
    expect_logged("mod demo: demo 1.0 {\"b\":7} undefined undefined");
    unload();
}

TEST(a_mod_that_cannot_load_says_where_and_why) {
    static const char *const cases[][2] = {
        {"\n\nlet x = ;", "demo/main.js:3"},
        {"\nnull.x", "demo/main.js:2"},
        {"throw 5", "5 (no stack"},
        {"for (;;) try { for (;;); } catch {}", "over its time budget of 200 ms"},
        {"const f = async () => { await 0; f(); }; f();", "over its time budget"},
        {"const a = []; for (;;) a.push(new Array(1000).fill(0));", "out of memory"},
        {"(function f() { f(); })()", "stack overflow"},
        {"await new Promise(() => {})", "waits at its top level"},
        {"import '../other/main.js'", "cannot import"},
        {"import './lib/../../other/main.js'", "cannot import"},
        {"import '/etc/passwd'", "cannot import"},
        {"import 'os'", "cannot import"},
        {"import './nothing.js'", "demo/nothing.js"},
        {"import { nothing } from 'voxeld'", "nothing"},
    };
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        assert_fails(load(cases[i][0]), VX_ERR_INVALID, cases[i][1]);
        unload();
    }
}

TEST(a_failing_callback_is_logged_with_its_line_until_the_mod_is_off) {
    static const struct {
        const char *source, *words;
        int calls;
    } cases[] = {
        {"globalThis.f = () => {\nthrow new Error('oops'); }", "Error: oops", 10},
        {"globalThis.f = async () => { await 0;\nthrow new Error('late'); }", "Error: late", 10},
        {"globalThis.f = () => {\nfor (;;) {} }", "over its time budget", 3},
    };
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        assert_ok(load(cases[i].source));
        for (int call = 0; call < cases[i].calls; call++) {
            assert_int_not_equal(script->state, VX_SCRIPT_FAILED);
            assert_false(call_f());
            expect_logged(cases[i].words);
            expect_logged("demo/main.js:");
        }
        assert_int_equal(script->state, VX_SCRIPT_FAILED);
        assert_in_range(script->memory_used, 0, 5 << 20);
        unload();
    }
}

TEST(handled_errors_and_garbage_are_no_failures) {
    assert_ok(load(
        "const bad = async () => { throw new Error('x'); };\n"
        "globalThis.f = async () => { try { await bad(); } catch {}\n"
        "for (let i = 0; i < 50; i++) { const a = {big: new Uint8Array(20000)}; a.self = a; } }"));
    for (int call = 0; call < 30; call++)
        assert_true(call_f());
    unload();
}

TEST(a_call_that_holds_too_much_is_interrupted_and_only_a_leak_drops_the_heap) {
    assert_ok(load("const kept = [];\n"
                   "let leak = false; globalThis.f = () => { const a = leak ? kept : [];\n"
                   "leak = true; for (;;) a.push({}); }"));
    assert_ok(vx_config_set(config, "scripts.budget_ms", "1000")); /* memory must run out first */
    for (int call = 0; call < 2; call++) {
        assert_false(call_f());
        expect_logged("out of memory (scripts.memory_mib is 4) at");
        assert_int_equal(script->wants_restart, call == 1);
    }
    unload();
}

static int *forbidden;

/* It does not pause the sandbox, so it counts as the engine's own code. */
static JSValue crash(JSContext *js, JSValueConst self, int count, JSValueConst *arguments) {
    (void)self, (void)count, (void)arguments;
    return JS_NewInt32(js, *forbidden);
}

TEST(a_crash_in_the_engine_costs_only_the_heap) {
    forbidden = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int round = 0; round < 2; round++) {
        assert_ok(load("globalThis.f = () => [2, 1].sort(crash);"));
        JSValue global = JS_GetGlobalObject(script->js);
        JS_DefinePropertyValueStr(script->js, global, "crash",
                                  JS_NewCFunction(script->js, crash, "crash", 0), JS_PROP_C_W_E);
        JS_FreeValue(script->js, global);
        assert_false(call_f());
        expect_logged("in f: it made the JavaScript engine fail");
        assert_true(script->wants_restart);
        unload();
    }
    munmap(forbidden, 4096);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crash_in_the_engine_costs_only_the_heap),
        cmocka_unit_test(a_mod_imports_the_api_and_its_own_files),
        cmocka_unit_test(a_mod_that_cannot_load_says_where_and_why),
        cmocka_unit_test(a_failing_callback_is_logged_with_its_line_until_the_mod_is_off),
        cmocka_unit_test(a_call_that_holds_too_much_is_interrupted_and_only_a_leak_drops_the_heap),
        cmocka_unit_test(handled_errors_and_garbage_are_no_failures),
    };
    /* The crash comes first: cmocka resets the signal handlers after each test. */
    return cmocka_run_group_tests(tests, NULL, NULL);
}
