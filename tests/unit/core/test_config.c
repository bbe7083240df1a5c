#include "core/config.h"
#include "core/id.h"
#include "fixture.h"

static const char *const modes[] = {"calm", "wild", NULL};
static const vx_setting settings[] = {
    {.key = "name", .type = VX_SETTING_STRING, .check = vx_id_check_namespace},
    {.key = "server.port", .type = VX_SETTING_INT, .initial = "30", .max = 65535, .help = "UDP"},
    {.key = "server.motd", .type = VX_SETTING_STRING, .initial = "a ; b", .max = 300},
    {.key = "server.title", .type = VX_SETTING_STRING, .prose = true},
    {.key = "server.open", .type = VX_SETTING_BOOL, .initial = "no"},
    {.key = "world.seed", .type = VX_SETTING_INT, .initial = "0"},
    {.key = "world.reach", .type = VX_SETTING_FLOAT, .initial = "6", .min = 0.5, .max = 9},
    {.key = "world.mode", .type = VX_SETTING_CHOICE, .initial = "calm", .choices = modes},
};

static vx_config *new_config(void) {
    return vx_config_create(settings, VX_COUNT(settings));
}

TEST(bound_references_follow_defaults_then_file_then_command_line) {
    vx_config *config = new_config();
    const int64_t *port = vx_config_int(config, "server.port");
    const char *motd = vx_config_string(config, "server.motd");
    assert_int_equal(*port, 30);
    assert_false(vx_config_is_set(config, "server.port"));
    assert_ok(vx_config_parse(config, "f", BYTES("[server]\nport=31\nmotd=file")));
    assert_int_equal(*port, 31);
    assert_true(vx_config_is_set(config, "server.port"));
    assert_ok(vx_config_assign(config, "Server.Motd = a=b ; c"));
    assert_string_equal(motd, "a=b ; c");
    assert_ok(vx_config_assign(config, "world.seed=9223372036854775807"));
    assert_int_equal(*vx_config_int(config, "world.seed"), INT64_MAX);
    assert_fails(vx_config_assign(config, "server.port"), VX_ERR_USAGE, "SECTION.KEY=VALUE");
    assert_fails(vx_config_assign(config, "server.port=-1"), VX_ERR_USAGE, "0 to 65535");
    assert_int_equal(*port, 31);
    vx_config_destroy(config);
}

TEST(an_untidy_file_reads_like_a_clean_one) {
    vx_config *config = new_config();
    char *text = vx_format(
        "\xef\xbb\xbfname: m\r\n#%9000s=1\r\n  [ Server ] ; c\r\n\tPORT = 7#c\r\n"
        "    open=\xc2\xa0ON\r\nmotd=%0300d\r\n[world]\r\nmode = \"Wild\" # c\r\nreach=2.5",
        "port", 0);
    assert_ok(vx_config_parse(config, "f", vx_text_bytes(text)));
    assert_string_equal(vx_config_string(config, "name"), "m");
    assert_int_equal(*vx_config_int(config, "server.port"), 7);
    assert_true(*vx_config_bool(config, "server.open"));
    assert_int_equal(strlen(vx_config_string(config, "server.motd")), 300);
    assert_int_equal(*vx_config_choice(config, "world.mode"), 1);
    assert_true(*vx_config_float(config, "world.reach") == 2.5);
    free(text);
    vx_config_destroy(config);
}

TEST(text_keeps_marks_that_start_no_comment) {
    static const char *const cases[][2] = {{"We are #1; ok", "We are #1; ok"},
                                           {"hi # note", "hi"},
                                           {"hi ;note", "hi"},
                                           {"\" a ; b \" ; \"c\"", " a ; b "},
                                           {"\"Hi\" all", "\"Hi\" all"},
                                           {"# note", ""},
                                           {"\"", "\""}};
    vx_config *config = new_config();
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        char *text = vx_format("server.motd = %s", cases[i][0]);
        assert_ok(vx_config_parse(config, "f", vx_text_bytes(text)));
        assert_string_equal(vx_config_string(config, "server.motd"), cases[i][1]);
        free(text);
    }
    vx_config_destroy(config);
}

