#include "core/id.h"
#include "core/text.h"
#include "fixture.h"

TEST(only_well_formed_utf8_passes) {
    assert_true(vx_text_is_utf8("a\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80", 10));
    const char *bad[] = {"\x80",     "\xc0\xaf", "\xe0\x80\xaf",     "\xed\xa0\x80",
                         "\xe2\x82", "\xc3(",    "\xf4\x90\x80\x80", "\xff"};
    for (size_t i = 0; i < VX_COUNT(bad); i++) {
        assert_false(vx_text_is_utf8(bad[i], strlen(bad[i])));
        assert_false(vx_text_is_printable(bad[i]));
    }
}

TEST(right_to_left_text_passes_unless_it_reaches_past_its_end) {
    assert_true(vx_text_is_printable("שלום\xe2\x80\x8f! \xe2\x80\x8eok \xd8\x9c"));
    assert_true(vx_text_is_printable("\xe2\x80\xabשלום \xe2\x81\xa8me\xe2\x81\xa9\xe2\x80\xac"));
    const char *bad[] = {"\xe2\x80\xae!\xe2\x80\xac", "\xe2\x80\xab!", "!\xe2\x81\xa9",
                         "\xe2\x81\xa7!\xe2\x80\xac"};
    for (size_t i = 0; i < VX_COUNT(bad); i++)
        assert_false(vx_text_is_printable(bad[i]));
}

TEST(escaping_spells_controls_and_cuts_at_whole_characters) {
    char out[64];
    assert_string_equal(vx_text_escape(out, sizeof out, "é\n\033[\xc2\x9b\xe2\x80\xa8"),
                        "é\\x0a\\x1b[\\xc2\\x9b\\xe2\\x80\\xa8");
    assert_string_equal(vx_text_escape(out, 5, "a\n"), "a");
    assert_string_equal(vx_text_escape(out, 4, "éé"), "é");
    assert_string_equal(vx_text_escape(out, 8, "\xe2\x81\xa7!\xe2\x81\xa9"),
                        "\xe2\x81\xa7!\xe2\x81\xa9");
    assert_string_equal(vx_text_escape(out, 7, "\xe2\x81\xa7!\xe2\x81\xa9"), "\\xe2");
    assert_string_equal(vx_text_escape(out, sizeof out, "\xe2\x81\xa7!"), "\\xe2\\x81\\xa7!");
    vx_text_copy(out, 4, "a€");
    assert_string_equal(out, "a");
    vx_text_copy(out, 5, "a€");
    assert_string_equal(out, "a€");
}

TEST(files_decode_alike_however_they_were_saved) {
    const vx_bytes forms[] = {BYTES("é\nz"), BYTES("\xef\xbb\xbfé\r\nz"), BYTES("é\rz"),
                              BYTES("\xff\xfe\xe9\0\r\0\n\0z\0"), BYTES("\xfe\xff\0\xe9\0\n\0z")};
    char *text;
    for (size_t i = 0; i < VX_COUNT(forms); i++) {
        assert_ok(vx_text_decode("f", forms[i], &text));
        assert_string_equal(text, "é\nz");
        free(text);
    }
    assert_fails(vx_text_decode("f", BYTES("a\r\n\xe9 "), &text), VX_ERR_INVALID, "f:2: ");
    assert_fails(vx_text_decode("f", BYTES("a\0z"), &text), VX_ERR_INVALID, "f:1: ");
    assert_fails(vx_text_decode("f", BYTES("\xff\xfez\0z"), &text), VX_ERR_INVALID, "UTF-8");
}

TEST(a_number_is_the_whole_text_and_in_range) {
    int64_t whole = 0;
    assert_ok(vx_parse_int(" +010 ", 0, 10, &whole));
    const char *bad[] = {"", " ", "1x", "1 2", "1,5", "0x1", "nan", "inf", "1e999", "11", "-1"};
    double real = 0;
    assert_ok(vx_parse_float("2.5e0", 0, 10, &real));
    for (size_t i = 0; i < VX_COUNT(bad); i++) {
        assert_fails(vx_parse_int(bad[i], 0, 10, &whole), VX_ERR_INVALID, "use 0 to 10");
        assert_fails(vx_parse_float(bad[i], 0, 10, &real), VX_ERR_INVALID, "use 0 to 10");
    }
    assert_fails(vx_parse_int("9223372036854775808", 0, INT64_MAX, &whole), VX_ERR_INVALID,
                 "range");
    assert_int_equal(whole, 10);
    assert_true(real == 2.5);
}

