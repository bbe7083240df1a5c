#include "ui_fixture.h"

#include "server/assets/plurals.h"

static const char SOURCE[] =
    "vx.registerAction('hi', {label: t('Hello'), run() {}});"
    "vx.registerCommand('hi', {run: (p, [word]) => word ? {error: t('Hello')} : t('Hello')});"
    "vx.on('remove', e => e.veto(t('Hello')));"
    "vx.on('login', e => e.name == 'Eve' && e.veto(t('Hello')));";

static test_stage *open_translated(void) {
    test_stage *stage = stage_open("scripts.budget_ms=5000");
    stage_write_mod(stage, "demo", "locale/pt.json",
                    "{\"Hello\": \"Olá\", \"Bus\": \"Autocarro\", \"bus\": \"barramento\","
                    "\"Later\": \"Depois\", \"{a} and {b}\": \"{b} e {a}\"}");
    stage_write_mod(stage, "demo", "locale/PT_br.json",
                    "{\"format\": 1, \"Bus\": \"Ônibus\", \"Later\": \"\"}");
    stage_write_mod(stage, "demo", "locale/en.json",
                    "{\"{count} coins\": {\"one\": \"a coin\", \"other\": \"{count} coins\"}}");
    stage_write_mod(stage, "demo", "locale/ru.json",
                    "{\"Hello\": \"Привет\", \"{n} {count} coins\": {\"one\": \"{count} монета\","
                    "\"few\": \"{count} монеты\", \"other\": \"{count} монет\"}}");
    ui_start(stage, SOURCE);
    return stage;
}

TEST(each_recipient_gets_every_kind_of_text_in_their_own_language) {
    test_stage *stage = open_translated();
    test_guest *ann = ui_guest(stage, "Ann", "pt_br.UTF-8"), *bob = ui_guest(stage, "Bob", "ru");
    test_guest *old = guest_login(stage, NULL, "Old"), *odd = ui_guest(stage, "Odd", "../pt");
    ui_run(stage, ann,
           "vx.players.tell(t('Hello')); p.setNameTag(t('Hello')); p.hud('a', t('Hello'));"
           "p.hudBar('a', 1, {label: t('Hello')}); p.form({title: t('Hello'), elements:"
           "[{type: 'text', text: t('Bus')}]}); vx.players.all().map(q => q.language()).join('|')",
           "pt-BR|ru||");
    assert_string_equal(LATEST(bob, CHAT, chat)->text, "Привет");
    assert_string_equal(LATEST(old, CHAT, chat)->text, "Hello");
    assert_string_equal(LATEST(odd, CHAT, chat)->text, "Hello");
    assert_string_equal(LATEST(ann, FORM_ELEMENT, form_element)->label, "Ônibus");
    const char *const texts[] = {LATEST(ann, CHAT, chat)->text,
                                 LATEST(ann, HUD, hud)->text,
                                 LATEST(ann, HUD_GRAPHIC, hud_graphic)->label,
                                 LATEST(ann, FORM, form)->title,
                                 LATEST(ann, ACTION, action)->label,
                                 guest_remove(stage, ann, vx_i3(1, -1, 1))->reason};
    for (size_t i = 0; i < VX_COUNT(texts); i++)
        assert_string_equal(texts[i], "Olá");
    stage_until(stage, strcmp(LATEST(bob, NAME_TAG, name_tag)->text, "Привет") == 0);
    AS(bob, "hi", "", "Привет");
    AS(bob, "hi there", "refused", "Привет");
    OPERATOR("hi", "", "Hello");
    guest_expect_goodbye(stage, ui_guest(stage, "Eve", "ru"), "vetoed", "Привет");

    stage_write_mod(stage, "demo", "locale/ru.json", "{\"Hello\": \"Здравствуйте\"}");
    OPERATOR("reload-mod demo", "", "");
    stage_until(stage, strcmp(LATEST(bob, NAME_TAG, name_tag)->text, "Здравствуйте") == 0);
    assert_string_equal(LATEST(bob, ACTION, action)->label, "Здравствуйте");
    ui_run(stage, ann, "vx.players.find('Bob').kick(t('Hello'))", "undefined");
    guest_expect_goodbye(stage, bob, "kicked", "Здравствуйте");
    stage_close(stage);
}

