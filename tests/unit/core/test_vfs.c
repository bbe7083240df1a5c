#include <fcntl.h>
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

/* `a` is stored and holds "hi"; `d/b` is deflated and holds "ha" 20 times. */
static const char small_zip[] =
    "\x50\x4b\x03\x04\x14\x00\x00\x00\x00\x00\x00\x00\x21\x00\xac\x2a\x93\xd8\x02\x00\x00\x00\x02"
    "\x00\x00\x00\x01\x00\x00\x00\x61\x68\x69\x50\x4b\x03\x04\x14\x00\x00\x00\x08\x00\x00\x00\x21"
    "\x00\x19\xc7\xa5\xcb\x07\x00\x00\x00\x28\x00\x00\x00\x03\x00\x00\x00\x64\x2f\x62\xcb\x48\xcc"
    "\x20\x0a\x02\x00\x50\x4b\x01\x02\x14\x03\x14\x00\x00\x00\x00\x00\x00\x00\x21\x00\xac\x2a\x93"
    "\xd8\x02\x00\x00\x00\x02\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xa4\x81"
    "\x00\x00\x00\x00\x61\x50\x4b\x01\x02\x14\x03\x14\x00\x00\x00\x08\x00\x00\x00\x21\x00\x19\xc7"
    "\xa5\xcb\x07\x00\x00\x00\x28\x00\x00\x00\x03\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xa4"
    "\x81\x21\x00\x00\x00\x64\x2f\x62\x50\x4b\x05\x06\x00\x00\x00\x00\x02\x00\x02\x00\x60\x00\x00"
    "\x00\x49\x00\x00\x00\x00\x00";

TEST(a_zip_file_mounts_like_a_folder) {
    test_disk disk = test_disk_create();
    const char *path = test_path(disk.user, "m.zip");
    assert_ok(vx_file_write(path, BYTES("text"), 0600));
    assert_fails(vx_vfs_mount_zip(disk.vfs, path, "m", "a"), VX_ERR_CORRUPT, "m.zip");
    assert_ok(vx_file_write(path, BYTES(small_zip), 0600));
    assert_ok(vx_vfs_mount_zip(disk.vfs, path, "m", "a"));
    assert_content(disk.vfs, "m/a", "hi");
    char part[4];
    assert_ok(vx_vfs_read_part(disk.vfs, "m/d/b", 37, part, 3));
    assert_memory_equal(part, "aha", 3);
    assert_fails(vx_vfs_read_part(disk.vfs, "m/d/b", 37, part, 4), VX_ERR_IO, "m.zip/d/b");
    vx_vfs_release(disk.vfs);
}

/* It is whole, or else it is there and its reading fails. */
static void assert_never_altered(const vx_vfs *vfs, const char *path, const char *expected) {
    vx_file file;
    assert_true(vx_vfs_exists(vfs, path));
    if (vx_vfs_read(vfs, path, 100, &file) == VX_OK)
        assert_string_equal((const char *)file.data, expected);
    vx_file_free(&file);
}

TEST(no_flipped_bit_of_a_zip_alters_or_hides_a_file) {
    test_disk disk = test_disk_create();
    const char *path = test_path(disk.user, "m.zip");
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    uint8_t zip[sizeof small_zip - 1];
    for (size_t bit = 0; bit < 8 * sizeof zip; bit++) {
        memcpy(zip, small_zip, sizeof zip);
        zip[bit / 8] ^= (uint8_t)(1 << bit % 8);
        assert_int_equal(pwrite(descriptor, zip, sizeof zip, 0), sizeof zip);
        if (vx_vfs_mount_zip(disk.vfs, path, "m", "a")) {
            assert_non_null(strstr(vx_error_message(), "m.zip"));
            continue;
        }
        assert_never_altered(disk.vfs, "m/a", "hi");
        assert_never_altered(disk.vfs, "m/d/b", "hahahahahahahahahahahahahahahahahahahaha");
        vx_vfs_unmount(disk.vfs, "m");
    }
    close(descriptor);
    vx_vfs_release(disk.vfs);
}

TEST(links_are_followed_inside_their_mount_and_named_elsewhere) {
    test_disk disk = test_disk_create();
    const char *mod = test_scratch_dir();
    test_write_file(mod, "src/a", "in");
    test_write_file(disk.data, "a", "out");
    const char *links[][2] = {{"file", "src/a"},   {"dir", "src"},
                              {"whole", mod},      {"far", test_path(disk.data, "a")},
                              {"away", disk.data}, {"broken", "none"},
                              {"loop", "loop"}};
    for (size_t i = 0; i < VX_COUNT(links); i++)
        assert_int_equal(symlink(links[i][1], test_path(mod, links[i][0])), 0);
    assert_ok(vx_vfs_mount(disk.vfs, mod, "m"));
    const char *good[] = {"m/file", "m/dir/a", "m/whole/dir/a"};
    for (size_t i = 0; i < VX_COUNT(good); i++) {
        char *real;
        assert_content(disk.vfs, good[i], "in");
        assert_ok(vx_vfs_resolve(disk.vfs, good[i], &real));
        assert_string_equal(real, "m/src/a");
        free(real);
    }
    assert_false(vx_vfs_exists(disk.vfs, "m/dir/none"));
    const char *bad[] = {"m/far", "m/away/a", "m/away/none", "m/broken", "m/loop"};
    for (size_t i = 0; i < VX_COUNT(bad); i++) {
        vx_file file;
        vx_vfs_listing listing;
        assert_true(vx_vfs_exists(disk.vfs, bad[i]));
        assert_fails(vx_vfs_read(disk.vfs, bad[i], 9, &file), VX_ERR_REFUSED, bad[i] + 1);
        assert_fails(vx_vfs_list(disk.vfs, bad[i], &listing), VX_ERR_REFUSED, "symbolic link");
    }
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
    assert_fails(vx_vfs_read(disk.vfs, "link/link", 9, &file), VX_ERR_REFUSED, "symbolic link");
    assert_fails(vx_vfs_read(disk.vfs, "link", 9, &file), VX_ERR_REFUSED, "link");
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
        cmocka_unit_test(no_flipped_bit_of_a_zip_alters_or_hides_a_file),
        cmocka_unit_test(links_are_followed_inside_their_mount_and_named_elsewhere),
        cmocka_unit_test(reads_and_writes_stay_inside_the_mounts),
        cmocka_unit_test(missing_large_and_odd_files_are_named),
        cmocka_unit_test(a_failed_write_keeps_the_old_file_and_leaves_no_litter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
