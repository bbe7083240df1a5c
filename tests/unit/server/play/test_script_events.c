#include "stage.h"

#include "proto/memory_transport.h"
#include "server/parts.h"
#include "server/scripts/runtime/runtime.h"
#include "server/scripts/scripts.h"
#include "world/components/health.h"

static const vx_ivec3 NEAR = {{2, 0, 2}}, GROUND = {{2, -1, 2}};

static const char *refusal_of(test_stage *stage, vx_client *client, uint32_t request) {
    stage_until(stage, vx_client_request_fate(client, request) != VX_REQUEST_PENDING);
    bool refused = vx_client_request_fate(client, request) == VX_REQUEST_REFUSED;
    return refused ? vx_client_refusal(client) : "accepted";
}

static const char *touch(test_stage *stage, vx_client *client, const char *name,
                         int (*act)(vx_client *, uint64_t, uint32_t *)) {
    uint32_t request;
    stage_run(stage, 20);
    assert_int_equal(act(client, stage_actor(stage, name)->id, &request), 0);
    return refusal_of(stage, client, request);
}

static float health_of(const test_stage *stage, const char *name) {
    return vx_health_of(vx_game_level(stage->server->worlds->main), stage_actor(stage, name))
        ->health;
}

static void reload(test_stage *stage, const char *mod) {
    vx_script *script;
    vx_resources_soft_purge(stage->server->assets->resources);
    assert_ok(vx_scripts_prepare(stage->server->scripts, mod, "1.0", &script));
    (void)vx_scripts_commit(stage->server->scripts,
                            script); /* without a trial, so a faulty one runs too */
}

TEST(a_visit_is_told_from_start_to_stop) {
    test_stage *stage = stage_open(NULL);
    stage_run_script(
        stage,
        "const {on, players} = vx, log = console.log; let key, steps = 0;"
        "on('start', e => log('start', e.reloaded, players.all().length));"
        "on('stop', e => log('stop', e.reloading));"
        "const off = on('step', e => { log('step', ++steps, e.seconds); off(); });"
        "on('login', e => { key = e.key; if (e.name == 'Eve') e.veto('not you\\x1b'); });"
        "on('join', ({player: p}) => log('join', p.name, p.key == key, p instanceof vx.Player,"
        "  players.find('ANN') === p, p.eye.y.toFixed(2), steps));"
        "on('leave', e => log('leave', e.player.name, players.all().length));"
        "try { on('jion', log); } catch (e) { log(e.message); }");
    stage_expect_log(stage, "the nearest is \"join\"");
    stage_expect_log(stage, "start false 0");
    stage_expect_log(stage, "step 1 0.016");
    guest_expect_goodbye(stage, guest_login(stage, NULL, "Eve"), "vetoed", "not you\\x1b");
    guest_login(stage, NULL, "Ann");
    stage_expect_log(stage, "join Ann true true true 1.62 1");
    reload(stage, "demo");
    stage_expect_log(stage, "stop true");
    stage_expect_log(stage, "start true 1");
    stage_restart(stage);
    stage_expect_log(stage, "leave Ann 0");
    stage_expect_log(stage, "stop false");
    stage_close(stage);
}

TEST(a_veto_stops_the_edit_and_later_handlers) {
    test_stage *stage = stage_open(NULL);
    stage_write_mod(stage, "later", "main.js",
                    "import {on} from 'voxeld'; let asked = 0; on('place', () => asked++);"
                    "on('placed', e => console.log('placed', e.id, e.at, e.orientation, asked));"
                    "on('removed', e => console.log('removed', e.player.name, e.id));");
    stage_run_script(
        stage,
        "vx.on('place', e => { if (e.id == 'base:glass') e.veto('no glass');"
        "else setTimeout(() => { try { e.veto(); } catch (e) { console.log(e.message); } }); });"
        "vx.on('remove', e => e.at.y < 0 && e.veto());"
        "vx.on('chat', e => e.text.includes('darn') && e.veto('language'));");
    test_guest *guest = guest_login(stage, NULL, "Ann");
    assert_string_equal(guest_place(stage, guest, NEAR, stage_block_named(stage, "glass"))->reason,
                        "no glass");
    assert_int_equal(stage_block(stage, NEAR), VX_AIR);
    assert_contains(guest_remove(stage, guest, GROUND)->reason, "the mod demo does not allow");
    assert_true(guest_place(stage, guest, NEAR, stage_block_named(stage, "stone"))->accepted);
    stage_expect_log(stage, "placed base:stone {\"x\":2,\"y\":0,\"z\":2} 0 1");
    stage_expect_log(stage, "too late to veto");
    assert_true(guest_remove(stage, guest, NEAR)->accepted);
    stage_expect_log(stage, "removed Ann base:stone");
    vx_write_say(guest_outbox(guest, VX_CHANNEL_MAIN), &(vx_say_packet){"darn it"});
    stage_until(stage, guest->counts[VX_PACKET_CHAT]);
    assert_string_equal(guest->latest[VX_PACKET_CHAT].chat.text, "Not sent: language");
    stage_close(stage);
}

