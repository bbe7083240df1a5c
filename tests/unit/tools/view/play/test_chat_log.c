#include "support/test.h"
#include "view/hud/chat.h"

static size_t bright_pixels(const vx_chat_log *log, int side, uint64_t now_ms) {
    vx_canvas canvas = {0};
    vx_canvas_resize(&canvas, side, side);
    vx_painter paint = {0};
    assert_int_equal(vx_font_open("DejaVu Sans", &paint.font), VX_OK);
    vx_paint_begin(&paint, &canvas, false);
    vx_chat_log_draw(log, &paint, side, "", now_ms);
    vx_font_close(paint.font);
    size_t count = 0;
    for (int i = 0; i < side * side; i++)
        count += (canvas.pixels[i] & 0x808080) == 0x808080;
    vx_canvas_free(&canvas);
    return count;
}

TEST(a_line_holds_no_more_than_may_be_said) {
    static vx_chat_log log;
    vx_chat_log_set_typing(&log, true);
    for (int i = 0; i < VX_MAX_CHAT; i++)
        vx_entry_type(&log.entry, "€");
    assert_in_range(strlen(log.entry.text), VX_MAX_CHAT - 2, VX_MAX_CHAT);
}

TEST(old_lines_show_only_while_typing) {
    static vx_chat_log log;
    size_t prompt = bright_pixels(&(vx_chat_log){.typing = true}, 200, 0);
    vx_chat_log_add(&log, "ann", "hello", 0);
    size_t line = bright_pixels(&log, 200, 0);
    assert_true(line > 0);
    assert_int_equal(bright_pixels(&log, 200, 60000), 0);
    log.typing = true;
    assert_int_equal(bright_pixels(&log, 200, 60000), line + prompt);
}

TEST(any_bytes_wrap_within_a_small_picture) {
    static vx_chat_log log;
    char text[2048] = {0};
    for (size_t i = 0; i + 1 < sizeof text; i++)
        text[i] = (char)(i % 255 + 1);
    for (size_t i = 0; i < 3 * (size_t)VX_CHAT_LINES; i++)
        vx_chat_log_add(&log, "ann", text + i * 43 % sizeof text, 0);
    assert_true(bright_pixels(&log, 64, 0) > 0);
}

TEST(scrolling_stops_at_the_oldest_and_the_newest_line) {
    static vx_chat_log lines;
    vx_chat_log_scroll(&lines, 8);
    assert_int_equal(lines.scrolled, 0);
    for (int i = 0; i < 20; i++)
        vx_chat_log_add(&lines, "ann", "hello", 0);
    vx_chat_log_scroll(&lines, 50);
    assert_int_equal(lines.scrolled, 19);
    vx_chat_log_scroll(&lines, -50);
    assert_int_equal(lines.scrolled, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_holds_no_more_than_may_be_said),
        cmocka_unit_test(old_lines_show_only_while_typing),
        cmocka_unit_test(any_bytes_wrap_within_a_small_picture),
        cmocka_unit_test(scrolling_stops_at_the_oldest_and_the_newest_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
