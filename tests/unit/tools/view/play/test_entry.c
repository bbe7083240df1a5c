#include "core/text.h"
#include "support/test.h"
#include "view/ui/entry.h"

static vx_entry entry_of(size_t bytes, size_t characters, int lines, const char *text) {
    vx_entry entry = {bytes, characters, .max_lines = lines};
    vx_entry_type(&entry, text);
    return entry;
}

TEST(the_caret_moves_and_erases_by_whole_characters) {
    vx_entry entry = entry_of(99, 99, 1, "");
    vx_entry_key(&entry, SDLK_BACKSPACE, false);
    vx_entry_key(&entry, SDLK_DELETE, false);
    vx_entry_type(&entry, "aж€😀");
    vx_entry_key(&entry, SDLK_LEFT, false);
    vx_entry_key(&entry, SDLK_BACKSPACE, false);
    vx_entry_type(&entry, "ß");
    vx_entry_key(&entry, SDLK_HOME, false);
    vx_entry_key(&entry, SDLK_RIGHT, false);
    vx_entry_key(&entry, SDLK_DELETE, false);
    assert_string_equal(entry.text, "aß😀");
    assert_false(vx_entry_key(&entry, SDLK_TAB, false));
}

TEST(ctrl_goes_by_words) {
    vx_entry entry = entry_of(99, 99, 1, "ένα δύο τρία");
    vx_entry_key(&entry, SDLK_LEFT, true);
    vx_entry_key(&entry, SDLK_BACKSPACE, true);
    assert_string_equal(entry.text, "ένα τρία");
}

TEST(what_is_over_a_limit_is_left_out) {
    assert_string_equal(entry_of(8, 99, 1, "€€€").text, "€€");
    assert_string_equal(entry_of(99, 2, 1, "€€€").text, "€€");
    assert_string_equal(entry_of(99, 99, 2, "a\nb\nc").text, "a\nb c");
    vx_entry entry = entry_of(SIZE_MAX, SIZE_MAX, 1, "");
    for (int i = 0; i < 10 * VX_MAX_ENTRY; i++)
        vx_entry_type(&entry, "ab");
    assert_int_equal(strlen(entry.text), VX_MAX_ENTRY);
}

TEST(whatever_is_pasted_may_be_sent) {
    assert_true(
        vx_text_is_printable(entry_of(99, 99, 1, "a\tb\xff\xc2\x85\xe2\x80\xa8\n\xe2").text));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_caret_moves_and_erases_by_whole_characters),
        cmocka_unit_test(ctrl_goes_by_words),
        cmocka_unit_test(what_is_over_a_limit_is_left_out),
        cmocka_unit_test(whatever_is_pasted_may_be_sent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