TEST(hits_uses_and_deaths_can_be_changed_or_vetoed) {
    test_stage *stage = stage_open(NULL);
    stage_run_script(
        stage, "let hits = 0, deaths = 0;"
               "vx.on('hit', e => ++hits == 1 ? e.veto('truce') : e.damage *= hits == 2 ? 2 : 100);"
               "vx.on('use', e => e.veto(e.target.name + ' is busy'));"
               "vx.on('death', e => ++deaths == 1 ? e.veto() :"
               "  console.log(e.attacker.name, 'killed', e.actor.name));"
               "vx.on('respawn', e => console.log(e.player.name, 'is back'));");
    vx_client *ann = stage_player(stage, "Ann", (vx_network_conditions){0});
    guest_login(stage, NULL, "Bob");
    assert_string_equal(touch(stage, ann, "Bob", vx_client_use), "Bob is busy");
    assert_string_equal(touch(stage, ann, "Bob", vx_client_hit), "truce");
    assert_string_equal(touch(stage, ann, "Bob", vx_client_hit), "accepted");
    assert_true(health_of(stage, "Bob") == 12);
    touch(stage, ann, "Bob", vx_client_hit);
    stage_until(stage, health_of(stage, "Bob") == 1);
    touch(stage, ann, "Bob", vx_client_hit);
    stage_expect_log(stage, "Ann killed Bob");
    stage_expect_log(stage, "Bob is back");
    stage_close(stage);
}

static vx_actor_ref spawn_at_player(test_stage *stage, const char *class_id) {
    vx_spawn_def def = vx_spawn_def_at(stage_actor(stage, "Ann")->motion.position);
    vx_actor_ref actor = {0};
    assert_ok(vx_level_spawn(vx_game_level(stage->server->worlds->main), class_id, &def, &actor));
    return actor;
}

TEST(handlers_may_destroy_the_actors_of_their_event) {
    test_stage *stage = stage_open(NULL);
    stage_run_script(
        stage,
        "const log = console.log;"
        "vx.on('overlap', e => { log(e.actor.name, 'in', e.entered); e.trigger.destroy(); });"
        "vx.on('death', e => { log(e.actor.classId, 'dies'); e.actor.destroy(); });"
        "vx.on('animation', e => log(e.actor.name, e.name));");
    vx_client *ann = stage_player(stage, "Ann", (vx_network_conditions){0});
    vx_actor_ref trigger = spawn_at_player(stage, "base:trigger");
    stage_expect_log(stage, "Ann in true");
    vx_actor_ref walker = spawn_at_player(stage, "base:walker");
    stage_run(stage, 2);
    vx_health_hurt(vx_game_level(stage->server->worlds->main), walker.actor, 1000, NULL);
    stage_expect_log(stage, "base:walker dies");
    assert_null(vx_actor_deref(trigger));
    assert_null(vx_actor_deref(walker));
    vx_client_steer(ann, &(vx_controls){.move = {1, 0, 0}});
    stage_expect_log(stage, "Ann footstep");
    stage_close(stage);
}

static void expect_failure(test_stage *stage, const char *event, const char *cause) {
    char *words = vx_format("mod demo: in %s: %s", event, cause);
    stage_expect_log(stage, words);
    stage_expect_log(stage, "main.js:1");
    free(words);
}

