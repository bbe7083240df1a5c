#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fixture.h"

static void assert_content(const vx_vfs *vfs, const char *path, const char *expected) {
    vx_file file;
    assert_ok(vx_vfs_read(vfs, path, strlen(expected), &file));
    assert_string_equal((const char *)file.data, expected);
    vx_file_free(&file);
}

static void assert_default_user(const char *expected) {
    char *found = vx_dirs_default_user("v");
    assert_string_equal(found, expected);
    free(found);
}

TEST(user_data_falls_back_in_order) {
    setenv("APPDATA", "/a", 1);
    setenv("XDG_DATA_HOME", "/x", 1);
    setenv("HOME", "/h", 1);
    assert_default_user("/a/v");
    unsetenv("APPDATA");
    assert_default_user("/x/v");
    setenv("XDG_DATA_HOME", "", 1);
    assert_default_user("/h/.local/share/v");
    unsetenv("HOME");
    char *current = getcwd(NULL, 0);
    assert_default_user(test_path(current, "v"));
    free(current);
}

TEST(game_data_is_found_and_named_folders_must_exist) {
    vx_dirs dirs;
    assert_ok(vx_dirs_resolve("/u/", NULL, NULL, &dirs));
    assert_string_equal(dirs.data, VX_SOURCE_DIR "/config");
    assert_string_equal(dirs.mods, "/u/mods");
    vx_dirs_free(&dirs);
    const char *missing = test_path(test_scratch_dir(), "none");
    assert_fails(vx_dirs_resolve(NULL, missing, NULL, &dirs), VX_ERR_USAGE, missing);
    assert_fails(vx_dirs_resolve(NULL, NULL, missing, &dirs), VX_ERR_USAGE, missing);
    assert_fails(vx_dirs_resolve("", NULL, NULL, &dirs), VX_ERR_USAGE, "empty");
}

TEST(the_user_directory_wins_and_mods_come_last) {
    test_disk disk = test_disk_create();
    const char *mod = test_scratch_dir();
    test_write_file(mod, "a", "mod");
    test_write_file(mod, "sub/b", "only");
    assert_ok(vx_vfs_mount(disk.vfs, mod, "game/m"));
    assert_content(disk.vfs, "game/m/a", "mod");
    test_write_file(disk.data, "game/m/a", "data");
    assert_content(disk.vfs, "game/m/a", "data");
    assert_ok(vx_vfs_write(disk.vfs, "game/m/a", BYTES("user")));
    assert_content(disk.vfs, "game/m/a", "user");
    assert_true(vx_file_exists(test_path(disk.user, "game/m/a")));

    vx_vfs_listing listing;
    assert_ok(vx_vfs_list(disk.vfs, "game/m", &listing));
    assert_int_equal(listing.count, 2);
    assert_string_equal(listing.items[0].name, "a");
    assert_true(!listing.items[0].is_dir && listing.items[1].is_dir);
    vx_vfs_listing_free(&listing);
    assert_ok(vx_vfs_list(disk.vfs, "none", &listing));
    assert_int_equal(listing.count, 0);

    assert_true(vx_vfs_exists(disk.vfs, "game/m/sub/b"));
    vx_vfs_unmount(disk.vfs, "game/m");
    assert_false(vx_vfs_exists(disk.vfs, "game/m/sub/b"));
    vx_vfs_release(disk.vfs);
}

TEST(two_filesystems_share_a_folder_and_nothing_else) {
    test_disk first = test_disk_create();
    test_disk second = test_disk_create();
    test_write_file(first.user, "a", "1");
    assert_false(vx_vfs_exists(second.vfs, "a"));
    assert_ok(vx_vfs_mount(second.vfs, first.user, "m"));
    vx_vfs_release(first.vfs);
    vx_file file;
    assert_ok(vx_vfs_read(second.vfs, "m/a", 1, &file));
    assert_string_equal(file.name, test_path(first.user, "a"));
    vx_file_free(&file);
    vx_vfs_release(second.vfs);
}

