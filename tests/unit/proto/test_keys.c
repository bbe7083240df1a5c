#include "proto/keys.h"

#include <ctype.h>
#include <stdio.h>
#include <sys/stat.h>

#include "core/file.h"
#include "support/test.h"

static const char *folder;
static char path[4096];

static int choose_path(void **state) {
    (void)state;
    folder = test_scratch_dir();
    snprintf(path, sizeof path, "%s/file", folder);
    return 0;
}

static vx_file read_back(void) {
    vx_file file;
    assert_ok(vx_file_read(path, 4096, &file));
    return file;
}

static void expect_refusal(const char *text, vx_err code, const char *words) {
    test_write_file(folder, "file", text);
    vx_keypair keys;
    assert_fails(vx_keypair_load_or_create(path, &keys), code, words);
    vx_file after = read_back();
    assert_string_equal(after.data, text);
    vx_file_free(&after);
}

TEST(a_key_is_made_once_kept_private_and_survives_a_windows_editor) {
    vx_keypair made, loaded;
    assert_ok(vx_keypair_load_or_create(path, &made));
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);

    vx_file file = read_back();
    char edited[1024] = "\xef\xbb\xbf";
    char *end = edited + strlen(edited);
    for (const uint8_t *next = file.data; *next; next++)
        end += *next == '\n' ? sprintf(end, " \r\n\t") : sprintf(end, "%c", toupper(*next));
    test_write_file(folder, "file", edited);
    assert_ok(vx_keypair_load_or_create(path, &loaded));
    assert_memory_equal(&made, &loaded, sizeof made);
    vx_file_free(&file);
}

TEST(a_damaged_or_newer_key_file_is_an_error_and_stays_as_it_is) {
    vx_keypair keys;
    assert_ok(vx_keypair_load_or_create(path, &keys));
    vx_file file = read_back();
    char *text = (char *)file.data;
    char *digit = text + file.size - 20;
    *digit = *digit == '0' ? '1' : '0';
    expect_refusal(text, VX_ERR_CORRUPT, "file:4: the secret key does not match");
    *digit = 'x';
    expect_refusal(text, VX_ERR_CORRUPT, "file:4: a key is 64 hexadecimal digits");
    *digit = '\0';
    expect_refusal(text, VX_ERR_CORRUPT, "restore the file from a backup");
    expect_refusal("", VX_ERR_CORRUPT, "the secret key is missing");
    expect_refusal("hello\n", VX_ERR_CORRUPT, "file:1: expected \"voxeld-key 1\"");
    expect_refusal("voxeld-key 2\n", VX_ERR_VERSION, "version 2 is newer");
    vx_file_free(&file);
}

TEST(a_server_is_trusted_at_first_and_refused_when_its_key_changes) {
    vx_keypair first, second;
    vx_keypair_generate(&first);
    vx_keypair_generate(&second);
    assert_ok(vx_known_servers_check(path, "one.example:4000", &first.public_key));
    assert_ok(vx_known_servers_check(path, "one.example:400", &second.public_key));
    assert_ok(vx_known_servers_check(path, "one.example:4000", &first.public_key));
    assert_fails(vx_known_servers_check(path, "ONE.example:4000", &second.public_key),
                 VX_ERR_REFUSED, "file:2: the key of ONE.example:4000 has changed");
    assert_fails(vx_known_servers_check(path, "one.example:400", &first.public_key), VX_ERR_REFUSED,
                 "file:3:");
    assert_fails(vx_known_servers_check(path, "a\nb", &first.public_key), VX_ERR_INVALID,
                 "address");
}

TEST(known_servers_may_be_edited_but_a_broken_line_is_no_permission) {
    vx_keypair keys;
    vx_keypair_generate(&keys);
    static const char *const edits[] = {"", "voxeld-known-servers 1\n# no line end"};
    for (size_t i = 0; i < VX_COUNT(edits); i++) {
        test_write_file(folder, "file", edits[i]);
        assert_ok(vx_known_servers_check(path, "a:1", &keys.public_key));
        assert_fails(vx_known_servers_check(path, "a:1", &(vx_public_key){{1}}), VX_ERR_REFUSED,
                     "has changed");
    }
    test_write_file(folder, "file", "voxeld-known-servers 1\na:1 00ff\n");
    assert_fails(vx_known_servers_check(path, "a:1", &keys.public_key), VX_ERR_INVALID, "file:2:");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_key_is_made_once_kept_private_and_survives_a_windows_editor,
                               choose_path),
        cmocka_unit_test_setup(a_damaged_or_newer_key_file_is_an_error_and_stays_as_it_is,
                               choose_path),
        cmocka_unit_test_setup(a_server_is_trusted_at_first_and_refused_when_its_key_changes,
                               choose_path),
        cmocka_unit_test_setup(known_servers_may_be_edited_but_a_broken_line_is_no_permission,
                               choose_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
