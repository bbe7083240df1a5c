#include "caller.h"

#include "proto/memory_transport.h"
#include "server/parts.h"
#include "server/scripts/scripts.h"
#include "world/components/body.h"

/* Lets a test run any code, with `p` for the player who sends it. */
static const char EVALUATOR[] =
    "vx.onMessage('run', (p, data, text) => { try { console.log('=>', eval(text)); }"
    "catch (e) { console.log('=>', e.message); } });";

static void evaluate(test_stage *stage, vx_client *client, const char *code, const char *result) {
    assert_int_equal(vx_client_send(client, "demo:run", code, strlen(code), NULL), 0);
    stage_expect_log(stage, "=>");
    stage_expect_log(stage, result);
    stage_run(stage, 4);
}

static const vx_verdict_packet *send_message(test_stage *stage, test_guest *guest,
                                             vx_client_message_packet message) {
    message.request = ++guest->requests;
    vx_write_client_message(guest_outbox(guest, VX_CHANNEL_MAIN), &message);
    stage_until(stage, guest->latest[VX_PACKET_VERDICT].verdict.request == guest->requests);
    return &guest->latest[VX_PACKET_VERDICT].verdict;
}

#define BYTES(text) \
    { (const uint8_t *)(text), sizeof(text) - 1 }

static float speed_of(const test_stage *stage, const char *name) {
    return stage_actor(stage, name)->motion.velocity.x;
}

TEST(changes_of_speed_and_jump_need_no_correction) {
    for (uint32_t delay_ms = 0; delay_ms <= 150; delay_ms += 75) {
        test_stage *stage = stage_open(NULL);
        stage_run_script(
            stage, "vx.onMessage('go', p => { let n = 0; const off = vx.on('step', () => {"
                   "p.speed = Math.random() * 9; p.jump = 3 + Math.random() * 5;"
                   "if (++n == 150) { off(); p.speed = 2; console.log('at', p.speed); } }); });");
        vx_client *ann = stage_player(stage, "Ann", (vx_network_conditions){.delay_ms = delay_ms});
        stage_run(stage, 60);
        vx_client_steer(ann, &(vx_controls){.move = {1, 0, 0}, .jump = true});
        assert_int_equal(vx_client_send(ann, "demo:go", NULL, 0, NULL), 0);
        stage_run(stage, 70);
        /* A change to the body itself must not lose the plans that are on their way. */
        vx_body_of(vx_game_level(stage->server->worlds->main), stage_actor(stage, "Ann"))
            ->physique.step_height = 0.5f;
        stage_expect_log(stage, "at 2\n");
        vx_client_steer(ann, &(vx_controls){.move = {1, 0, 0}});
        stage_run(stage, 120);
        assert_true(speed_of(stage, "Ann") == 2);
        assert_true(vx_client_get_stats(ann).steps_checked > 300);
        assert_int_equal(vx_client_get_stats(ann).corrections, 0);
        stage_close(stage);
    }
}

TEST(storage_outlives_a_kick_and_speed_does_not) {
    test_stage *stage = stage_open(NULL);
    stage_run_script(stage,
                     "vx.on('join', ({player: p}) => { console.log(p.speed, p.storage.get('n'));"
                     "p.speed = 1; p.tell('one\\ntwo\\x1b'); });"
                     "vx.on('chat', e => e.player.kick('hush'));"
                     "vx.on('leave', e => e.player.storage.set('n', e.player.speed));");
    test_guest *guest = guest_login(stage, NULL, "Ann");
    stage_expect_log(stage, "5 undefined");
    stage_run(stage, 30);
    assert_int_equal(guest->counts[VX_PACKET_CHAT], 2);
    assert_string_equal(guest->latest[VX_PACKET_CHAT].chat.text, "two\\x1b");
    assert_true(guest->latest[VX_PACKET_PHYSIQUE].physique.walk_speed == 1);
    vx_write_say(guest_outbox(guest, VX_CHANNEL_MAIN), &(vx_say_packet){"hi"});
    vx_write_remove(guest_outbox(guest, VX_CHANNEL_MAIN), &(vx_remove_packet){1, {{1, -1, 0}}});
    guest_expect_goodbye(stage, guest, "kicked", "hush");
    assert_int_equal(guest->counts[VX_PACKET_VERDICT], 0);
    stage_restart(stage);
    guest_login(stage, &guest->keys, "Ann");
    stage_expect_log(stage, "5 1\n");
    stage_close(stage);
}

