#include "stage.h"

#include "proto/memory_transport.h"
#include "server/parts.h"
#include "server/scripts/runtime/runtime.h"
#include "server/scripts/scripts.h"
#include "world/level/component.h"

/* `here` is beside the player, so it is loaded. */
#define PRELUDE                                                                                   \
    "import * as vx from 'voxeld'; const here = () => { const p = vx.players.all()[0].position; " \
    "return [p.x + 2, p.y, p.z]; };"
#define GUARD(methods)                                                                             \
    "vx.registerScript('tag', class extends vx.Script { static properties = { label: 'none' }; "   \
    "});"                                                                                          \
    "vx.registerClass('guard', class extends vx.Actor { static components = { body: {}, health: "  \
    "{ max_health: 7 }, tag: {} };"                                                                \
    "static properties = { gold: { type: 'number', max: 99, replicated: true }, bag: [], home: { " \
    "x: 0, y: 0, z: 0 }, boss: { type: 'actor' } }; gold = 3;" methods "});"

static vx_err reload(test_stage *stage, const char *source) {
    char *text = vx_format(PRELUDE "%s", source);
    stage_write_mod(stage, "demo", "main.js", text);
    free(text);
    vx_script *script;
    VX_TRY(vx_scripts_prepare(stage->server->scripts, "demo", "1.0", &script));
    (void)vx_scripts_commit(stage->server->scripts,
                            script); /* without a trial, so faulty ones run too */
    return VX_OK;
}

static test_stage *open_with_player(vx_client **client) {
    test_stage *stage = stage_open("scripts.memory_mib=4", "scripts.max_failures=1");
    stage_run_script(stage, "");
    *client = stage_player(stage, "ada", (vx_network_conditions){0});
    return stage;
}

TEST(state_outlives_a_reload_a_failure_and_a_restart_without_the_code) {
    vx_client *ada;
    test_stage *stage = open_with_player(&ada);
    assert_ok(reload(
        stage,
        GUARD("beginPlay() { this.plan = { steps: [1, this] }; this.bag = ['key']; this.boss = "
              "vx.players.all()[0]; console.log('begun', this.gold, "
              "this.component('health').health); }") "vx.on('start', () => vx.level.spawn('guard', "
                                                     "here(), { name: 'Bo', properties: { gold: 5, "
                                                     "home: [1e9 + 0.5, 2, 3] }, components: { "
                                                     "tag: { label: 'red' } } }));"));
    vx_actor_id id = vx_game_level(stage->server->worlds->main)->factory->next_id - 1;
    stage_expect_log(stage, "begun 5 7\n");
    stage_until(stage, vx_client_property(ada, id, "demo:guard.gold"));

    assert_int_not_equal(reload(stage, "vx.registerClass('guard', class extends vx.Actor { static "
                                       "components = { helth: {} }; });"),
                         VX_OK);
    assert_contains(vx_error_message(), "helth");
    assert_ok(
        reload(stage, GUARD("onReload() { console.log('kept', ++this.gold, this.plan.steps[1] === "
                            "this, this.boss.name); } update() { throw new Error('broken'); }")));
    stage_expect_log(stage, "kept 6 true ada\n");
    stage_expect_log(stage, "update of demo:guard: Error: broken");
    stage_expect_log(stage, "switched off");
    assert_null(vx_level_find(vx_game_level(stage->server->worlds->main), id));

    stage_run_script(stage, "");
    stage_player(stage, "bob", (vx_network_conditions){0});
    stage_until(stage, vx_actor_store_check_dormant(stage->server->worlds->main->actor_store, id));
    assert_ok(reload(stage, GUARD("beginPlay() { console.log('back', this.name, this.gold, "
                                  "this.bag[0], this.home.x, this.component('tag').label); }")));
    stage_expect_log(stage, "back Bo 6 key 1000000000.5 red\n");
    stage_close(stage);
}

