#include <errno.h>

#include "block_fixture.h"
#include "server/game/game.h"
#include "world/field/emitters.h"

static const char HELPERS[] =
    "const A = [3, 0, 0];"
    "function furnish(at, word = 'hi') { world.setBlock(at, 'chest'); world.setData(at, {word});"
    "  world.setText(at, 0, word); world.startTimer(at, 1000);"
    "  world.inventory(at).set(4, {item: 'base:stone', count: 9, data: {word}}); }"
    "const state = (at, side = 0) => [world.getBlock(at), world.getData(at)?.word,"
    "  world.getText(at, side), world.timer(at) > 900, world.inventory(at)?.count()].join();";

#define FULL "demo:chest,hi,hi,true,9"
#define EMPTIED "demo:chest,hi,hi,true,0"
#define GONE "base:air,,,false,"

static vx_err count_record(void *count, const vx_record *record) {
    (void)record;
    ++*(size_t *)count;
    return VX_OK;
}

static size_t count_records(test_stage *stage) {
    size_t count = 0;
    stage_run(stage, 20);
    assert_ok(vx_store_scan(vx_game_store(stage->server->worlds->main), VX_TABLE_BLOCK_DATA,
                            (vx_bytes){0}, 0, count_record, &count));
    return count;
}

TEST(what_a_block_holds_outlasts_unloading_restarts_and_its_mod) {
    test_stage *stage = blocks_open(HELPERS);
    RUN("furnish(A); world.setData([0, -1, 0], [1n, new Date(5), '~'])");
    blocks_unload(stage);
    EXPECT("state(A)", ",,,false,");
    assert_contains(evaluate(stage, "world.setData(A, 1)"), "not loaded");
    blocks_hold(stage);
    EXPECT("state(A)", FULL);
    RUN("const box = world.inventory(A); box.take('base:stone', 2); globalThis.box = box");
    blocks_unload(stage);
    EXPECT("globalThis.box.alive", "false");

    OPERATOR("unload-mod demo", "", "");
    OPERATOR("setblock 4 0 0 brick", "", "");
    OPERATOR("block-data 3 0 0", "", "inventory main, slot 4: 7 base:stone");
    stage_restart(stage);
    blocks_hold(stage);
    EXPECT("state(A)", "demo:chest,hi,hi,true,7");
    EXPECT("world.getData([0, -1, 0]).map(each => typeof each)", "bigint,object,string");
    stage_close(stage);
}

TEST(each_mod_has_its_own_and_wrong_values_are_refused) {
    test_stage *stage = blocks_open(HELPERS);
    stage_write_mod(
        stage, "other", "main.js",
        "import {world, registerCommand} from 'voxeld'; registerCommand('other', {"
        "run() { const was = `${world.getData([3, 0, 0])} ${world.timer([3, 0, 0])}`;"
        "world.setData([3, 0, 0], 'mine'); world.stopTimer([3, 0, 0]); return was; }});");
    stage_restart(stage);
    blocks_hold(stage);
    RUN("furnish(A)");
    OPERATOR("other", "", "undefined undefined");
    EXPECT("state(A)", FULL);
    static const char *const wrong[][2] = {
        {"world.setData([0, 9, 0], 1)", "is air"},
        {"world.startTimer([0, 9, 0], 1)", "is air"},
        {"world.setData(A, 'x'.repeat(16383))", "a block holds 16384"},
        {"world.setData(A, () => 1)", "function"},
        {"world.setText(A, 6, 'a')", "the side is 6"},
        {"world.setText(A, 0, 'x'.repeat(401))", "over 400 bytes"},
        {"world.setText(A, 0, 'a', {colour: 'red'})", "#rrggbb"},
        {"world.startTimer(A, NaN)", "finite"},
        {"world.startTimer(A, -1)", "seconds is -1"},
        {"vx.registerBlock('sign', {})", "only while the mod loads"},
        {"for (let i = 0; i < 256; i++) world.setData([i & 15, -1, i >> 4], 'x'.repeat(16000))",
         "2097152 bytes at most"},
    };
    for (size_t i = 0; i < VX_COUNT(wrong); i++)
        assert_contains(evaluate(stage, wrong[i][0]), wrong[i][1]);
    EXPECT("state(A)", FULL);
    EXPECT("[world.inventory(A, 'till'), world.inventory([0, -1, 0])]", ",");
    stage_close(stage);
}

