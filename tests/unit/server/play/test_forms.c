#include "ui_fixture.h"

#include "server/game/windows.h"
#include "server/scripts/scripts.h"

/* The indices are: 0 who, 1 size, 2 gift, 3 ok, 4 no, 5 note, 6 heat. */
static const char SHOP[] =
    "const shop = (at) => ({title: 'Shop', at, elements: ["
    "{type: 'field', name: 'who', value: 'me', max: 4, lines: 2},"
    "{type: 'choice', name: 'size', options: ['S', 'M', 'L'], value: 1},"
    "{type: 'toggle', name: 'gift', label: 'Gift'},"
    "{type: 'row', elements: [{type: 'button', name: 'ok', label: 'OK', item: 'base:stone'},"
    "{type: 'button', name: 'no', label: 'No', disabled: true}]},"
    "{type: 'text', name: 'note', text: 'a\\nb'}, {type: 'bar', name: 'heat', value: 0.25}]});"
    "async function ask(p, form = shop(), tag = 'got') { const answer = await p.form(form);"
    "console.log(tag, JSON.stringify(answer), p.alive); }"
    "const slots = (inventory, at) => ({title: 'Box', at, elements: "
    "[{type: 'slots', name: 'box', inventory}]});"
    "vx.onMessage('ask', p => { ask(p); });"
    "vx.onMessage('heat', p => { p.updateForm('heat', 7); p.updateForm('note', 'hot'); });";

enum { WHO, SIZE, GIFT, OK, NO, NOTE, HEAT };

#define BYTES(text) ((vx_bytes){(const uint8_t *)(text), sizeof(text) - 1})

static test_stage *open_shop(void) {
    test_stage *stage = stage_open("scripts.budget_ms=5000");
    ui_start(stage, SHOP);
    return stage;
}

static uint32_t show(test_stage *stage, test_guest *guest, const char *code) {
    const unsigned before = guest->counts[VX_PACKET_FORM];
    ui_run(stage, guest, code, "");
    assert_int_equal(guest->counts[VX_PACKET_FORM], before + 1);
    return LATEST(guest, FORM, form)->form;
}

/* The reason of the refusal, or "". */
static const char *answer(test_stage *stage, test_guest *guest, uint32_t form, uint8_t button,
                          vx_bytes values) {
    vx_write_form_answer(guest_outbox(guest, VX_CHANNEL_MAIN),
                         &(vx_form_answer_packet){++guest->requests, form, button, values});
    return ui_verdict(stage, guest)->reason;
}

static void expect_closed(test_stage *stage, test_guest *guest, uint32_t form) {
    stage_expect_log(stage, "got undefined true");
    stage_until(stage, LATEST(guest, FORM_CLOSED, form_closed)->form == form);
    assert_contains(answer(stage, guest, form, OK, BYTES("")), "not open");
}

TEST(the_library_shows_a_form_and_the_script_gets_typed_values) {
    test_stage *stage = open_shop();
    vx_client *ann = stage_player(stage, "Ann", (vx_network_conditions){.delay_ms = 50});
    vx_client_form form;
    assert_int_equal(vx_client_send(ann, "demo:ask", NULL, 0, NULL), 0);
    stage_until(stage, vx_client_get_form(ann, &form));
    assert_string_equal(form.title, "Shop");
    assert_int_equal(form.count, 7);
    assert_string_equal(form.elements[SIZE].options[2], "L");
    assert_string_equal(form.elements[OK].item, "base:stone");
    assert_true(!form.elements[OK].beside && form.elements[NO].beside &&
                !form.elements[NOTE].beside);

    assert_int_equal(vx_client_fill_text(ann, WHO, "abcde"), VX_ERR_LIMIT);
    assert_int_equal(vx_client_fill_value(ann, SIZE, 3), VX_ERR_INVALID);
    assert_int_equal(vx_client_press(ann, NO, NULL), VX_ERR_REFUSED);
    assert_int_equal(vx_client_fill_text(ann, WHO, "\xf0\x9f\x90\x88\n\xe7\x8c\xab\""), 0);
    assert_int_equal(vx_client_fill_value(ann, GIFT, 1), 0);
    assert_int_equal(vx_client_send(ann, "demo:heat", NULL, 0, NULL), 0);
    stage_until(stage, vx_client_get_form(ann, &form) && form.elements[HEAT].fraction == 1);
    assert_string_equal(form.elements[NOTE].label, "hot");

    uint32_t request;
    assert_int_equal(vx_client_press(ann, OK, &request), 0);
    stage_until(stage, vx_client_request_fate(ann, request) >= VX_REQUEST_ACCEPTED);
    assert_false(vx_client_get_form(ann, &form));
    stage_expect_log(stage, "got {\"button\":\"ok\",\"values\":{\"who\":"
                            "\"\xf0\x9f\x90\x88\\n\xe7\x8c\xab\\\"\",\"size\":1,\"gift\":true}}");

    assert_int_equal(vx_client_send(ann, "demo:ask", NULL, 0, NULL), 0);
    stage_until(stage, vx_client_get_form(ann, &form));
    vx_client_close_form(ann);
    assert_false(vx_client_get_form(ann, &form));
    stage_expect_log(stage, "got undefined true");
    stage_close(stage);
}