TEST(a_zip_file_mounts_like_a_folder) {
    static const char zip[] =
        "PK\3\4\24\0\0\0\0\0\0\0\41\0\254\52\223\330\2\0\0\0\2\0\0\0\1\0\0\0ahi"
        "PK\1\2\24\3\24\0\0\0\0\0\0\0\41\0\254\52\223\330\2\0\0\0\2\0\0\0\1\0\0\0\0\0\0\0\0\0"
        "\0\0\200\1\0\0\0\0aPK\5\6\0\0\0\0\1\0\1\0\57\0\0\0\41\0\0\0\0\0";
    test_disk disk = test_disk_create();
    const char *path = test_path(disk.user, "m.zip");
    assert_ok(vx_file_write(path, BYTES("text"), 0600));
    assert_fails(vx_vfs_mount(disk.vfs, path, "m"), VX_ERR_IO, "m.zip");
    assert_ok(vx_file_write(path, BYTES(zip), 0600));
    assert_ok(vx_vfs_mount(disk.vfs, path, "m"));
    assert_content(disk.vfs, "m/a", "hi");
    vx_vfs_release(disk.vfs);
}

TEST(reads_and_writes_stay_inside_the_mounts) {
    test_disk disk = test_disk_create();
    vx_file file;
    const char *bad[] = {"../a", "a/../../b", "/a", "./a", "a\\b", "c:a", ".."};
    for (size_t i = 0; i < VX_COUNT(bad); i++) {
        assert_fails(vx_vfs_read(disk.vfs, bad[i], 9, &file), VX_ERR_INVALID, bad[i]);
        assert_fails(vx_vfs_write(disk.vfs, bad[i], BYTES("x")), VX_ERR_INVALID, bad[i]);
    }
    test_write_file(disk.data, "link", "shadowed");
    assert_int_equal(symlink(disk.data, test_path(disk.user, "link")), 0);
    assert_fails(vx_vfs_read(disk.vfs, "link/link", 9, &file), VX_ERR_IO, "symbolic link");
    assert_fails(vx_vfs_read(disk.vfs, "link", 9, &file), VX_ERR_IO, "link");
    vx_vfs_release(disk.vfs);
}

TEST(missing_large_and_odd_files_are_named) {
    test_disk disk = test_disk_create();
    vx_file file;
    test_write_file(disk.user, "dir/a", "12345");
    assert_fails(vx_vfs_read(disk.vfs, "b", 9, &file), VX_ERR_NOT_FOUND, "b is not");
    assert_fails(vx_vfs_read(disk.vfs, "dir/a", 4, &file), VX_ERR_LIMIT, "dir/a is larger");
    assert_fails(vx_vfs_read(disk.vfs, "dir", 9, &file), VX_ERR_IO, "not a plain file");
    assert_fails(vx_file_read(test_path(disk.user, "b"), 9, &file), VX_ERR_NOT_FOUND, "/b");
    assert_fails(vx_file_read(test_path(disk.user, "dir/a"), 4, &file), VX_ERR_LIMIT, "4 bytes");
    assert_fails(vx_file_read(disk.user, 9, &file), VX_ERR_IO, "directory");
    assert_fails(vx_vfs_write(disk.vfs, "dir/a/b/c", BYTES("")), VX_ERR_IO, "a file has that name");
    vx_vfs_release(disk.vfs);
}

TEST(a_failed_write_keeps_the_old_file_and_leaves_no_litter) {
    test_disk disk = test_disk_create();
    const char *path = test_path(disk.user, "bans");
    assert_ok(vx_file_create(path, BYTES("old"), 0600));
    assert_fails(vx_file_create(path, BYTES("new"), 0600), VX_ERR_EXISTS, "bans");
    struct stat info;
    assert_int_equal(stat(path, &info), 0);
    assert_int_equal(info.st_mode & 0777, 0600);

    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, before.rlim_max});
    vx_err err = vx_vfs_write(disk.vfs, "bans", BYTES("too much"));
    setrlimit(RLIMIT_FSIZE, &before);
    assert_fails(err, VX_ERR_IO, "bans");
    assert_content(disk.vfs, "bans", "old");

    vx_vfs_listing listing;
    assert_ok(vx_vfs_list_host(disk.user, &listing));
    assert_int_equal(listing.count, 1);
    vx_vfs_listing_free(&listing);
    vx_vfs_release(disk.vfs);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(user_data_falls_back_in_order),
        cmocka_unit_test(game_data_is_found_and_named_folders_must_exist),
        cmocka_unit_test(the_user_directory_wins_and_mods_come_last),
        cmocka_unit_test(two_filesystems_share_a_folder_and_nothing_else),
        cmocka_unit_test(a_zip_file_mounts_like_a_folder),
        cmocka_unit_test(reads_and_writes_stay_inside_the_mounts),
        cmocka_unit_test(missing_large_and_odd_files_are_named),
        cmocka_unit_test(a_failed_write_keeps_the_old_file_and_leaves_no_litter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