TEST(texts_fall_back_and_values_stay_text) {
    static const char *const cases[][2] = {
        {"[t('Later'), t('bus'), t('None')].map(x => x.toString('pt-BR'))",
         "Depois,barramento,None"},
        {"t('{a} and {b}', {a: t('Bus'), b: 2.5}).toString('pt')", "2.5 e Autocarro"},
        {"t('{a} and {b}', {a: '{b} %s Hello', b: '$&'}).toString('pt')", "$& e {b} %s Hello"},
        {"t('{ {a} {} {missing} {{a}}', {a: -0})", "{ 0 {} {missing} {0}"},
        {"[0, 1, 2].map(count => t('{count} coins', {count}).toString('pt'))",
         "0 coins,a coin,2 coins"},
        {"[1, 3, 11, 21].map(count => t('{n} {count} coins', {n: 5, count}).toString('ru'))",
         "1 монета,3 монеты,11 монет,21 монета"},
        {"JSON.stringify({pt: t('Hello')})", "{\"pt\":\"Hello\"}"},
        {"t('{a}', {a: NaN})", "a must be a finite number"},
        {"t('{a}', {a: {}})", "a must be a string"},
        {"let x = 'x'; for (;;) x = t('{x}', {x})", "nested more than 8 deep"},
        {"const s = 'x'.repeat(1000); t(s, {a: s, b: s, c: s, d: s})", "over 4096 bytes"},
        {"t('x', Object.fromEntries(Array.from({length: 17}, (_, i) => [i, i])))", "16 values"},
        {"let x = '猫'; for (let i = 0; i < 8; i++) x = t('{x}'.repeat(150), {x});"
         "p.tell(x); String(x).length",
         "1365"},
    };
    test_stage *stage = open_translated();
    test_guest *ann = ui_guest(stage, "Ann", "");
    for (size_t i = 0; i < VX_COUNT(cases); i++)
        ui_run(stage, ann, cases[i][0], cases[i][1]);
    assert_int_equal(strlen(LATEST(ann, CHAT, chat)->text), 999);
    ui_run(stage, ann, "p.tell(t('{a}', {a: '\\u2067שלום\\u2069 👩‍🚀'}))", "");
    assert_string_equal(LATEST(ann, CHAT, chat)->text,
                        "\xe2\x81\xa7שלום\xe2\x81\xa9 👩‍🚀");
    ui_run(stage, ann, "p.tell(t('{a}', {a: '\\x1b[2J'}))", "");
    assert_string_equal(LATEST(ann, CHAT, chat)->text, "\\x1b[2J");

    stage_write_mod(stage, "demo", "mod.conf", "source_language = pt\n");
    OPERATOR("reload-mod demo", "", "");
    ui_run(stage, ann, "t('Hello').toString('fi')", "Olá");
    stage_close(stage);
}