TEST(a_stale_or_forged_answer_is_refused_and_changes_nothing) {
    const struct {
        uint8_t button;
        vx_bytes values;
        const char *words;
    } cases[] = {
        {NO, BYTES(""), "disabled"},
        {WHO, BYTES(""), "no such button"},
        {200, BYTES(""), "no such button"},
        {OK, BYTES("\7\1"), "no element 7"},
        {OK, BYTES("\5\1x"), "element 5: it takes no value"},
        {OK, BYTES("\1\3"), "no option 3"},
        {OK, BYTES("\2\2"), "no option 2"},
        {OK, BYTES("\2\1\2\0"), "out of order"},
        {OK, BYTES("\0\5hello"), "5 characters; the limit is 4"},
        {OK, BYTES("\0\2\n\n"), "3 lines; the limit is 2"},
        {OK, BYTES("\0\2a\x1b"), "control characters"},
        {OK, BYTES("\0\2a\0"), "control characters"},
        {OK, BYTES("\0\2\xc3("), "not UTF-8"},
        {OK, BYTES("\0\3\xe2\x80\xae"), "control characters"},
        {OK, BYTES("\0\4ab"), "element 0"},
        {OK, BYTES("\0\1x\1"), "element 1"},
    };
    test_stage *stage = open_shop();
    test_guest *ann = ui_guest(stage, "Ann", ""), *bob = ui_guest(stage, "Bob", "");
    const uint32_t first = show(stage, ann, "ask(p)"), bobs = show(stage, bob, "ask(p)");
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        const char *reason = answer(stage, ann, first, cases[i].button, cases[i].values);
        assert_contains(reason, cases[i].words);
    }
    assert_string_equal(answer(stage, ann, bobs, OK, BYTES("")), "that form is not open");
    vx_write_close_form(guest_outbox(ann, VX_CHANNEL_MAIN), &(vx_close_form_packet){bobs});
    assert_string_equal(answer(stage, ann, 0, OK, BYTES("")), "that form is not open");
    assert_false(ui_logged(stage, "got"));

    assert_string_equal(answer(stage, ann, first, OK, BYTES("\1\2")), "");
    stage_expect_log(stage, "{\"who\":\"me\",\"size\":2,\"gift\":false}");
    assert_string_equal(answer(stage, ann, first, OK, BYTES("")), "that form is not open");
    show(stage, ann, "ask(p)");
    assert_string_equal(answer(stage, ann, first, OK, BYTES("")), "that form is not open");
    assert_false(ui_logged(stage, "got"));
    assert_string_equal(answer(stage, bob, bobs, OK, BYTES("")), "");

    for (int i = 0; i < 2 * VX_CUSTOM_MESSAGE_BURST; i++)
        vx_write_form_answer(guest_outbox(bob, VX_CHANNEL_MAIN),
                             &(vx_form_answer_packet){.request = ++bob->requests});
    assert_string_equal(ui_verdict(stage, bob)->reason, "you are sending messages too fast");
    stage_close(stage);
}

