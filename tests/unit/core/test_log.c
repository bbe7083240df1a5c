#include <fcntl.h>
#include <unistd.h>

#include "core/log.h"
#include "core/progress.h"
#include "fixture.h"

TEST(an_error_gathers_context_on_its_way_up) {
    vx_err err = vx_context(vx_fail(VX_ERR_LIMIT, "%d is too many", 9), "mod %s", "a");
    assert_int_equal(vx_context(err, "start"), VX_ERR_LIMIT);
    assert_int_equal(vx_context(VX_OK, "unused"), VX_OK);
    assert_string_equal(vx_error_message(), "start: mod a: 9 is too many");
}

TEST(one_call_is_one_line_at_the_levels_shown) {
    test_capture_begin(STDERR_FILENO);
    vx_log_set_level(VX_LOG_WARNING);
    vx_log_info("hidden");
    vx_log_warning("name %s", "a\nerror: b\033[2J");
    vx_log_set_level(VX_LOG_INFO);
    assert_string_equal(strchr(test_capture_end(), 'Z'),
                        "Z warning: name a\\x0aerror: b\\x1b[2J\n");
}

TEST(progress_is_silent_in_a_file) {
    test_capture_begin(STDERR_FILENO);
    vx_progress progress = vx_progress_begin("work", 4);
    vx_progress_update(&progress, 1);
    vx_progress_end(&progress);
    assert_string_equal(test_capture_end(), "");
}

TEST(progress_is_drawn_and_wiped_on_a_terminal) {
    int master = posix_openpt(O_RDWR | O_NOCTTY);
    assert_int_equal(unlockpt(master), 0);
    test_capture_begin(STDERR_FILENO);
    int file = dup(STDERR_FILENO);
    dup2(master, STDERR_FILENO);
    vx_progress progress = vx_progress_begin("work", 4);
    dup2(file, STDERR_FILENO);
    vx_progress_update(&progress, 1);
    vx_progress_end(&progress);
    assert_string_equal(test_capture_end(), "\r\033[Kwork: 25%\r\033[K");
    close(file);
    close(master);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_error_gathers_context_on_its_way_up),
        cmocka_unit_test(one_call_is_one_line_at_the_levels_shown),
        cmocka_unit_test(progress_is_silent_in_a_file),
        cmocka_unit_test(progress_is_drawn_and_wiped_on_a_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