TEST(wrong_arguments_throw) {
    static const char *const cases[][2] = {
        {"p.speed = NaN", "speed must be a finite number"},
        {"p.jump = -1", "jump is -1; use 0 to"},
        {"p.tell('x'.repeat(1001))", "over 1000 bytes"},
        {"p.hud('a', 1)", "must be a string"},
        {"p.hud('other:a', 'x')", "the name"},
        {"p.hud('a', 'x', {anchor: 'left'})", "top-left"},
        {"p.hud('a', 'x', {colour: '#12'})", "use #rrggbb"},
        {"for (let i = 0; ; i++) p.hud('n' + i, 'x')", "16 texts of one mod"},
        {"p.send('c', new Uint8Array(16385))", "the limit is 16384"},
        {"p.send('c', [1])", "a string or a Uint8Array"},
        {"p.send('c', new Float32Array(1))", "a string or a Uint8Array"},
        {"vx.onMessage('run', () => {})", "has a handler already"},
        {"p.kick.call({}, 'x')", "the player"},
        {"let n = 0; while (p.send('c', new Uint8Array(16384))) n++; n > 20 && n < 40", "true"}};
    test_stage *stage = stage_open(NULL);
    stage_run_script(stage, EVALUATOR);
    vx_client *ann = stage_player(stage, "Ann", (vx_network_conditions){0});
    for (size_t i = 0; i < VX_COUNT(cases); i++)
        evaluate(stage, ann, cases[i][0], cases[i][1]);
    assert_int_equal(vx_client_phase_of(ann), VX_CLIENT_PLAYING);
    stage_close(stage);
}

TEST(the_hud_shows_the_latest_texts_and_goes_with_its_mod) {
    test_stage *stage = stage_open(NULL);
    stage_run_script(stage, EVALUATOR);
    vx_client *ann = stage_player(stage, "Ann", (vx_network_conditions){0});
    const test_guest *bob = guest_login(stage, NULL, "Bob");
    for (int twice = 0; twice < 2; twice++)
        evaluate(stage, ann,
                 "for (const q of vx.players.all()) for (let i = 0; i < 100; i++) {"
                 "q.hud('score', 'a\\n' + i, {anchor: 'bottom', colour: '#f80'});"
                 "q.hud('t' + i, 'x'); q.hud('t' + i, ''); }",
                 "undefined");
    assert_in_range(bob->counts[VX_PACKET_HUD], 1, 2);
    vx_client_hud hud;
    assert_true(vx_client_find_hud(ann, "demo:score", &hud));
    assert_string_equal(hud.text, "a\n99");
    assert_int_equal(hud.anchor, VX_HUD_BOTTOM);
    assert_int_equal(hud.colour, 0xff8800);
    evaluate(stage, ann, "p.hud('z', 'z'); p.hud('a', 'a'); p.hud('score', '')", "undefined");
    size_t cursor = 0;
    assert_true(vx_client_next_hud(ann, &cursor, &hud) && strcmp(hud.id, "demo:a") == 0);
    assert_true(vx_client_next_hud(ann, &cursor, &hud) && strcmp(hud.id, "demo:z") == 0);
    assert_false(vx_client_next_hud(ann, &cursor, &hud));
    vx_scripts_remove(stage->server->scripts, "demo");
    stage_until(stage, !vx_client_next_hud(ann, &(size_t){0}, &hud));
    stage_close(stage);
}

