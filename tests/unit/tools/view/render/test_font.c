#include "support/test.h"
#include "view/render/font.h"

enum { SIZE = 20 };

static vx_font *open_font(void) {
    vx_font *font = NULL;
    assert_int_equal(vx_font_open("DejaVu Sans", &font), VX_OK);
    return font;
}

static vx_lettering shape_of(vx_font *font, const char *text, int width, int height) {
    return *vx_font_measure(font, text, (vx_text_style){SIZE, width, .height = height});
}

static bool look_alike(vx_font *font, const char *first, const char *second) {
    const vx_lettering *made = vx_font_render(font, first, (vx_text_style){.size = SIZE});
    const int width = made->width, height = made->height;
    const size_t size = (size_t)(width + 2 * made->margin) * (height + 2 * made->margin);
    uint8_t *kept = vx_copy(made->coverage, size);
    made = vx_font_render(font, second, (vx_text_style){.size = SIZE});
    const bool alike =
        made->width == width && made->height == height && !memcmp(kept, made->coverage, size);
    free(kept);
    return alike;
}

TEST(greek_cyrillic_and_accents_are_letters) {
    vx_font *font = open_font();
    assert_true(look_alike(font, "H", "Η")); /* a capital eta, which no box would equal */
    assert_true(look_alike(font, "o", "о")); /* the second is Cyrillic */
    assert_true(look_alike(font, "é", "e\xcc\x81"));
    assert_false(look_alike(font, "é", "e"));
    vx_font_close(font);
}

TEST(hebrew_runs_from_the_right) {
    vx_font *font = open_font();
    const vx_text_style style = {.size = SIZE};
    int first, second, y;
    vx_font_caret(font, "שלום", style, 0, &first, &y);
    vx_font_caret(font, "שלום", style, 2, &second, &y);
    assert_true(first > second);
    assert_int_equal(vx_font_index_at(font, "שלום", style, second, 0), 2);
    vx_font_close(font);
}

TEST(text_wraps_is_cut_and_is_never_markup) {
    vx_font *font = open_font();
    const char *text = "one two three Donaudampfschifffahrtsgesellschaft";
    const int line = shape_of(font, text, 0, 0).height;
    const vx_lettering wrapped = shape_of(font, text, 100, 0);
    assert_true(wrapped.width <= 100 && wrapped.height >= 4 * line);
    assert_int_equal(shape_of(font, text, 100, line * 3 / 2).height, line);
    assert_true(shape_of(font, "<b>x</b>", 0, 0).width > 4 * shape_of(font, "x", 0, 0).width);
    vx_font_close(font);
}

TEST(a_huge_text_is_cut_off) {
    vx_font *font = open_font();
    static char text[20000];
    memset(text, 'W', sizeof text - 1);
    assert_int_equal(shape_of(font, text, 0, 0).width, VX_MAX_LETTERING_SIDE);
    assert_int_equal(shape_of(font, text, 200, 0).height, VX_MAX_LETTERING_SIDE);
    vx_font_close(font);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(greek_cyrillic_and_accents_are_letters),
        cmocka_unit_test(hebrew_runs_from_the_right),
        cmocka_unit_test(text_wraps_is_cut_and_is_never_markup),
        cmocka_unit_test(a_huge_text_is_cut_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
