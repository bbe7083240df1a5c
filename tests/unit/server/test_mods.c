#include "support/test.h"

#include "server/assets/mods.h"

static vx_vfs *open_game_data(void) {
    vx_dirs dirs;
    vx_vfs *vfs = NULL;
    assert_ok(vx_dirs_resolve(test_scratch_dir(), VX_SOURCE_DIR "/config", NULL, &dirs));
    assert_ok(vx_vfs_create(&dirs, &vfs));
    vx_dirs_free(&dirs);
    return vfs;
}

TEST(without_a_mods_directory_there_is_the_base_game) {
    vx_vfs *vfs = open_game_data();
    char *absent = vx_format("%s/mods", test_scratch_dir());
    vx_mods mods;
    assert_ok(vx_mods_mount(vfs, absent, &mods));
    assert_int_equal(mods.all.count, 1);
    assert_string_equal(mods.names[0], "base");
    vx_mods_free(&mods);
    free(absent);
    vx_vfs_release(vfs);
}

TEST(mods_load_after_base_in_the_order_of_their_names) {
    const char *dir = test_scratch_dir();
    test_write_file(dir, "A download (1)/mod.conf", "\xef\xbb\xbfName = Zinc\r\nversion = 1.2\r\n");
    test_write_file(dir, "A download (1)/voxels.json", "{\"blocks\": {\"ore\": {}}}");
    test_write_file(dir, "Amber/mod.conf", "");
    test_write_file(dir, "notes/todo.txt", "");
    test_write_file(dir, ".old/mod.conf", "name = zinc");
    vx_vfs *vfs = open_game_data();
    vx_mods mods;
    assert_ok(vx_mods_mount(vfs, dir, &mods));
    assert_int_equal(mods.all.count, 3);
    assert_string_equal(mods.names[1], "amber");
    assert_string_equal(mods.names[2], "zinc");
    assert_string_equal(mods.all.items[2].version, "1.2");

    vx_resources *resources = vx_resources_create(vfs);
    vx_block_types *types = vx_block_types_create();
    assert_ok(vx_mods_load_blocks(&mods, types, resources));
    assert_string_equal(types->all.items[types->all.count - 1]->id.text, "zinc:ore");
    test_write_file(dir, "Amber/voxels.json", "{\"blocks\": 1}");
    assert_fails(vx_mods_load_blocks(&mods, types, resources), VX_ERR_INVALID,
                 "Amber/voxels.json:1:");
    vx_block_types_destroy(types);
    vx_resources_destroy(resources);

    vx_mods_free(&mods);
    assert_false(vx_vfs_exists(vfs, "game/zinc/voxels.json"));
    vx_vfs_release(vfs);
}

TEST(a_bad_mod_is_named_and_nothing_stays_mounted) {
    static const char *const mistakes[][2] = {
        {"name = amber", "both named amber"},
        {"name = base", "the base game and"},
        {"\nname = ../up", "my mod/mod.conf:2"},
        {"verison = 1", "version"},
        {"version = 1", "my mod/mod.conf gives no name"},
    };
    const char *dir = test_scratch_dir();
    test_write_file(dir, "amber/mod.conf", "name = amber");
    vx_vfs *vfs = open_game_data();
    for (size_t i = 0; i < VX_COUNT(mistakes); i++) {
        vx_mods mods;
        test_write_file(dir, "my mod/mod.conf", mistakes[i][0]);
        assert_fails(vx_mods_mount(vfs, dir, &mods), VX_ERR_USAGE, mistakes[i][1]);
        assert_int_equal(mods.all.count, 0);
        assert_false(vx_vfs_exists(vfs, "game/amber/mod.conf"));
    }
    vx_vfs_release(vfs);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_a_mods_directory_there_is_the_base_game),
        cmocka_unit_test(mods_load_after_base_in_the_order_of_their_names),
        cmocka_unit_test(a_bad_mod_is_named_and_nothing_stays_mounted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