TEST(wrong_arguments_throw_and_components_have_the_whole_life_cycle) {
    vx_client *ada;
    test_stage *stage = open_with_player(&ada);
    assert_ok(reload(
        stage,
        GUARD("") "const seen = new Set(); class Spy extends vx.Component {}"
                  "for (const name of ['onAttach', 'beginPlay', 'update', 'tick', 'endPlay', "
                  "'onDestroy']) Spy.prototype[name] = () => seen.add(name);"
                  "vx.registerComponent('spy', Spy);"
                  "const refused = list => list.map(f => { try { f(); return 0; } catch { return "
                  "1; } }).join('');"
                  "vx.on('start', () => { const a = vx.level.spawn('guard', here()), from = "
                  "a.position.x; a.attach('spy'); a.steer([1, 0, 0]);"
                  "console.log(refused([() => a.gold = NaN, () => a.gold = 100, () => a.position = "
                  "[0, Infinity, 0], () => a.attach('tag'), () => a.detach('guard'),"
                  "() => a.component('health').helth = 1, () => a.bag = ['x'.repeat(3000)], () => "
                  "new vx.Actor(), () => vx.level.spawn('base:player', here()), () => "
                  "a.component('health').health = 2]));"
                  "setTimeout(() => { console.log('moved', a.position.x > from + 0.5, "
                  "a.component('health').health, vx.level.within(here(), 20, 'guard')[0] === a); "
                  "a.destroy(); }, 500);"
                  "setTimeout(() => console.log([...seen].join(), a.alive, refused([() => "
                  "a.gold]), vx.level.count('guard')), 600); });"));
    stage_expect_log(stage, "1111111110\n");
    stage_expect_log(stage, "moved true 2 true\n");
    stage_expect_log(stage, "onAttach,beginPlay,update,tick,endPlay,onDestroy false 1 0\n");
    stage_close(stage);
}

static const char *const mistakes[][2] = {
    {"throw new Error('oops');", "oops"},
    {"for (;;);", "time budget"},
    {"for (const all = [];;) all.push(new ArrayBuffer(1e6));", "out of memory"}};

static void expect_report(test_stage *stage, const char *where, size_t mistake) {
    stage_expect_log(stage, where);
    stage_expect_log(stage, mistakes[mistake][1]);
    stage_expect_log(stage, "main.js:1");
}

/* Takes an actor that has the faulty callback through its whole life. */
static void live_with(test_stage *stage, const char *kind, const char *callback, size_t mistake) {
    const bool is_actor = strcmp(kind, "Actor") == 0;
    char *source = vx_format(
        "class Bad extends vx.%s { static persistent = false; %s %s } }; vx.register%s('bad', Bad);"
        "vx.registerClass('box', class extends vx.Actor { static persistent = false; "
        "static components = { %s }; });",
        kind, callback, mistakes[mistake][0], is_actor ? "Class" : kind, is_actor ? "" : "bad: {}");
    assert_ok(reload(stage, source));
    vx_level *level = vx_game_level(stage->server->worlds->main);
    vx_actor *avatar = stage_actor(stage, "ada");
    vx_spawn_def def = vx_spawn_def_at(avatar->motion.position);
    vx_actor_ref box;
    assert_ok(vx_level_spawn(level, is_actor ? "demo:bad" : "demo:box", &def, &box));
    stage_run(stage, 2);
    if (strstr(callback, "onReload"))
        assert_ok(reload(stage, source));
    free(source);
    if (vx_actor_deref(box)) {
        vx_components_use(level, box.actor, avatar);
        vx_level_destroy_actor(level, box.actor);
    }
    expect_report(stage, "of demo:bad", mistake);
    if (strstr(callback, "onUse")) { /* which a player causes */
        stage_until(stage, !stage->server->scripts->causes.owed_ns);
        assert_non_null(vx_scripts_find(stage->server->scripts, "demo")->script);
    } else {
        stage_expect_log(stage, "switched off");
    }
}

TEST(no_mistake_in_any_callback_stops_the_server) {
    enum { OF_EVERY_KIND = 6 };
    const char *callbacks[] = {"constructor() { super();",
                               "beginPlay() {",
                               "update() {",
                               "onUse() {",
                               "endPlay() {",
                               "onReload() {",
                               "onAttach() {",
                               "tick() {",
                               "onDestroy() {"};
    vx_client *ada;
    test_stage *stage = open_with_player(&ada);
    for (size_t mistake = 0; mistake < VX_COUNT(mistakes); mistake++) {
        for (size_t i = 0; i < VX_COUNT(callbacks); i++)
            live_with(stage, "Component", callbacks[i], mistake);
        for (size_t i = 0; i < OF_EVERY_KIND; i++) {
            live_with(stage, "Script", callbacks[i], mistake);
            live_with(stage, "Actor", callbacks[i], mistake);
        }
    }
    assert_non_null(stage_avatar(stage, "ada"));
    stage_close(stage);
}