/* Every event meets the mistake once. */
static void survive(const char *mistake, const char *cause) {
    test_stage *stage = stage_open("scripts.max_failures=1000", "scripts.memory_mib=4",
                                   "players.hit_damage=100", "server.view_distance=2");
    stage_write_mod(stage, "demo", "mod.conf", "unguarded = place remove hit use chat login\n");
    char *source =
        vx_format("function err() { %s }"
                  "const fail = name => { const off = vx.on(name, () => { off(); err(); }); };"
                  "vx.onMessage('next', (p, data, name) => name ? fail(name) : err());"
                  "vx.on('start', e => e.reloaded || err());",
                  mistake);
    stage_run_script(stage, source);
    free(source);
    expect_failure(stage, "the event start", cause);
    vx_client *ann = stage_player(stage, "Ann", (vx_network_conditions){0});
    vx_client *bob = NULL;
    static const char *const events[] = {
        "step", "place", "remove", "placed", "removed", "chat",  "overlap",   "login",
        "join", "use",   "hit",    "death",  "respawn", "leave", "animation", "stop"};
    for (size_t i = 0; i < VX_COUNT(events); i++) {
        const char *name = events[i];
        uint32_t request;
        assert_int_equal(vx_client_send(ann, "demo:next", name, strlen(name), &request), 0);
        assert_string_equal(refusal_of(stage, ann, request), "accepted");
        if (strstr(name, "place"))
            assert_int_equal(vx_client_place(ann, NEAR.v, "stone", 0, &request), 0);
        else if (strstr(name, "remove"))
            assert_int_equal(vx_client_remove(ann, NEAR.v, &request), 0);
        else if (strcmp(name, "chat") == 0)
            assert_int_equal(vx_client_say(ann, "hello"), 0);
        else if (strcmp(name, "overlap") == 0)
            spawn_at_player(stage, "base:trigger");
        else if (strcmp(name, "login") == 0)
            bob = stage_player(stage, "Bob", (vx_network_conditions){0});
        else if (strcmp(name, "join") == 0)
            guest_login(stage, NULL, "Cid");
        else if (strcmp(name, "use") == 0)
            assert_string_equal(touch(stage, ann, "Bob", vx_client_use), "accepted");
        else if (strcmp(name, "hit") == 0)
            assert_string_equal(touch(stage, ann, "Bob", vx_client_hit), "accepted");
        else if (strcmp(name, "death") == 0 || strcmp(name, "respawn") == 0)
            vx_health_hurt(vx_game_level(stage->server->worlds->main), stage_actor(stage, "Bob"),
                           100, NULL);
        else if (strcmp(name, "leave") == 0)
            vx_client_leave(bob);
        else if (strcmp(name, "animation") == 0)
            vx_client_steer(ann, &(vx_controls){.move = {-1, 0, 0}});
        else if (strcmp(name, "stop") == 0)
            reload(stage, "demo");
        assert_string_equal(refusal_of(stage, ann, request), "accepted");
        char *event = vx_format("the event %s", name);
        expect_failure(stage, event, cause);
        free(event);
        stage_run(stage, 4);
        stage_until(stage, !stage->server->scripts->causes.owed_ns);
    }
    assert_int_equal(vx_client_send(ann, "demo:next", NULL, 0, NULL), 0);
    expect_failure(stage, "a message's handler", cause);
    stage_until(stage, vx_client_all_saved(ann));
    assert_int_equal(vx_client_phase_of(ann), VX_CLIENT_PLAYING);
    stage_close(stage);
}

TEST(every_handler_may_throw) {
    survive("throw new Error('oops');", "Error: oops");
}

TEST(every_handler_may_loop_forever) {
    survive("for (;;);", "it is over its time budget");
}

TEST(every_handler_may_run_out_of_memory) {
    survive("new ArrayBuffer(1 << 24);", "it is out of memory");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_visit_is_told_from_start_to_stop),
        cmocka_unit_test(a_veto_stops_the_edit_and_later_handlers),
        cmocka_unit_test(hits_uses_and_deaths_can_be_changed_or_vetoed),
        cmocka_unit_test(handlers_may_destroy_the_actors_of_their_event),
        cmocka_unit_test(every_handler_may_throw),
        cmocka_unit_test(every_handler_may_loop_forever),
        cmocka_unit_test(every_handler_may_run_out_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