TEST(prose_runs_to_the_end_of_its_line) {
    static const char *const cases[][2] = {{"Welcome ;) Read the rules", NULL},
                                           {"Room # 5 ; come in", NULL},
                                           {"#1 server", NULL},
                                           {"\"Hi\" ;) all", NULL},
                                           {"\"a ; b\" ; note", "a ; b"}};
    vx_config *config = new_config();
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        char *text = vx_format("server.title = %s", cases[i][0]);
        assert_ok(vx_config_parse(config, "f", vx_text_bytes(text)));
        assert_string_equal(vx_config_string(config, "server.title"),
                            cases[i][cases[i][1] != NULL]);
        free(text);
    }
    vx_config_destroy(config);
}

TEST(a_bad_line_is_named_and_nothing_is_applied) {
    static const char *const cases[][2] = {
        {"prot=1", "f:3: unknown setting \"server.prot\"; did you mean \"server.port\"?"},
        {"seed=1", "did you mean \"world.seed\"?"},
        {"PORT=2", "f:3: server.port is already set on line 2"},
        {"open", "f:3: expected \"key = value\""},
        {"[world", "f:3: expected"},
        {"[world] seed=1", "f:3: a [section] needs a line of its own"},
        {"open=maybe", "f:3: server.open: \"maybe\" is not true or false"},
        {"motd=\033[2J", "unprintable"},
        {"motd=caf\xe9", "f:3: this is not UTF-8"},
        {"[world]\nreach=nan", "f:4: world.reach: "},
        {"[world]\nmode=odd", "use calm or wild"},
        {"[]\nname=A B", "not a namespace"},
        {"motd=%0301d", "longer than 300 bytes"},
        {"motd=%04000d", "f:3: the line is longer"},
    };
    vx_config *config = new_config();
    for (size_t i = 0; i < VX_COUNT(cases); i++) {
        char *line = vx_format(cases[i][0], 0);
        char *text = vx_format("[server]\nport=1\n%s\n\n", line);
        assert_fails(vx_config_parse(config, "f", vx_text_bytes(text)), VX_ERR_USAGE, cases[i][1]);
        assert_int_equal(*vx_config_int(config, "server.port"), 30);
        free(text);
        free(line);
    }
    vx_config_destroy(config);
}

static void assert_file_has(const char *path, const char *words) {
    vx_file file;
    assert_ok(vx_file_read(path, 1000, &file));
    assert_non_null(strstr((const char *)file.data, words));
    vx_file_free(&file);
}

TEST(a_missing_file_is_created_and_an_existing_one_is_kept) {
    test_disk disk = test_disk_create();
    vx_config *config = new_config();
    const char *path = test_path(disk.user, "s.conf");
    assert_fails(vx_config_load_host(config, path), VX_ERR_NOT_FOUND, "s.conf");
    assert_ok(vx_config_load_or_create(config, disk.vfs, "s.conf"));
    assert_file_has(path, "[server]\n\n# UDP\n# Use 0 to 65535.\nport = 30\n");
    for (size_t i = 0; i < VX_COUNT(settings); i++) {
        assert_true(vx_config_is_set(config, settings[i].key));
        assert_string_equal(vx_config_string(config, settings[i].key),
                            settings[i].initial ? settings[i].initial : "");
    }
    test_write_file(disk.user, "s.conf", "broken");
    assert_fails(vx_config_load_or_create(config, disk.vfs, "s.conf"), VX_ERR_USAGE, path);
    assert_file_has(path, "broken");

    test_write_file(disk.data, "shipped.conf", "server.port = 5");
    assert_ok(vx_config_load_or_create(config, disk.vfs, "shipped.conf"));
    assert_file_has(test_path(disk.user, "shipped.conf"), "server.port = 5");
    vx_config_destroy(config);
    vx_vfs_release(disk.vfs);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bound_references_follow_defaults_then_file_then_command_line),
        cmocka_unit_test(an_untidy_file_reads_like_a_clean_one),
        cmocka_unit_test(text_keeps_marks_that_start_no_comment),
        cmocka_unit_test(prose_runs_to_the_end_of_its_line),
        cmocka_unit_test(a_bad_line_is_named_and_nothing_is_applied),
        cmocka_unit_test(a_missing_file_is_created_and_an_existing_one_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