TEST(no_mistake_in_a_timer_or_a_promise_or_while_loading_stops_the_server) {
    const char *callers[] = {
        "setTimeout(err, 20);", "setInterval(err, 20);",
        "vx.on('start', () => { Promise.resolve().then(err); });",
        "vx.on('start', () => { vx.world.hold([999, 0, 0], [999, 0, 0]).then(err); });", "err();"};
    vx_client *ada;
    test_stage *stage = open_with_player(&ada);
    assert_ok(vx_config_set(stage->config, "scripts.load_budget_ms", "500"));
    for (size_t i = 0; i < VX_COUNT(callers) * VX_COUNT(mistakes); i++) {
        char *source = vx_format("function err() { %s } %s", mistakes[i % 3][0], callers[i / 3]);
        if (i / 3 + 1 < VX_COUNT(callers)) {
            assert_ok(reload(stage, source));
            expect_report(stage, "mod demo: ", i % 3);
            stage_expect_log(stage, "switched off");
        } else {
            assert_int_not_equal(reload(stage, source), VX_OK);
            assert_contains(vx_error_message(), mistakes[i % 3][1]);
            assert_contains(vx_error_message(), "main.js:1");
        }
        free(source);
    }
    assert_non_null(stage_avatar(stage, "ada"));
    stage_close(stage);
}

TEST(a_mistake_while_the_server_stops_loses_no_edit) {
    const char *const lasts[][2] = {{"endPlay of demo:box", "endPlay"}, {"the event stop", "last"}};
    test_stage *stage = stage_open("scripts.memory_mib=4");
    stage_run_script(stage, "");
    for (size_t i = 0; i < VX_COUNT(lasts) * VX_COUNT(mistakes); i++) {
        const test_guest *guest = guest_login(stage, NULL, (char[]){(char)('a' + i), 0});
        char *source =
            vx_format("class Box extends vx.Actor { static persistent = false; %s() { %s } }"
                      "vx.registerClass('box', Box); vx.on('stop', () => Box.prototype.last?.());"
                      "vx.on('start', e => e.reloaded && vx.level.spawn('box', here()));",
                      lasts[i / 3][1], mistakes[i % 3][0]);
        assert_ok(reload(stage, source));
        free(source);
        stage_run(stage, 4);
        const vx_ivec3 at = vx_i3((int32_t)i, 5, 0);
        stage_fill(stage, at, at, "brick");
        stage_write_mod(stage, "demo", "main.js", "");
        stage_restart(stage);
        expect_report(stage, lasts[i / 3][0], i % 3);
        guest_expect_goodbye(stage, guest, "stopping", "");
        guest_login(stage, &guest->keys, (char[]){(char)('a' + i), 0});
        assert_int_equal(stage_block(stage, at), stage_block_named(stage, "brick"));
    }
    stage_close(stage);
}

TEST(spawns_past_the_cap_are_refused_and_touch_nobody) {
    test_stage *stage = stage_open("world.max_actors=20");
    stage_run_script(stage, "");
    const vx_client *ada = stage_player(stage, "ada", (vx_network_conditions){0});
    const vx_actor_ref avatar = stage_avatar(stage, "ada")->actor;
    assert_ok(reload(stage,
                     "vx.on('start', () => { const made = []; let refused = 0;"
                     "for (let i = 0; i < 100; i++)"
                     "  try { made.push(vx.level.spawn('base:trigger', here())); }"
                     "  catch (e) { refused += e.message.includes('limit'); }"
                     "setTimeout(() => console.log('alive', made.filter(a => a.alive).length,"
                     "  'refused', refused), 500); });"));
    stage_expect_log(stage, "alive 20 refused 80\n");
    assert_int_equal(guest_login(stage, NULL, "bob")->counts[VX_PACKET_JOIN], 1);
    assert_int_equal(vx_game_level(stage->server->worlds->main)->actors.count, 22);
    assert_non_null(vx_actor_deref(avatar));
    assert_int_equal(vx_client_phase_of(ada), VX_CLIENT_PLAYING);
    stage_close(stage);
}

TEST(a_player_sent_into_unloaded_ground_comes_out_of_it) {
    vx_client *ada;
    test_stage *stage = open_with_player(&ada);
    assert_ok(reload(stage, "vx.on('start', () => { const p = vx.players.all()[0], y = "
                            "p.position.y; p.teleport([5000.5, y - 3, 0.5]);"
                            "setInterval(() => p.grounded && console.log('at', p.position.x, "
                            "Math.abs(p.position.y - y) < 1)); });"));
    stage_expect_log(stage, "at 5000.5 true\n");
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(state_outlives_a_reload_a_failure_and_a_restart_without_the_code),
        cmocka_unit_test(wrong_arguments_throw_and_components_have_the_whole_life_cycle),
        cmocka_unit_test(no_mistake_in_any_callback_stops_the_server),
        cmocka_unit_test(no_mistake_in_a_timer_or_a_promise_or_while_loading_stops_the_server),
        cmocka_unit_test(a_mistake_while_the_server_stops_loses_no_edit),
        cmocka_unit_test(spawns_past_the_cap_are_refused_and_touch_nobody),
        cmocka_unit_test(a_player_sent_into_unloaded_ground_comes_out_of_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
