/* NaN and the infinities, wherever a script, a command or a setting takes a number. A guest
 * watches, and fails on any packet that holds one. */
#include "caller.h"

#include "server/game/game.h"
#include "server/parts.h"
#include <stdio.h>

static const char *const bad_words[] = {"nan", "inf", "-inf", "1e999"};

/* Each works when `n` is 1. `v` is a vector with `n` on one axis. */
static const char uses[] =
    "a.position = v; a.velocity = v; a.look = v; a.teleport(v); a.steer(v); a.distanceTo(v);"
    "a.hurt(n); a.setAnimationParameter('open', n); a.number = n; a.vector = v; a.json = [n];"
    "a.component('body').weight = n; a.component('trigger').size = v;"
    "a.attach('audio_source', {sound: 'base:hum', volume: n}), a.detach('audio_source');"
    "a.playSound('base:hum', {volume: n}); a.playSound('base:hum', {pitch: n});"
    "a.playSound('base:hum', {range: n}); p.speed = n; p.jump = n; p.velocity = v; p.look = v;"
    "p.storage.set('k', n); vx.storage.set('k', {deep: [n]});"
    "level.spawn('thing', v); level.spawn('thing', o, {look: v});"
    "level.spawn('thing', o, {velocity: v}); level.spawn('thing', o, {properties: {number: n}});"
    "level.spawn('thing', o, {components: {body: {weight: n}}}); level.find(n);"
    "level.within(v, 1); level.within(o, n); w.setSpawn(v); w.hold(v, o); w.hold(o, v);"
    "w.getBlock(v); w.getOrientation(v); w.setBlock(v, 'base:air');"
    "w.setBlock([9, 9, 9], 'base:brick', n); w.fill(v, o, 'base:air'); w.fill(o, v, 'base:air');"
    "w.getBlocks(v, o); w.getBlocks(o, v); w.setBlocks(v, w.getBlocks(o, o));"
    "w.setBlocks(o, {...w.getBlocks(o, o), size: v}); w.ray(v, o, 1); w.ray(o, v, 1);"
    "w.ray(o, o, n); w.light(v); w.field(v); w.biome(v); w.isProtected(v);"
    "w.playSound('base:hum', v); w.playSound('base:hum', o, {volume: n});"
    "setTimeout(() => {}, n); setInterval(() => {}, n)";

static const char script[] =
    "const {level, world: w} = vx, o = [1, 1, 1];"
    "vx.registerClass('thing', class extends vx.Actor {"
    "  static components = {body: {}, health: {}, trigger: {}, animator: {model: 'door'}};"
    "  static properties = {number: {type: 'number', replicated: true}, json: [],"
    "                       vector: {type: 'vector', replicated: true}}; });"
    "const works = (use, p, n, axis) => {"
    "  const v = [1, 1, 1], a = level.actors('thing')[0] ?? level.spawn('thing', o);"
    "  v[axis] = n;"
    "  try { eval(use); return true; } catch (e) { if (n == 1) console.log(e); return false; } };"
    "vx.registerCommand('bad', {run(_, [number]) {"
    "  const use = uses[number], p = vx.players.all()[0];"
    "  return !works(use, p, 1, 0) || [NaN, Infinity, -Infinity].some(n =>"
    "    [0, 1, 2].some(i => works(use, p, n, i))) ? 'wrong: ' + use : 'passed'; }});"
    "vx.registerCommand('extreme', {run(_, [word, number]) {"
    "  const use = uses[number], p = vx.players.all()[0], n = Number(word);"
    "  if (!/fill|hold|Spawn/.test(use))"
    "    works(use, p, n, 0), works(use.replace(/\\bv\\b/, '[n, n, n]'), p, n, 0);"
    "  return 'passed'; }});"
    "vx.on('hit', e => { e.damage = NaN; });";

static test_stage *open_with_script(test_guest **guest) {
    test_stage *stage = stage_open("server.view_distance=2");
    stage_write_mod(
        stage, "demo", "models/door.json",
        "{\"format\": 1, \"parts\": {\"leaf\": {}}, \"clips\": {\"rest\": {\"duration\": 1}},"
        "\"animation\": {\"parameters\": {\"open\": 0}, \"states\": {\"rest\": {\"clip\": "
        "\"rest\"}}}}");
    char *source = vx_format("const uses = `%s`.split(';'); %s", uses, script);
    stage_run_script(stage, source);
    free(source);
    *guest = guest_login(stage, NULL, "Ann");
    stage_run(stage, 10);
    return stage;
}