TEST(a_swap_keeps_all_and_every_other_change_removes_it_and_spills) {
    test_stage *stage = blocks_open(HELPERS);
    RUN("world.setBlock(A, 'chest', 7); world.inventory(A).set(26, 'base:stone');"
        "world.setData(A, 1); world.swapBlock(A, 'shop')");
    EXPECT("[world.getOrientation(A), world.getData(A), world.inventory(A).size]", "7,1,27");
    RUN("world.inventory(A).move(26, world.inventory(A, 'till'))");
    EXPECT("world.inventory(A).size", "3");
    RUN("world.swapBlock(A, 'lit', 0); world.swapBlock(A, 'base:air')");
    UNTIL("items() === 1");

    static const char *const ways[] = {
        "world.setBlock(A, 'base:air')", "world.setBlock(A, 'chest', 1)", "world.fill(A, A, 'lit')",
        "world.setBlocks(A, {size: [1, 1, 1], palette: ['lit'], blocks: new Uint16Array(1)})"};
    for (size_t i = 0; i < VX_COUNT(ways); i++) {
        RUN("globalThis.before = items(); furnish(A)");
        assert_int_equal(count_records(stage), 4);
        evaluate(stage, ways[i]);
        assert_int_equal(count_records(stage), 0);
        EXPECT("[items() - globalThis.before, state(A).includes('hi')]", "9,false");
    }
    RUN("globalThis.before = items(); furnish(A)");
    blocks_unload(stage);
    OPERATOR("fill 0 0 0 5 5 5 air", "", "changed 1 blocks");
    assert_int_equal(count_records(stage), 0);
    blocks_hold(stage);
    EXPECT("items() - globalThis.before", "9");
    stage_close(stage);
}

TEST(a_large_spill_takes_several_steps_and_outlasts_a_restart) {
    test_stage *stage = blocks_open("");
    RUN("for (let i = 0; i < 200; i++) { const at = [i & 15, 0, i >> 4];"
        "  world.setBlock(at, 'chest'); world.inventory(at).set(26, 'base:stone'); }"
        "for (let i = 0; i < 200; i++) world.setBlock([i & 15, 0, i >> 4], 'base:air')");
    stage_run(stage, 1);
    assert_in_range(stage->server->worlds->main->active_blocks.data.spills.count, 100, 199);
    stage_restart(stage);
    blocks_hold(stage);
    stage_until(stage, !stage->server->worlds->main->active_blocks.data.spills.count);
    EXPECT("items()", "200");
    assert_int_equal(count_records(stage), 0);
    stage_close(stage);
}

TEST(moving_a_stack_among_500_chests_writes_two_records) {
    test_stage *stage = blocks_open("const at = i => [i & 15, i >> 8, i >> 4 & 15];");
    RUN("for (let i = 0; i < 500; i++) { world.setBlock(at(i), 'chest');"
        "  world.inventory(at(i)).add({item: 'base:stone', count: 99 * 20}); }");
    OPERATOR("save", "", "");
    vx_store *store = vx_game_store(stage->server->worlds->main);
    stage->disk_error = EIO; /* so that what is written stays in the queue */
    RUN("for (let i = 0; i < 500; i++) world.inventory(at(i)).count();"
        "world.inventory(at(1)).move(0, world.inventory(at(2)))");
    stage_run(stage, 20);
    assert_in_range(vx_store_poll(store).queued_bytes, 500, 3000);
    stage->disk_error = 0;
    stage_close(stage);
}

/* ---- The editor ---- */

TEST(a_paste_turns_texts_and_copies_items_and_undo_and_redo_make_none) {
    test_stage *stage = blocks_open(HELPERS);
    RUN("furnish(A)");
    OPERATOR("copy 3 0 0 4 0 0", "", "copied");
    OPERATOR("paste 8 0 0 1", "", "changed 1 blocks");
    EXPECT("state([8, 0, 1], 5)", FULL);
    EXPECT("world.inventory([8, 0, 1]).get(4).data.word", "hi");
    OPERATOR("undo", "", "1 blocks");
    EXPECT("[state([8, 0, 1]), items()]", GONE ",9");
    OPERATOR("redo", "", "1 blocks");
    EXPECT("[state([8, 0, 1], 5), items()]", EMPTIED ",9");

    OPERATOR("setblock 3 0 0 air", "", "");
    OPERATOR("undo", "", "1 blocks");
    EXPECT("[state(A), items()]", EMPTIED ",18");
    RUN("world.setText(A, 0, 'later')");
    OPERATOR("redo", "", "1 blocks");
    OPERATOR("undo", "", "1 blocks");
    EXPECT("world.getText(A, 0)", "later");

    OPERATOR("paste 3 0 0", "", "changed 1 blocks"); /* over the same type of block */
    EXPECT("state(A)", FULL);
    OPERATOR("undo", "", "1 blocks");
    EXPECT("[state(A), items()]", "demo:chest,hi,later,true,0,27");
    OPERATOR("redo", "", "1 blocks");
    EXPECT("[state(A), items()]", EMPTIED ",27");
    stage_close(stage);
}