TEST(messages_are_limited_and_bad_ones_cannot_switch_a_mod_off) {
    test_stage *stage = stage_open("scripts.max_failures=3");
    stage_run_script(stage,
                     "vx.onMessage('echo', (p, data, text) => { console.log(data.length, text);"
                     "p.send('echo', data.subarray(1)); });"
                     "vx.onMessage('json', (p, data, text) => JSON.parse(text));");
    test_guest *guest = guest_login(stage, NULL, "Ann");
    vx_client_message_packet json = {.channel = "demo:json", .data = BYTES("{")};
    for (int i = 0; i < 10; i++)
        assert_contains(send_message(stage, guest, json)->reason, "could not handle");
    assert_true(
        send_message(stage, guest, (vx_client_message_packet){0, "demo:echo", BYTES("a\xff\0")})
            ->accepted);
    stage_expect_log(stage, "3 undefined");
    assert_int_equal(guest->latest[VX_PACKET_SERVER_MESSAGE].server_message.data.size, 2);
    assert_contains(
        send_message(stage, guest, (vx_client_message_packet){.channel = "demo:x"})->reason,
        "no mod listens on demo:x");

    json.data = (vx_bytes)BYTES("{}");
    for (int i = 0; i < VX_CUSTOM_MESSAGE_BURST; i++) {
        json.request = ++guest->requests;
        vx_write_client_message(guest_outbox(guest, VX_CHANNEL_MAIN), &json);
    }
    assert_contains(send_message(stage, guest, json)->reason, "too fast");
    stage_run(stage, 4);
    assert_true(send_message(stage, guest, json)->accepted);

    static const uint8_t too_much[VX_MAX_CUSTOM_TO_SERVER + 1];
    json.request = ++guest->requests;
    json.data = (vx_bytes){too_much, sizeof too_much};
    vx_write_client_message(guest_outbox(guest, VX_CHANNEL_MAIN), &json);
    guest_expect_goodbye(stage, guest, "protocol", "client_message");
    stage_close(stage);
}

TEST(a_mod_can_tell_whether_a_player_is_muted) {
    test_stage *stage = stage_open(NULL);
    stage_run_script(stage, EVALUATOR);
    vx_client *ann = stage_player(stage, "Ann", (vx_network_conditions){0});
    evaluate(stage, ann, "`[${p.muted}]`", "[false]");
    OPERATOR("mute 127.0.0.0/8 1h", "", "");
    evaluate(stage, ann, "`[${p.muted}]`", "[true]");
    stage->date_ahead_ms = 3600000;
    evaluate(stage, ann, "`[${p.muted}]`", "[false]");
    stage_close(stage);
}

TEST(a_look_that_a_mod_sets_turns_the_view_and_old_inputs_do_not_turn_it_back) {
    test_stage *stage = stage_open(NULL);
    stage_run_script(stage, EVALUATOR);
    vx_client *ann = stage_player(stage, "Ann", (vx_network_conditions){.delay_ms = 100});
    const vx_actor *actor = stage_actor(stage, "Ann");
    vx_client_steer(ann, &(vx_controls){.look = {0, 0, 1}});
    stage_run(stage, 60);
    evaluate(stage, ann, "(p.look = [-2, 0, 0], 'set')", "set");
    for (int step = 0; step < 100; step++) {
        assert_true(actor->look.x == -1);
        stage_run(stage, 1);
    }
    vx_client_player player;
    assert_true(vx_client_get_player(ann, &player) && player.first_look[0] == -1);
    vx_client_steer(ann, &(vx_controls){.look = {0, 0, 1}});
    stage_until(stage, actor->look.z == 1);
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(changes_of_speed_and_jump_need_no_correction),
        cmocka_unit_test(storage_outlives_a_kick_and_speed_does_not),
        cmocka_unit_test(wrong_arguments_throw),
        cmocka_unit_test(the_hud_shows_the_latest_texts_and_goes_with_its_mod),
        cmocka_unit_test(messages_are_limited_and_bad_ones_cannot_switch_a_mod_off),
        cmocka_unit_test(a_mod_can_tell_whether_a_player_is_muted),
        cmocka_unit_test(a_look_that_a_mod_sets_turns_the_view_and_old_inputs_do_not_turn_it_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
