#include "support/test.h"

#include <float.h>

#include "world/blocks/voxels_file.h"

/* The base game, and a user directory in which tests write the mod "gems". */
typedef struct game {
    const char *user;
    vx_vfs *vfs;
    vx_resources *resources;
    vx_block_types *types;
} game;

static game game_open(void) {
    game g = {.user = test_scratch_dir(), .types = vx_block_types_create()};
    vx_dirs dirs;
    assert_ok(vx_dirs_resolve(g.user, VX_SOURCE_DIR "/config", NULL, &dirs));
    assert_ok(vx_vfs_create(&dirs, &g.vfs));
    vx_dirs_free(&dirs);
    g.resources = vx_resources_create(g.vfs);
    return g;
}

static void game_close(game *g) {
    assert_int_equal(vx_resources_hard_purge(g->resources), 0);
    vx_resources_destroy(g->resources);
    vx_vfs_release(g->vfs);
    vx_block_types_destroy(g->types);
}

/* JSON with ' for ", to keep the tests readable. */
static void write_json(const game *g, const char *path, const char *text) {
    char *json = vx_copy_string(text);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    test_write_file(g->user, path, json);
    free(json);
}

static vx_err load_gems(game *g, const char *text) {
    write_json(g, "game/gems/voxels.json", text);
    vx_resources_soft_purge(g->resources);
    return vx_block_types_load(g->types, g->resources, "gems");
}

static const vx_block_type *type_named(const game *g, const char *id) {
    uint16_t number = 0;
    assert_ok(vx_block_types_find(g->types, id, &number));
    return vx_block_type_of(g->types, number);
}

TEST(the_base_game_loads) {
    game g = game_open();
    assert_ok(vx_block_types_load(g.types, g.resources, "base"));
    assert_int_equal(vx_block_flags(g.types, VX_AIR), VX_BLOCK_REPLACEABLE);
    assert_true(type_named(&g, "base:stone")->flags & VX_BLOCK_FULL_CUBE);
    assert_int_equal(type_named(&g, "base:stair")->shapes[0].count, 2);
    game_close(&g);
}

TEST(every_key_reaches_the_type) {
    game g = game_open();
    assert_ok(load_gems(
        &g, "{'format': 1, 'blocks': {'ruby': {"
            "'shape': 'base:slab', 'solid': false, 'opaque': false, 'replaceable': true,"
            "'placeable': false, 'removable': false, 'light': 7, 'blocks_light': 2,"
            "'texture': {'all': 'a', 'side': 's', 'top': 'base:t', '-z': 'front'},"
            "'sounds': {'step': 'clink'}, 'tags': ['shiny', 'base:rock'],"
            "'field': {'kind': 'radial', 'strength': -2.5, 'full_reach': 4, 'reach': 6},"
            "'generate': [{'solidity': [0.5, null], 'richness': [null, 1], 'weight': 3}, {}]},"
            "'lift': {'field': {'kind': 'box', 'acceleration': [0, 9, 0], 'min': [0, 1, 0], 'max': "
            "[0, 8, 0]}}}}"));
    const vx_block_type *ruby = type_named(&g, "gems:ruby");
    assert_int_equal(ruby->flags, VX_BLOCK_REPLACEABLE);
    assert_int_equal(ruby->shapes[0].boxes[0].max[1], 8);
    assert_int_equal(ruby->light_emitted, 7);
    assert_int_equal(ruby->light_blocked, 2);
    const char *const textures[] = {"gems:s", "gems:s", "base:t", "gems:a", "gems:s", "gems:front"};
    for (int side = 0; side < VX_SIDE_COUNT; side++)
        assert_string_equal(ruby->textures[side].text, textures[side]);
    assert_string_equal(ruby->sounds[VX_SOUND_STEP].text, "gems:clink");
    assert_string_equal(ruby->tags.items[1].text, "base:rock");
    const vx_emission push = {
        .kind = VX_EMITS_RADIAL, .strength = -2.5f, .full_reach = 4, .reach = 6};
    const vx_emission lift = {
        .kind = VX_EMITS_BOX, .acceleration = {{0, 9, 0}}, .min = {{0, 1, 0}}, .max = {{0, 8, 0}}};
    assert_memory_equal(&ruby->emission, &push, sizeof push);
    assert_memory_equal(&type_named(&g, "gems:lift")->emission, &lift, sizeof lift);
    const vx_range ranges[] = {
        {0.5f, FLT_MAX}, {-FLT_MAX, FLT_MAX}, {-FLT_MAX, FLT_MAX}, {-FLT_MAX, 1}};
    assert_memory_equal(ruby->occurrences[0].ranges, ranges, sizeof ranges);
    assert_int_equal(ruby->occurrences[0].weight, 3);
    assert_int_equal(ruby->occurrences[1].weight, 100);
    game_close(&g);
}

TEST(only_a_full_opaque_cube_blocks_light_by_default) {
    game g = game_open();
    assert_ok(load_gems(
        &g, "{'blocks': {'a': {}, 'b': {'opaque': false}, 'c': {'shape': 'base:post'}}}"));
    assert_int_equal(type_named(&g, "gems:a")->light_blocked, VX_MAX_LIGHT);
    assert_int_equal(type_named(&g, "gems:b")->light_blocked, 0);
    assert_int_equal(type_named(&g, "gems:c")->light_blocked, 0);
    game_close(&g);
}