TEST(a_refused_setblocks_or_level_leaves_data_and_makes_no_items) {
    test_stage *stage = blocks_open(HELPERS);
    stage_write_mod(
        stage, "demo", "levels/cores.json",
        "{\"blocks\": {\"size\": [2, 1, 1], \"layers\": [[\"0 1\"]], \"palette\":"
        "[{\"id\": \"demo:shop\"}, {\"id\": \"core_20\"}], \"contents\": [{\"at\": [0, 0, 0],"
        "\"inventories\": {\"main\": [{\"item\": \"brick\", \"count\": 50}]}}]}}");
    stage_restart(stage);
    blocks_hold(stage);
    vx_emitter_list cores = {0};
    for (int i = 0; i < VX_MAX_REGION_EMITTERS; i++)
        vx_array_push(&cores, (vx_emitter){vx_i3(i % 128, 127, i / 128),
                                           stage_block_named(stage, "core_20")});
    vx_fields_set_region(stage->server->worlds->main->world->fields, vx_i3(0, 0, 0), cores.items,
                         cores.count);
    vx_array_free(&cores);
    RUN("furnish(A)");
    assert_contains(evaluate(stage, "world.setBlocks(A, {size: [2, 1, 1], palette: ['lit',"
                                    "'base:core_20'], blocks: new Uint16Array([0, 1])})"),
                    "give out a field");
    EXPECT("state(A)", FULL);
    RUN("vx.level.load('cores', A).catch(e => heard.push(e.message))");
    UNTIL("heard.length > 0");
    assert_contains(evaluate(stage, "heard[0]"), "nothing was loaded");
    stage_run(stage, 2);
    EXPECT("[state(A), items()]", EMPTIED ",9");
    stage_close(stage);
}

/* ---- Rollback ---- */

static const char GRIEF[] =
    "vx.registerCommand('as', {run(player, [code]) { eval(code); return 'done'; }});";

static test_stage *open_with_bo(test_guest **bo) {
    char *source = vx_format("%s%s", HELPERS, GRIEF);
    test_stage *stage = blocks_open(source);
    free(source);
    *bo = guest_login(stage, NULL, "Bo");
    stage_teleport(stage, "Bo", -1.5, 0, 0.5);
    stage_run(stage, 10);
    RUN("furnish(A)");
    return stage;
}

#define TOTAL \
    "items() + (world.inventory(A)?.count() ?? 0) + vx.players.find('Bo').inventory().count()"

TEST(a_rollback_brings_back_the_chest_with_its_data_and_makes_no_items) {
    test_guest *bo;
    test_stage *stage = open_with_bo(&bo);
    RUN("world.inventory(A).move(4, vx.players.find('Bo').inventory(), {count: 5})");
    assert_true(guest_remove(stage, bo, vx_i3(3, 0, 0))->accepted);
    const vx_keypair keys = bo->keys;
    stage_restart(stage);
    guest_login(stage, &keys, "Bo");
    OPERATOR("rollback Bo 1h", "", "restored 1 blocks");
    blocks_hold(stage);
    EXPECT("[state(A), " TOTAL "]", EMPTIED ",9");

    RUN("world.setText(A, 0, 'later'); world.inventory(A).add('base:brick')");
    OPERATOR("rollback Bo 1h", "", "restored 0 blocks");
    EXPECT("state(A)", "demo:chest,hi,later,true,1");
    OPERATOR("undo-rollback 1", "", "restored 1 blocks");
    EXPECT("[state(A), " TOTAL "]", GONE ",10");
    OPERATOR("undo-rollback 2", "", "restored 1 blocks");
    EXPECT("[world.getBlock(A), " TOTAL "]", "demo:chest,10");
    stage_close(stage);
}

TEST(a_rollback_tells_a_block_from_its_like_and_swaps_back_what_was_swapped) {
    test_guest *bo;
    test_stage *stage = open_with_bo(&bo);
    RUN("furnish([3, 0, 1])");
    AS(bo, "as \"world.setBlock(A, 'lit'); furnish(A, 'rude')\"", "", "done");
    AS(bo, "as \"world.swapBlock([3, 0, 1], 'shop'); world.setBlock([3, 0, 2], 'seed')\"", "",
       "done");
    RUN("world.swapBlock([3, 0, 2], 'corn')");
    OPERATOR("rollback Bo 1h", "", "restored 3 blocks");
    EXPECT("[state(A), state([3, 0, 1]), state([3, 0, 2])]", EMPTIED "," FULL "," GONE);
    OPERATOR("rollback Bo 1h", "", "restored 0 blocks");
    OPERATOR("undo-rollback 1", "", "restored 3 blocks");
    EXPECT("[state(A), state([3, 0, 1]), world.getBlock([3, 0, 2])]",
           "demo:chest,rude,rude,true,0,demo:shop,hi,hi,true,9,demo:corn");
    OPERATOR("undo-rollback 1", "", "restored 0 blocks");
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_a_block_holds_outlasts_unloading_restarts_and_its_mod),
        cmocka_unit_test(each_mod_has_its_own_and_wrong_values_are_refused),
        cmocka_unit_test(a_swap_keeps_all_and_every_other_change_removes_it_and_spills),
        cmocka_unit_test(a_large_spill_takes_several_steps_and_outlasts_a_restart),
        cmocka_unit_test(moving_a_stack_among_500_chests_writes_two_records),
        cmocka_unit_test(a_paste_turns_texts_and_copies_items_and_undo_and_redo_make_none),
        cmocka_unit_test(a_refused_setblocks_or_level_leaves_data_and_makes_no_items),
        cmocka_unit_test(a_rollback_brings_back_the_chest_with_its_data_and_makes_no_items),
        cmocka_unit_test(a_rollback_tells_a_block_from_its_like_and_swaps_back_what_was_swapped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