TEST(the_promise_settles_however_the_form_ends) {
    static const char *const endings[][2] = {
        {"ask(p)", "p.closeForm()"},
        {"ask(p)", "p.hurt(1000)"},
        {"ask(p, shop([3, -1, 0]))", "p.teleport([14, 0, 0.5])"},
        {"p.teleport([0.5, 0, 0.5]); ask(p, shop([3, -1, 0]))",
         "vx.world.setBlock([3, -1, 0], 'base:air')"},
        {"ask(p, shop([2, -1, 0])); vx.world.swapBlock([2, -1, 0], 'base:glass')",
         "vx.world.setBlock([2, -1, 0], 'base:brick')"},
        {"ask(p, shop(globalThis.a = vx.level.spawn('base:trigger', [2, 0, 2])))", "a.destroy()"},
        {"ask(p, shop(globalThis.a = vx.level.spawn('base:trigger', [2, 0, 2])))",
         "a.teleport([12, 0, 2])"},
        {"ask(p)", "ask(p, shop(), 'next')"},
    };
    test_stage *stage = open_shop();
    test_guest *ann = ui_guest(stage, "Ann", "");
    for (size_t i = 0; i < VX_COUNT(endings); i++) {
        stage_until(stage, !stage_avatar(stage, "Ann")->respawning);
        const uint32_t form = show(stage, ann, endings[i][0]);
        stage_run(stage, 4);
        assert_false(ui_logged(stage, "got"));
        ui_run(stage, ann, endings[i][1], "");
        expect_closed(stage, ann, form);
    }
    ui_run(stage, ann, "ask(p, shop([30, 0, 0]))", "");
    stage_expect_log(stage, "got undefined true");
    assert_false(ui_logged(stage, "next"));

    ui_run(stage, ann, "vx.on('leave', () => console.log('gone'))", "");
    OPERATOR("kick Ann", "", "");
    stage_expect_log(stage, "next undefined true");
    stage_expect_log(stage, "gone");
    stage_close(stage);
}

TEST(a_form_does_not_outlast_a_player_who_has_lost_their_actor) {
    test_stage *stage = open_shop();
    test_guest *ann = ui_guest(stage, "Ann", "");
    show(stage, ann, "ask(p)");
    vx_level_destroy_actor(vx_game_level(stage->server->worlds->main), stage_actor(stage, "Ann"));
    vx_sessions_kick(stage->server->sessions, 0, "kicked", "bye");
    assert_int_equal(stage->server->ui->forms.by_avatar.count, 0);
    stage_expect_log(stage, "got undefined false");
    stage_close(stage);
}

TEST(an_answer_from_afar_is_refused_before_the_next_step) {
    test_stage *stage = open_shop();
    test_guest *ann = ui_guest(stage, "Ann", "");
    const uint32_t form = show(stage, ann, "ask(p, shop([3, -1, 0]))");
    vx_write_client_message(
        guest_outbox(ann, VX_CHANNEL_MAIN),
        &(vx_client_message_packet){++ann->requests, "demo:run", BYTES("p.teleport([20, 0, 0])")});
    assert_string_equal(answer(stage, ann, form, OK, BYTES("")), "that form is not open");
    stage_expect_log(stage, "got undefined true");
    stage_close(stage);
}

TEST(slots_are_open_just_as_long_as_their_form) {
    static const char CRATE[] = "globalThis.a = vx.level.spawn('base:trigger', [2, 0, 2]);"
                                "a.attach('inventory', {size: 4}); ask(p, slots(a.inventory()))";
    test_stage *stage = open_shop();
    test_guest *ann = ui_guest(stage, "Ann", "");
    const vx_belongings *own = &stage_avatar(stage, "Ann")->belongings;
    const vx_form_element_packet *element = LATEST(ann, FORM_ELEMENT, form_element);
    uint32_t form = show(stage, ann, CRATE);
    assert_int_equal(element->size, 4);
    assert_int_equal(vx_window_find(own, element->inventory)->inventory->size, 4);
    vx_write_close_form(guest_outbox(ann, VX_CHANNEL_MAIN), &(vx_close_form_packet){form});
    expect_closed(stage, ann, form);
    assert_null(vx_window_find(own, element->inventory));

    form = show(stage, ann, CRATE);
    ui_run(stage, ann, "a.destroy()", "");
    expect_closed(stage, ann, form);
    assert_int_equal(own->windows.count, 2);
    stage_close(stage);
}