TEST(a_file_as_people_save_it_reads_the_same) {
    game g = game_open();
    assert_ok(load_gems(&g, "\xef\xbb\xbf{'Blocks': {\r\n// red\r\n'Ruby ': {'LIGHT': 3, "
                            "'Texture': ' Red',},\r\n}}\r\n"));
    assert_int_equal(type_named(&g, "gems:ruby")->light_emitted, 3);
    assert_string_equal(type_named(&g, "gems:ruby")->textures[VX_SIDE_NEG_Z].text, "gems:red");
    game_close(&g);
}

TEST(a_mistake_is_placed_and_leaves_the_table_alone) {
    static const char *const mistakes[][2] = {
        {"'x': 5", "object"},
        {"'x': {'ligth': 1}", "light"},
        {"'x': {'light': 16}", "15"},
        {"'x': {'solid': 2}", "solid"},
        {"'x': {'shape': 'base:slob'}", "slob"},
        {"'x': {'texture': '../up'}", "texture"},
        {"'x': {'texture': {'tpo': 'a'}}", "top"},
        {"'x': {'sounds': ['a']}", "sounds"},
        {"'x': {'tags': [null]}", "tags[0]"},
        {"'x': {'field': {'strength': 1}}", "kind"},
        {"'x': {'field': {'kind': 'radial', 'strength': 1, 'reach': 129}}", "128"},
        {"'x': {'field': {'kind': 'radial', 'strength': 1, 'reach': 5, 'full_reach': 6}}",
         "full_reach"},
        {"'x': {'field': {'kind': 'radial', 'strength': 1e39, 'reach': 5}}", "strength"},
        {"'x': {'field': {'kind': 'radial', 'strength': NaN, 'reach': 5}}", "NaN"},
        {"'x': {'field': {'kind': 'box', 'acceleration': [0,1,0], 'min': [0,2,0], 'max': [0,1,0]}}",
         "along y"},
        {"'x': {'generate': [{'humidity': [1, 0]}]}", "generate[0].humidity"},
        {"'x': {'generate': [{'humidity': [1]}]}", "humidity"},
        {"'x': {'generate': [null]}", "generate[0]"},
        {"'x': {'generate': [{}, {}, {}, {}, {}]}", "4"},
        {"'x': {'concealed_as': 7}", "concealed_as"},
        {"'x': {'concealed_as': 'base:stoen'}", "base:stoen, which neither"},
        {"'x': {'concealed_as': 'x'}", "concealed itself"},
        {"'x': {'concealed_as': 'y'}, 'y': {'concealed_as': 'jade'}", "concealed itself"},
        {"'x': {'concealed_as': 'base:air'}", "solid, opaque cubes"},
        {"'x': {'concealed_as': 'jade', 'shape': 'base:slab'}", "solid, opaque cubes"},
        {"'x': {'concealed_as': 'jade', 'solid': false}", "solid, opaque cubes"},
        {"'x': {'concealed_as': 'y'}, 'y': {'opaque': false}", "solid, opaque cubes"},
        {"'x': {'concealed_as': 'ruby'}", "light differs (0 and 2)"},
        {"'x': {'concealed_as': 'jade', 'blocks_light': 3}", "blocks_light differs"},
        {"'x': {'concealed_as': 'jade', 'field': {'kind': 'radial', 'strength': 1, 'reach': 5}}",
         "field differs"},
        {"'base:stone': {}", "only gems:"},
        {"'gems:ruby': {}", "line 1 already"},
    };
    game g = game_open();
    assert_ok(load_gems(&g, "{'blocks': {'ruby': {'light': 1}}}"));
    for (size_t i = 0; i < VX_COUNT(mistakes); i++) {
        char *text = vx_format("{'blocks': {'ruby': {'light': 2, 'tags': ['a']}, 'jade': {},\n%s}}",
                               mistakes[i][0]);
        vx_err err = load_gems(&g, text);
        if (!err || !strstr(vx_error_message(), "gems/voxels.json:2:") ||
            !strstr(vx_error_message(), mistakes[i][1]))
            fail_msg("%s gave: %s", mistakes[i][0], err ? vx_error_message() : "no error");
        assert_int_equal(g.types->all.count, 2);
        assert_int_equal(type_named(&g, "gems:ruby")->light_emitted, 1);
        free(text);
    }
    assert_fails(load_gems(&g, "{'format': 2, 'things': {}}"), VX_ERR_VERSION, "format");
    game_close(&g);
}

TEST(a_mod_may_bring_its_own_shapes) {
    const char *uses_shape = "{'blocks': {'ruby': {'shape': 'cut'}}}";
    game g = game_open();
    write_json(&g, "game/gems/shapes/cut.json",
               "{'boxes': [\n\n{'min': [4, 4, 4], 'max': [12, 4, 12]}]}");
    assert_fails(load_gems(&g, uses_shape), VX_ERR_INVALID, "cut.json:3:");
    write_json(&g, "game/gems/shapes/cut.json",
               "{'boxes': [{'min': [4, 4, 4], 'max': [12, 9, 12]}]}");
    assert_ok(load_gems(&g, uses_shape));
    assert_int_equal(type_named(&g, "gems:ruby")->shapes[0].boxes[0].max[1], 9);
    game_close(&g);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_base_game_loads),
        cmocka_unit_test(every_key_reaches_the_type),
        cmocka_unit_test(only_a_full_opaque_cube_blocks_light_by_default),
        cmocka_unit_test(a_file_as_people_save_it_reads_the_same),
        cmocka_unit_test(a_mistake_is_placed_and_leaves_the_table_alone),
        cmocka_unit_test(a_mod_may_bring_its_own_shapes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