/* A step for each use: all of them in one are over the budget under a sanitizer. */
static void try_each_use(test_stage *stage, const char *command) {
    int number = 0;
    for (const char *use = uses; use; use = strchr(use + 1, ';')) {
        char *line = vx_format("%s %d", command, number++);
        OPERATOR(line, "", "passed");
        free(line);
        stage_run(stage, 1);
    }
}

/* Records that hold NaN do not read back. */
static void close_after_reading_back(test_stage *stage, const test_guest *guest) {
    stage_run(stage, 20);
    assert_false(guest->closed);
    char *count = vx_copy_string(caller_ask(stage, NULL, "count")->text);
    stage_restart(stage);
    assert_int_equal(guest_login(stage, &guest->keys, "Ann")->counts[VX_PACKET_JOIN], 1);
    stage_run(stage, 20);
    assert_string_equal(caller_ask(stage, NULL, "count")->text, count);
    OPERATOR("status", "", "chunks_damaged 0");
    free(count);
    stage_close(stage);
}

TEST(every_number_of_the_script_api_refuses_them) {
    test_guest *guest;
    test_stage *stage = open_with_script(&guest);
    try_each_use(stage, "bad");
    guest_login(stage, NULL, "Bob");
    vx_write_hit(guest_outbox(guest, VX_CHANNEL_MAIN),
                 &(vx_hit_packet){++guest->requests, stage_actor(stage, "Bob")->id, 0});
    stage_expect_log(stage, "damage must be a finite number");
    OPERATOR("kick Bob", "", "");
    close_after_reading_back(stage, guest);
}

TEST(extreme_numbers_do_not_turn_into_them) {
    test_guest *guest;
    test_stage *stage = open_with_script(&guest);
    const char *const lines[] = {"extreme 0",    "extreme 1e-320", "extreme 1e-23", "extreme 1e12",
                                 "extreme 3e38", "extreme -1e39",  "extreme 1e308"};
    for (size_t i = 0; i < VX_COUNT(lines); i++)
        try_each_use(stage, lines[i]);
    close_after_reading_back(stage, guest);
}

static void expect_refusals(test_stage *stage, const char *format) {
    for (size_t i = 0; i < VX_COUNT(bad_words); i++) {
        char line[200];
        snprintf(line, sizeof line, format, bad_words[i]);
        const test_answer *answer = caller_ask(stage, NULL, line);
        if (!answer->error[0] || !strstr(answer->text, bad_words[i]))
            fail_msg("%s: %s", line, answer->text);
    }
}

TEST(every_property_argument_and_setting_refuses_them) {
    test_guest *guest;
    test_stage *stage = open_with_script(&guest);
    OPERATOR("spawn demo:thing 3 0 3", "", "");
    OPERATOR("attach @ controller", "", "");
    OPERATOR("attach @ audio_source", "", "");
    VX_EACH (type, &stage->server->worlds->main->engine->factory->component_types)
        for (size_t i = 0; i < (*type)->property_count; i++) {
            const vx_property *property = &(*type)->properties[i];
            const bool three = property->type == VX_VALUE_VEC3 || property->type == VX_VALUE_DVEC3;
            const bool one = property->type == VX_VALUE_FLOAT || property->type == VX_VALUE_DOUBLE;
            char *format = vx_format("set @ %s.%s %s%%s", (*type)->id.text, property->name,
                                     three ? "1,1," : "");
            if ((one || three) && !(property->flags & VX_READ_ONLY))
                expect_refusals(stage, format);
            free(format);
        }
    const char *const formats[] = {"teleport @ 0 %s 0",
                                   "move @ 0 0 %s",
                                   "spawn walker %s 0 0",
                                   "actors near 0 0 0 %s",
                                   "pick near 0 0 0 %s",
                                   "sound hum %s 0 0",
                                   "sound hum 0 0 0 %s",
                                   "sound hum 0 0 0 1 %s",
                                   "sound hum 0 0 0 1 1 %s",
                                   "animate play @ rest %s",
                                   "animate set @ open %s",
                                   "profile %s",
                                   "set @ animator.parameters open=%s"};
    for (size_t i = 0; i < VX_COUNT(formats); i++)
        expect_refusals(stage, formats[i]);
    for (size_t i = 0; i < vx_server_setting_count * VX_COUNT(bad_words); i++) {
        const vx_setting *setting = &vx_server_settings[i / VX_COUNT(bad_words)];
        if (setting->type == VX_SETTING_FLOAT)
            assert_int_not_equal(
                vx_config_set(stage->config, setting->key, bad_words[i % VX_COUNT(bad_words)]),
                VX_OK);
    }
    close_after_reading_back(stage, guest);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_number_of_the_script_api_refuses_them),
        cmocka_unit_test(extreme_numbers_do_not_turn_into_them),
        cmocka_unit_test(every_property_argument_and_setting_refuses_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
