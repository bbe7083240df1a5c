#include "core/dirs.h"
#include "core/random.h"
#include "support/test.h"
#include "world/items/items_file.h"

static const char ITEMS[] =
    "{\"items\": {\"stick\": {\"tags\": [\"wood\", \"fuel\"]}, \"coal\": {\"tags\": [\"#fuel\"],"
    "\"stack\": 5}, \"pick\": {\"uses\": 2, \"tool\": {\"speeds\": {\"base:rock\": 6}}},"
    "\"base:stone\": {\"name\": \"Rubble\", \"properties\": {\"a\": 1}}, \"gone:thing\": {}}}";
static const char RECIPES[] =
    "{\"recipes\": {\"pick\": {\"shape\": [\" cc\", \" C \"], \"key\": {\"c\": \"base:stone\","
    "\"C\": \"stick\"}, \"makes\": \"pick\"},"
    "\"torch\": {\"needs\": [\"#fuel\", \"#wood\"], \"makes\": \"coal\", \"count\": 4},"
    "\"burn\": {\"kind\": \"fire\", \"needs\": [\"stick\"], \"makes\": \"coal\"},"
    "\"optional\": {\"needs\": [\"gone:thing\"], \"makes\": \"coal\"}}}";

static vx_items items;
static vx_block_types *blocks;

/* As the files of the mod "m", in a game whose only block is base:stone. */
static vx_err load(const char *items_json, const char *recipes_json) {
    const char *folder = test_scratch_dir();
    test_write_file(folder, "game/m/items.json", items_json);
    test_write_file(folder, "game/m/recipes.json", recipes_json);
    vx_dirs dirs;
    vx_vfs *vfs;
    assert_ok(vx_dirs_resolve(test_scratch_dir(), VX_SOURCE_DIR "/config", NULL, &dirs));
    free(dirs.data);
    dirs.data = vx_copy_string(folder);
    assert_ok(vx_vfs_create(&dirs, &vfs));
    vx_items_free(&items);
    vx_block_types_destroy(blocks);
    blocks = vx_block_types_create();
    vx_block_type stone = vx_block_type_default(&(vx_id){"base:stone"});
    vx_array_push(&stone.tags, (vx_id){"base:rock"});
    assert_ok(vx_block_types_define(blocks, &stone, NULL));
    vx_array_free(&stone.tags);
    const vx_err err =
        vx_items_load(&items, &(vx_item_sources){vfs, blocks, (const char *[]){"base", "m"}, 2});
    vx_vfs_release(vfs);
    vx_dirs_free(&dirs);
    return err;
}

static vx_stack of(const char *name, uint32_t count) {
    vx_stack stack = {.count = count};
    assert_ok(vx_item_types_find(&items.types, name, &stack.type));
    return stack;
}

/* A letter for each slot: s for stone, t for a stick, c for coal. */
static vx_inventory *filled(const char *slots) {
    vx_inventory *made =
        vx_inventory_create(NULL, "", (uint32_t)strlen(slots), (vx_inventory_owner){0});
    for (uint32_t i = 0; slots[i]; i++)
        if (slots[i] != '.') {
            const vx_stack stack = of(slots[i] == 's'   ? "stone"
                                      : slots[i] == 't' ? "stick"
                                                        : "coal",
                                      1);
            vx_inventory_set(made, i, &stack);
        }
    return made;
}

static const char *match(const char *kind, const char *slots) {
    vx_inventory *grid = filled(slots);
    const vx_item_recipe *found =
        vx_item_recipes_match(&items.recipes, kind, grid->slots, grid->size);
    vx_inventory_destroy(grid);
    return found ? found->id.text : "none";
}

TEST(blocks_are_items_that_a_mod_can_refine) {
    assert_ok(load(ITEMS, RECIPES));
    const vx_item_type *stone = of("stone", 1).type;
    assert_string_equal(stone->name, "Rubble");
    assert_string_equal(stone->text_mod, "m");
    assert_true(stone->places == 1 && vx_item_has_tag(stone, &(vx_id){"base:rock"}));
    assert_string_equal(of("stick", 1).type->name, "Stick");
    assert_int_equal(of("pick", 1).type->stack_size, 1);
    assert_null(vx_item_type_named(&items.types, "gone:thing"));
    assert_null(vx_item_recipe_named(&items.recipes, "m:optional"));
}