TEST(a_reload_a_restart_or_an_unload_closes_only_that_mods_forms) {
    test_stage *stage = stage_open("scripts.memory_mib=4", "scripts.budget_ms=5000");
    stage_write_mod(stage, "other", "main.js",
                    "import {on, onMessage} from 'voxeld';"
                    "onMessage('ask', p => { p.form({title: 'Other', elements: "
                    "[{type: 'text', name: 'note', text: 'x'}]}); });");
    ui_start(stage, SHOP);
    test_guest *ann = ui_guest(stage, "Ann", ""), *bob = ui_guest(stage, "Bob", "");
    vx_write_client_message(
        guest_outbox(bob, VX_CHANNEL_MAIN),
        &(vx_client_message_packet){.request = ++bob->requests, .channel = "other:ask"});
    ui_run(stage, bob, "p.closeForm(); p.updateForm('note', 'y')", "false");

    uint32_t form = show(stage, ann, "ask(p)");
    OPERATOR("reload-mod demo", "", "");
    expect_closed(stage, ann, form);

    form = show(stage, ann, "ask(p)");
    vx_write_client_message(guest_outbox(ann, VX_CHANNEL_MAIN),
                            &(vx_client_message_packet){++ann->requests, "demo:run",
                                                        BYTES("new ArrayBuffer(64 << 20)")});
    stage_until(stage, LATEST(ann, FORM_CLOSED, form_closed)->form == form);
    assert_int_equal(vx_scripts_find(stage->server->scripts, "demo")->script->restarts, 1);

    assert_true(bob->counts[VX_PACKET_FORM] == 1 && !bob->counts[VX_PACKET_FORM_CLOSED]);
    OPERATOR("unload-mod other", "", "");
    stage_until(stage, bob->counts[VX_PACKET_FORM_CLOSED]);
    stage_close(stage);
}

TEST(a_client_without_forms_is_told_so_and_gets_none_of_the_new_packets) {
    test_stage *stage = stage_open(NULL);
    ui_start(stage,
             "vx.registerAction('a', {label: 'A', run() {}});"
             "vx.on('join', async ({player: p}) => { p.hudBar('b', 1); vx.world.particles(p.eye);"
             "vx.level.spawn('base:critter', [2, 0, 2]).setNameTag('x');"
             "console.log('got', await p.form({title: 'Shop', elements: []}));"
             "while (!await p.form({title: 'Team', elements: []})); });");
    test_guest *old = guest_login(stage, NULL, "Old");
    caller_expect_chat(stage, old, "\"Shop\" is a form, which your client cannot show");
    stage_expect_log(stage, "got undefined");
    const size_t lines = old->counts[VX_PACKET_CHAT];
    stage_run(stage, 40);
    assert_int_equal(old->counts[VX_PACKET_CHAT], lines);
    stage_run(stage, 10000 / VX_STEP_MS);
    assert_int_equal(old->counts[VX_PACKET_CHAT], lines + 1);
    for (int kind = VX_PACKET_FORM; kind <= VX_PACKET_ACT; kind++)
        assert_int_equal(old->counts[kind], 0);
    vx_write_act(guest_outbox(old, VX_CHANNEL_MAIN), &(vx_act_packet){1, "demo:a"});
    guest_expect_goodbye(stage, old, "protocol", "packet act");
    stage_close(stage);
}

TEST(only_the_latest_form_is_sent_and_asking_for_ever_holds_nothing_up) {
    test_stage *stage = open_shop();
    test_guest *ann = ui_guest(stage, "Ann", "");
    show(stage, ann,
         "globalThis.n = 0; for (let i = 0; i < 500; i++) p.form(shop()).then(() => n++);"
         "for (let i = 0; i < 500; i++) p.updateForm('heat', i / 500); ask(p)");
    assert_int_equal(ann->counts[VX_PACKET_FORM_ELEMENT], 7);
    stage_run(stage, 2);
    ui_run(stage, ann, "n > 0 && (async () => { for (;;) await p.form(shop([99, 0, 0])); })()",
           "Promise");
    ui_run(stage, ann, "p.updateForm('heat', 0.25)", "true");
    assert_int_equal(ann->counts[VX_PACKET_FORM_ELEMENT], 7);
    stage_close(stage);
}

