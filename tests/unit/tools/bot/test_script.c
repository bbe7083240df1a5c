#include "support/test.h"

#include "bot/script.h"

static vx_err open_text(const char *text, vx_bot_script *script) {
    static char *path;
    const char *folder = test_scratch_dir();
    test_write_file(folder, "steps.txt", text);
    free(path);
    path = vx_format("%s/steps.txt", folder);
    return vx_bot_script_open(path, script);
}

static const vx_step *next(vx_bot_script *script) {
    const vx_step *step;
    assert_ok(vx_bot_script_next(script, &step));
    return step;
}

TEST(a_script_reads_the_same_however_it_was_saved) {
    vx_bot_script script;
    assert_ok(open_text("\xef\xbb\xbf# a comment\r\n\r\n  Walk-To\t-1.5 0 1e3  # east\r\n"
                        "try PLACE -1 -2 3 Stone 5\r\nsay  it's \"#1\"  \r\nwait-saved",
                        &script));
    const vx_step *step = next(&script);
    assert_string_equal(step->rule->name, "walk-to");
    assert_int_equal(step->line, 3);
    assert_true(step->point[0] == -1.5 && step->point[2] == 1000);
    step = next(&script);
    assert_true(step->optional && step->at[1] == -2 && step->number == 5);
    assert_string_equal(step->id.text, "base:stone");
    assert_string_equal(next(&script)->text, "it's \"#1\"");
    assert_string_equal(next(&script)->rule->name, "wait-saved");
    assert_null(next(&script));
    vx_bot_script_close(&script);
}

TEST(a_bad_line_is_named_with_its_cause) {
    char long_line[2 * VX_MAX_SCRIPT_LINE] = {0};
    memset(long_line, 'x', sizeof long_line - 1);
    const char *const cases[][2] = {
        {"jump\nwalkto 1 2 3", "steps.txt:2: unknown step \"walkto\"; the nearest is walk-to"},
        {"place 1 2 3", "steps.txt:1: place X Y Z ID [ORIENTATION]: too few"},
        {"remove 1 2 3 4", "too many"},
        {"remove 1.5 2 3", "1.5"},
        {"remove 2000000000 2 3", "2000000000"},
        {"walk-to nan 0 0", "nan"},
        {"place 0 0 0 stone 24", "24"},
        {"wait -1", "-1"},
        {"say", "say TEXT"},
        {"say \x1b[2J", "control characters"},
        {"try", "unknown step"},
        {long_line, "longer than"},
    };
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        vx_bot_script script;
        assert_fails(open_text(cases[i][0], &script), VX_ERR_USAGE, cases[i][1]);
        vx_bot_script_close(&script);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_script_reads_the_same_however_it_was_saved),
        cmocka_unit_test(a_bad_line_is_named_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