TEST(a_mistake_in_a_file_is_named) {
    static const char *const rows[][3] = {
        {"\"a\": {\"stak\": 1}", "", "items.json:1: items.a"},
        {"\"a\": {\"stack\": 0}", "", "items.a.stack"},
        {"\"a\": {\"uses\": 3, \"stack\": 2}", "", "must be 1"},
        {"\"a\": {\"name\": \"x\\u001b\"}", "", "control character"},
        {"\"a\": {\"places\": \"base:ston\"}", "", "the nearest is base:stone"},
        {"\"base:new\": {}", "", "may add only m: items"},
        {"\"a\": {}, \"m:a\": {}", "", "already"},
        {"\"a\": 1", "", "must be an object"},
        {"", "\"r\": {\"needs\": [\"base:ston\"], \"makes\": \"base:stone\"}",
         "needs[0]: there is no"},
        {"", "\"r\": {\"needs\": [\"base:stone\"]}", "makes"},
        {"", "\"r\": {\"makes\": \"base:stone\"}", "either"},
        {"", "\"r\": {\"shape\": [\"abcd\"], \"key\": {}}", "at most 3"},
        {"", "\"r\": {\"shape\": [\" b\"], \"key\": {}}", "character 2 is not in"},
        {"", "\"r\": {\"shape\": [\" \"], \"key\": {}}", "the shape is empty"},
    };
    for (size_t i = 0; i < VX_COUNT(rows); i++) {
        char *types = vx_format("{\"items\": {%s}}", rows[i][0]);
        char *recipes = vx_format("{\"recipes\": {%s}}", rows[i][1]);
        if (!load(types, recipes) || !strstr(vx_error_message(), rows[i][2]))
            fail_msg("row %zu: %s", i, vx_error_message());
        free(types);
        free(recipes);
    }
}

TEST(a_shape_matches_anywhere_and_mirrored) {
    assert_ok(load(ITEMS, RECIPES));
    assert_string_equal(match("", "ss.t....."), "m:pick");
    assert_string_equal(match("", "....ss.t."), "m:pick");
    assert_string_equal(match("", ".ss..t..."), "m:pick");
    assert_string_equal(match("", "t..ss...."), "none");
    assert_string_equal(match("", "..ss.t..."), "none");
    assert_string_equal(match("", "ss.t....s"), "none");
}

TEST(an_item_with_two_tags_goes_where_it_is_needed) {
    assert_ok(load(ITEMS, RECIPES));
    assert_string_equal(match("", "c.t"), "m:torch");
    assert_string_equal(match("", "t.c"), "m:torch");
    assert_string_equal(match("", "c.c"), "none");
    assert_string_equal(match("", "t"), "none");
    assert_string_equal(match("m:fire", "t"), "m:burn");
    const vx_item_recipe *torch = vx_item_recipe_named(&items.recipes, "m:torch");
    vx_inventory *main = filled("cst");
    assert_true(vx_item_recipe_take(torch, main));
    assert_int_equal(vx_inventory_count(main, NULL), 1);
    vx_inventory_destroy(main);
}

TEST(crafting_stops_where_the_room_ends_and_spares_stacks_with_data) {
    assert_ok(load(ITEMS, RECIPES));
    vx_crafting work = {vx_item_recipe_named(&items.recipes, "m:torch"), of("coal", 1).type,
                        .main = filled("..")};
    vx_stack sticks = of("stick", 50);
    vx_inventory_set(work.main, 1, &sticks);
    assert_int_equal(vx_crafting_possible(&work, 9), 1);
    vx_crafting_do(&work, 1);
    assert_true(work.main->slots[0].count == 4 && work.main->slots[1].count == 48);
    vx_inventory_clear(work.main);
    assert_ok(vx_stack_set_data(&sticks, "{\"b\": 1, \"a\": 2}"));
    assert_string_equal(sticks.data, "{\"a\":2,\"b\":1}");
    vx_inventory_set(work.main, 1, &sticks);
    assert_int_equal(vx_crafting_possible(&work, 9), 0);
    vx_stack_free(&sticks);
    vx_inventory_destroy(work.main);
}

