#include <unistd.h>

#include "core/args.h"
#include "fixture.h"

static const vx_option options[] = {
    {"port", "N", "The port"}, {"set", "KEY=VALUE", "A setting"}, {"json", NULL, "Print JSON"}};
static const vx_program program = {.name = "tool",
                                   .options = options,
                                   .option_count = VX_COUNT(options),
                                   .takes_positionals = true};

#define PARSE(program, args, ...)                                            \
    vx_args_parse(program, (int)VX_COUNT(((char *[]){"tool", __VA_ARGS__})), \
                  (char *[]){"tool", __VA_ARGS__}, args)

TEST(options_and_positionals_mix) {
    vx_args args;
    assert_ok(PARSE(&program, &args, "get", "--set", "a=1", "-5", "--port=1", "--set=b=2", "-.5",
                    "--port", "-7", "--", "--json"));
    const char *expected[] = {"get", "-5", "-.5", "--json"};
    assert_int_equal(args.positionals.count, VX_COUNT(expected));
    for (size_t i = 0; i < VX_COUNT(expected); i++)
        assert_string_equal(args.positionals.items[i], expected[i]);
    assert_false(vx_args_has(&args, "json") || args.answered);
    assert_string_equal(vx_args_nth(&args, "set", 0), "a=1");
    assert_string_equal(vx_args_nth(&args, "set", 1), "b=2");
    assert_null(vx_args_nth(&args, "set", 2));
    int64_t port = 0;
    assert_ok(vx_args_int(&args, "port", -9, 9, &port));
    assert_int_equal(port, -7);
    assert_fails(vx_args_int(&args, "port", 0, 9, &port), VX_ERR_USAGE, "--port: \"-7\" is out");
    vx_args_free(&args);
}

TEST(wrong_usage_is_explained) {
    vx_args args;
    assert_fails(PARSE(&program, &args, "a", "--prot=1"), VX_ERR_USAGE,
                 "--prot; did you mean --port?");
    assert_fails(PARSE(&program, &args, "word", "--other"), VX_ERR_USAGE, "put -- before it");
    assert_fails(PARSE(&program, &args, "-json"), VX_ERR_USAGE, "did you mean --json?");
    assert_fails(PARSE(&program, &args, "--port"), VX_ERR_USAGE, "needs a value");
    assert_fails(PARSE(&program, &args, "--port", "--json"), VX_ERR_USAGE, "needs a value");
    assert_fails(PARSE(&program, &args, "--json=1"), VX_ERR_USAGE, "takes no value");
    assert_fails(PARSE(&(vx_program){.name = "bare"}, &args, "a"), VX_ERR_USAGE, "unexpected");
}

static const char *answer_to(char *word) {
    vx_args args;
    test_capture_begin(STDOUT_FILENO);
    vx_err err = PARSE(&program, &args, word);
    const char *answer = test_capture_end();
    assert_ok(err);
    assert_true(args.answered);
    vx_args_free(&args);
    return answer;
}

TEST(help_and_version_come_from_the_table) {
    assert_string_equal(answer_to("--version"), "tool " VX_VERSION "\n");
    assert_non_null(strstr(answer_to("--help"), "  --set KEY=VALUE           A setting\n"));
    assert_non_null(strstr(answer_to("-h"), "Usage: tool"));
}

TEST(the_exit_status_tells_usage_from_failure) {
    test_capture_begin(STDERR_FILENO);
    int success = vx_exit_status(&program, VX_OK);
    int failure = vx_exit_status(&program, vx_fail(VX_ERR_IO, "a\nb"));
    int usage = vx_exit_status(&program, vx_fail(VX_ERR_USAGE, "c"));
    assert_string_equal(test_capture_end(), "tool: a\\x0ab\ntool: c\n");
    assert_true(success == 0 && failure == 1 && usage == 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_and_positionals_mix),
        cmocka_unit_test(wrong_usage_is_explained),
        cmocka_unit_test(help_and_version_come_from_the_table),
        cmocka_unit_test(the_exit_status_tells_usage_from_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