TEST(flags_take_the_usual_words) {
    bool flag = false;
    assert_ok(vx_parse_bool(" Yes", &flag));
    assert_true(flag);
    assert_ok(vx_parse_bool("OFF", &flag));
    assert_false(flag);
    assert_fails(vx_parse_bool("only", &flag), VX_ERR_INVALID, "true or false");
}

static const char *nearest_to(const char *word) {
    vx_nearest nearest = {.word = word};
    const char *valid[] = {"port", "view_distance", "motd"};
    for (size_t i = 0; i < VX_COUNT(valid); i++)
        vx_nearest_offer(&nearest, valid[i]);
    return nearest.best;
}

TEST(the_nearest_word_mends_slips_and_shortenings) {
    assert_string_equal(nearest_to("PROT"), "port");
    assert_string_equal(nearest_to("modt"), "motd");
    assert_string_equal(nearest_to("view"), "view_distance");
}

TEST(splitting_honours_quotes_and_its_limit) {
    char line[] = "  say\t\"a \\\"b\\\"\" \"\" c\r\n";
    char *words[4];
    size_t count;
    assert_ok(vx_text_split(line, words, 4, &count));
    assert_int_equal(count, 4);
    const char *expected[] = {"say", "a \"b\"", "", "c"};
    for (size_t i = 0; i < count; i++)
        assert_string_equal(words[i], expected[i]);
    assert_fails(vx_text_split((char[]){"a b c"}, words, 2, &count), VX_ERR_LIMIT, "2 words");
    assert_fails(vx_text_split((char[]){"\"a\\"}, words, 2, &count), VX_ERR_INVALID, "quote");
}

TEST(identifiers_are_folded_and_take_a_default_namespace) {
    vx_id id;
    char name[VX_NAMESPACE_SIZE];
    assert_ok(vx_id_parse(" MyMod:Some/Thing-2 ", "base", &id));
    vx_id_namespace(&id, name);
    assert_string_equal(name, "mymod");
    assert_string_equal(vx_id_path(&id), "some/thing-2");
    assert_ok(vx_id_parse("stone", "base", &id));
    assert_string_equal(id.text, "base:stone");
}

TEST(identifiers_are_safe_as_file_names) {
    const char *bad[] = {"",       "x",      ":x",    "a:",    "a:/x", "a:x/",
                         "a:x//y", "a:../x", "a:b:c", "a/b:c", "a:é"};
    vx_id id;
    for (size_t i = 0; i < VX_COUNT(bad); i++)
        assert_fails(vx_id_parse(bad[i], NULL, &id), VX_ERR_INVALID, "not an identifier");
    char longest[VX_ID_SIZE + 1] = "a:";
    memset(longest + 2, 'x', VX_ID_SIZE - 3);
    assert_ok(vx_id_parse(longest, NULL, &id));
    longest[VX_ID_SIZE - 1] = 'x';
    assert_fails(vx_id_parse(longest, NULL, &id), VX_ERR_INVALID, "longer than 95");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_well_formed_utf8_passes),
        cmocka_unit_test(right_to_left_text_passes_unless_it_reaches_past_its_end),
        cmocka_unit_test(escaping_spells_controls_and_cuts_at_whole_characters),
        cmocka_unit_test(files_decode_alike_however_they_were_saved),
        cmocka_unit_test(a_number_is_the_whole_text_and_in_range),
        cmocka_unit_test(flags_take_the_usual_words),
        cmocka_unit_test(the_nearest_word_mends_slips_and_shortenings),
        cmocka_unit_test(splitting_honours_quotes_and_its_limit),
        cmocka_unit_test(identifiers_are_folded_and_take_a_default_namespace),
        cmocka_unit_test(identifiers_are_safe_as_file_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
