#include "stage.h"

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
    VX_TRY(vx_scripts_prepare(stage->server, "demo", "1.0", &script));
    vx_scripts_commit(stage->server, script);
    return VX_OK;
}

static test_stage *open_with_player(vx_client **client) {
    test_stage *stage =
        stage_open("scripts.memory_mib=4", "scripts.budget_ms=100", "scripts.max_failures=1");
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
    vx_actor_id id = vx_server_level(stage->server)->next_id - 1;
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
    assert_null(vx_level_find(vx_server_level(stage->server), id));

    stage_run_script(stage, "");
    stage_player(stage, "bob", (vx_network_conditions){0});
    stage_until(stage, vx_keeper_check_dormant(stage->server->keeper, id));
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

TEST(no_mistake_in_any_callback_stops_the_server) {
    const char *callbacks[] = {"constructor() { super();",
                               "onAttach() {",
                               "beginPlay() {",
                               "update() {",
                               "tick() {",
                               "onUse() {",
                               "endPlay() {",
                               "onDestroy() {"};
    const char *mistakes[][2] = {
        {"throw new Error('oops');", "oops"},
        {"for (;;);", "time budget"},
        {"for (const all = [];;) all.push(new ArrayBuffer(1e6));", "out of memory"}};
    vx_client *ada;
    test_stage *stage = open_with_player(&ada);
    vx_level *level = vx_server_level(stage->server);
    for (size_t i = 0; i < VX_COUNT(callbacks) * VX_COUNT(mistakes); i++) {
        char *source =
            vx_format("vx.registerComponent('bad', class extends vx.Component { %s %s } });"
                      "vx.registerClass('box', class extends vx.Actor { static persistent = false; "
                      "static components = { bad: {} }; });",
                      callbacks[i / 3], mistakes[i % 3][0]);
        assert_ok(reload(stage, source));
        free(source);
        vx_actor *avatar = stage_avatar(stage, "ada");
        vx_spawn_def def = vx_spawn_def_at(avatar->motion.position);
        vx_actor_ref box;
        assert_ok(vx_level_spawn(level, "demo:box", &def, &box));
        stage_run(stage, 2);
        if (vx_actor_deref(box)) {
            vx_components_use(level, box.actor, avatar);
            vx_level_destroy_actor(level, box.actor);
        }
        stage_expect_log(stage, "of demo:bad");
        stage_expect_log(stage, mistakes[i % 3][1]);
        stage_expect_log(stage, "main.js:1");
        stage_expect_log(stage, "switched off");
    }
    assert_non_null(stage_connection(stage, "ada"));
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
        cmocka_unit_test(a_player_sent_into_unloaded_ground_comes_out_of_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