TEST(a_bad_file_is_named_and_changes_nothing) {
    static const char *const cases[][2] = {
        {"[]", "ru.json:1: expected an object"},
        {"{\n\"Hi {name}\": \"{nmae}\"}",
         "ru.json:2: Hi {name}: the original has no placeholder {nmae}"},
        {"{\"a\": 1}", "a: expected text in quotes"},
        {"{\"a\": {\"one\": \"b\"}}", "\"other\" is missing"},
        {"{\"a\": {\"others\": \"b\"}}", "did you mean \"other\""},
        {"{\"a\": \"\\u001b\"}", "control characters"},
        {"{\"format\": 2}", "only format 1"},
    };
    test_stage *stage = open_translated();
    test_guest *bob = ui_guest(stage, "Bob", "ru");
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        stage_write_mod(stage, "demo", "locale/ru.json", cases[i][0]);
        OPERATOR("reload-mod demo", "invalid", cases[i][1]);
    }
    stage_write_mod(stage, "demo", "locale/ru.json", "{}");
    stage_write_mod(stage, "demo", "locale/pt-BR.json", "{}");
    OPERATOR("reload-mod demo", "exists", "another file has the language pt-BR too");
    stage_write_mod(stage, "demo", "locale/German.json", "{}");
    OPERATOR("reload-mod demo", "invalid", "\"German\" is no language");
    AS(bob, "hi", "", "Привет");
    stage_close(stage);
}

/* The first letters of the forms, with T for "other" and 2 for "two". */
TEST(reasons_and_results_keep_the_isolates_that_they_close) {
    static const char text[] = "\xe2\x81\xa7שלום\xe2\x81\xa9!";
    test_stage *stage = stage_open("scripts.budget_ms=5000");
    ui_start(stage, "const why = '\\u2067שלום\\u2069!'; vx.on('remove', e => e.veto(why));"
                    "vx.registerCommand('hi', {run: () => why});");
    test_guest *ann = ui_guest(stage, "Ann", ""), *bob = ui_guest(stage, "Bob", "");
    assert_string_equal(guest_remove(stage, ann, vx_i3(1, -1, 1))->reason, text);
    AS(bob, "hi", "", text);
    ui_run(stage, ann, "vx.players.find('Bob').kick(why)", "undefined");
    guest_expect_goodbye(stage, bob, "kicked", text);
    stage_close(stage);
}

TEST(languages_have_their_plural_forms) {
    static const double numbers[] = {0, 1, 2, 3, 5, 11, 12, 21, 22, 101, 111, 1.5};
    static const char *const cases[][2] = {
        {"en-GB", "TOTTTTTTTTTT"}, {"xx", "TOTTTTTTTTTT"},      {"pt-BR", "OOTTTTTTTTTO"},
        {"pt-PT", "TOTTTTTTTTTT"}, {"zh-Hant", "TTTTTTTTTTTT"}, {"ru", "MOFFMMMOFOMT"},
        {"pl", "MOFFMMMMFMMT"},    {"cs", "TOFFTTTTTTTM"},      {"hr", "TOFFTTTOFOTT"},
        {"lt", "TOFFFTTOFOTM"},    {"ro", "FOFFFFFTTFFF"},      {"ar", "ZO2FFMMMMTMT"},
        {"da", "TOTTTTTTTTTO"},    {"fil", "OOOOOOOOOOOO"},     {"mt", "FO2FFMMTTTMT"},
        {"gd", "TO2FFO2TTTTT"},    {"br", "TO2FTTTO2OTT"},      {"pa", "OOTTTTTTTTTT"}};
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        char found[VX_COUNT(numbers) + 1] = "";
        for (size_t n = 0; n < VX_COUNT(numbers); n++)
            found[n] = "ZO2FMT"[vx_plural_of(vx_plural_rule_of(cases[i][0]), numbers[n])];
        assert_string_equal(found, cases[i][1]);
    }
    assert_int_equal(vx_plural_of(vx_plural_rule_of("es"), 2e6), VX_PLURAL_MANY);
    assert_int_equal(vx_plural_of(vx_plural_rule_of("fr"), 1e6), VX_PLURAL_MANY);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_recipient_gets_every_kind_of_text_in_their_own_language),
        cmocka_unit_test(texts_fall_back_and_values_stay_text),
        cmocka_unit_test(a_bad_file_is_named_and_changes_nothing),
        cmocka_unit_test(reasons_and_results_keep_the_isolates_that_they_close),
        cmocka_unit_test(languages_have_their_plural_forms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