TEST(a_wrong_form_throws_and_names_the_place) {
    static const char *const cases[][2] = {
        {"p.form()", "the form must be an object"},
        {"p.form({elements: []})", "title must be a string"},
        {"p.form({title: 'x'})", "elements must be an array"},
        {"f(null)", "elements[0]: an element must be an object with a type"},
        {"f({type: 'label'})", "elements[0]: type"},
        {"f({type: 'row', elements: [line, {type: 'button', name: 'b', lable: 'x'}]})",
         "elements[0]: elements[1]: \"lable\" is not an option"},
        {"const r = {type: 'row', elements: []}; r.elements.push(r); f(r)", "cannot hold another"},
        {"f({type: 'button', label: 'x'})", "name must be a string"},
        {"f({...line, name: 'a'}, {type: 'field', name: 'a'})", "two elements have the name \"a\""},
        {"f({type: 'field', name: 'a', value: 'abc', max: 2})", "value: the text has 3 characters"},
        {"f({type: 'choice', name: 'a', options: []})", "options: length is 0"},
        {"f({type: 'choice', name: 'a', options: ['x'], value: 1})", "value is 1; use 0 to 0"},
        {"f({type: 'choice', name: 'a', options: Array(64).fill('x'.repeat(200))})",
         "limit is 8192"},
        {"f({type: 'bar', name: 'a', value: NaN})", "finite"},
        {"f({type: 'item', stack: 'base:nothing'})", "base:nothing"},
        {"f({type: 'slots', name: 'a', inventory: {}})", "inventory"},
        {"f({type: 'slots', name: 'main', inventory: p.inventory()})", "cannot be named \"main\""},
        {"f(...Array.from({length: 15}, (_, i) => ({type: 'slots', name: 's' + i,"
         "inventory: p.inventory()})))",
         "may show 14 inventories"},
        {"p.form({title: 'x', elements: Array(1e9)})", "use 0 to 128"},
        {"f(...Array(2).fill({type: 'row', elements: Array(65).fill(line)}))", "128 elements"},
        {"f(...Array(40).fill({type: 'text', text: 'x'.repeat(1000)}))", "the limit is 32768"},
        {"p.updateForm('ok', 1)", "neither a text nor a bar"},
        {"p.updateForm('note', 1)", "must be a string"},
    };
    test_stage *stage = open_shop();
    test_guest *ann = ui_guest(stage, "Ann", "");
    const uint32_t form = show(stage, ann,
                               "globalThis.f = (...elements) => p.form({title: 'x', elements});"
                               "globalThis.line = {type: 'text', text: 'x'}; ask(p)");
    for (size_t i = 0; i < VX_COUNT(cases); i++)
        ui_run(stage, ann, cases[i][0], cases[i][1]);
    assert_string_equal(answer(stage, ann, form, OK, BYTES("")), "");
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_library_shows_a_form_and_the_script_gets_typed_values),
        cmocka_unit_test(a_stale_or_forged_answer_is_refused_and_changes_nothing),
        cmocka_unit_test(the_promise_settles_however_the_form_ends),
        cmocka_unit_test(a_form_does_not_outlast_a_player_who_has_lost_their_actor),
        cmocka_unit_test(an_answer_from_afar_is_refused_before_the_next_step),
        cmocka_unit_test(slots_are_open_just_as_long_as_their_form),
        cmocka_unit_test(a_reload_a_restart_or_an_unload_closes_only_that_mods_forms),
        cmocka_unit_test(a_client_without_forms_is_told_so_and_gets_none_of_the_new_packets),
        cmocka_unit_test(only_the_latest_form_is_sent_and_asking_for_ever_holds_nothing_up),
        cmocka_unit_test(a_wrong_form_throws_and_names_the_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