TEST(a_tool_is_used_up) {
    assert_ok(load(ITEMS, RECIPES));
    vx_inventory *main = filled("s.");
    const vx_stack pick = of("pick", 1);
    assert_true(vx_inventory_add(main, &pick));
    assert_false(vx_inventory_wear(main, 0) || vx_inventory_wear(main, 1));
    assert_true(vx_inventory_wear(main, 1));
    assert_int_equal(vx_inventory_count(main, NULL), 1);
    vx_inventory_destroy(main);
}

static vx_inventory *stored_and_read(vx_inventory *inventory) {
    vx_writer bytes = {0};
    vx_write_inventory(&bytes, inventory);
    vx_inventory *again = vx_inventory_create(NULL, "", 1, (vx_inventory_owner){0});
    vx_reader reader = vx_reader_of(vx_writer_bytes(&bytes));
    vx_read_inventory(&reader, &items.types, again);
    assert_ok(vx_reader_check(&reader));
    vx_inventory_resize(again, inventory->size);
    for (uint32_t slot = 0; slot < inventory->size; slot++)
        assert_true(vx_stack_equal(&inventory->slots[slot], &again->slots[slot]));
    vx_writer_free(&bytes);
    vx_inventory_destroy(inventory);
    return again;
}

TEST(no_sequence_of_moves_changes_a_total) {
    enum { KINDS = 5, ROUNDS = 20000 };
    assert_ok(load(ITEMS, RECIPES));
    vx_stack kinds[KINDS] = {of("stone", 150),
                             of("coal", 12),
                             of("coal", 3),
                             of("pick", 2),
                             {vx_item_types_reserve(&items.types, &(vx_id){"gone:x"}), .count = 7}};
    assert_ok(vx_stack_set_data(&kinds[2], "\"marked\""));
    vx_inventory *all[3] = {filled("............"), filled("....."), filled("..")};
    for (int kind = 0; kind < KINDS; kind++)
        assert_true(vx_inventory_add(all[0], &kinds[kind]));
    vx_random random = {1};
    uint32_t moved = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const uint32_t first = vx_random_below(&random, 3), action = vx_random_below(&random, 8);
        vx_inventory *from = all[first], *to = all[vx_random_below(&random, 3)];
        const uint32_t a = vx_random_below(&random, from->size);
        const uint32_t b = vx_random_below(&random, to->size);
        if (action == 0)
            vx_inventory_swap(from, a, to, b);
        else if (action == 1)
            all[first] = stored_and_read(from);
        else if (action == 2)
            vx_inventory_resize(from, 1 + vx_random_below(&random, 12));
        else
            moved += vx_inventory_move(from, a, to, action < 6 ? VX_ANY_SLOT : (int)b,
                                       vx_random_below(&random, 120));
        for (int kind = 0; kind < KINDS; kind++) {
            uint32_t total = 0;
            for (size_t i = 0; i < VX_COUNT(all); i++)
                for (const vx_stack *held = all[i]->slots; held < all[i]->slots + all[i]->size;
                     held++)
                    if (vx_stack_same_kind(held, &kinds[kind])) {
                        assert_in_range(held->count, 1, held->type->stack_size);
                        total += held->count;
                    }
            assert_int_equal(total, kinds[kind].count);
        }
    }
    assert_true(moved > ROUNDS);
    for (size_t i = 0; i < VX_COUNT(all); i++)
        vx_inventory_destroy(all[i]);
    vx_stack_free(&kinds[2]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_are_items_that_a_mod_can_refine),
        cmocka_unit_test(a_mistake_in_a_file_is_named),
        cmocka_unit_test(a_shape_matches_anywhere_and_mirrored),
        cmocka_unit_test(an_item_with_two_tags_goes_where_it_is_needed),
        cmocka_unit_test(crafting_stops_where_the_room_ends_and_spares_stacks_with_data),
        cmocka_unit_test(a_tool_is_used_up),
        cmocka_unit_test(no_sequence_of_moves_changes_a_total),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    vx_items_free(&items);
    vx_block_types_destroy(blocks);
    return failed;
}
