#include "block_fixture.h"
#include "server/game/game.h"

static long number_of(test_stage *stage, const char *code) {
    return strtol(evaluate(stage, code), NULL, 10);
}

TEST(timers_fire_once_in_order_and_say_how_late_they_are) {
    test_stage *stage = blocks_open(
        "vx.registerBlock(['sign', 'lit'], {timer({at, id, late}) {"
        "  heard.push([at.x, id, late, world.timer(at), vx.game.tick - world.getData(at)]); }});"
        "function start(x, seconds) { const at = [x, 0, 0]; world.setBlock(at, 'sign');"
        "  world.setData(at, vx.game.tick); world.startTimer(at, seconds); }");
    RUN("start(1, 0.16); start(2, 0); start(3, 0.1); start(4, 0.1); start(5, 0.1); start(6, 9);"
        "world.stopTimer([3, 0, 0]); world.setBlock([4, 0, 0], 'lit'); start(6, 0.032);"
        "world.swapBlock([5, 0, 0], 'lit')");
    stage_run(stage, 700);
    EXPECT("heard.splice(0).join(' ')",
           "2,demo:sign,0,,1 6,demo:sign,0,,2 5,demo:lit,0,,7 1,demo:sign,0,,10");

    RUN("start(1, 4); start(2, 60)");
    blocks_unload(stage);
    stage_run(stage, 200);
    stage_restart(stage);
    blocks_hold(stage);
    UNTIL("heard.length > 0");
    EXPECT("heard.map(([x, , late, , steps]) => [x, late > 1, Math.round(steps - late / 0.016)])",
           "1,true,250");
    assert_in_range(number_of(stage, "world.timer([2, 0, 0])"), 50, 55);

    RUN("heard.length = 0; start(1, 0.1)");
    OPERATOR("game pause", "", "");
    stage_run(stage, 20);
    EXPECT("heard.length", "0");
    OPERATOR("game resume", "", "");
    UNTIL("heard.length === 1");
    stage_close(stage);
}

TEST(a_rush_of_timers_is_spread_over_steps_and_none_is_lost) {
    test_stage *stage = blocks_open("const steps = {}; vx.registerBlock('sign', {timer() {"
                                    "  steps[vx.game.tick] = (steps[vx.game.tick] ?? 0) + 1; }});");
    RUN("for (let i = 0; i < 2500; i++) { const at = [i & 15, i >> 8, i >> 4 & 15];"
        "  world.setBlock(at, 'sign'); world.startTimer(at, 0.1); }");
    stage_run(stage, 20);
    UNTIL("Object.values(steps).reduce((a, b) => a + b, 0) === 2500");
    EXPECT_TRUE("Math.max(...Object.values(steps)) <= 1024");
    stage_close(stage);
}

TEST(the_timer_of_a_block_whose_mod_is_missing_waits_for_it) {
    test_stage *stage =
        blocks_open("vx.registerBlock('other:oven', {timer: e => heard.push(e.id)});");
    stage_write_mod(stage, "other", "voxels.json", "{\"blocks\": {\"oven\": {}}}");
    stage_restart(stage);
    blocks_hold(stage);
    RUN("world.setBlock([1, 0, 0], 'other:oven')");
    OPERATOR("unload-mod other", "", "");
    RUN("world.startTimer([1, 0, 0], 0)");
    stage_run(stage, 20);
    EXPECT("[heard.length, world.timer([1, 0, 0])]", "0,0");
    OPERATOR("reload-mod other", "", "");
    UNTIL("heard.join() === 'other:oven'");
    stage_close(stage);
}

TEST(random_ticks_reach_each_block_at_their_rate_and_follow_changes) {
    test_stage *stage =
        blocks_open("let ticks = {}; vx.registerBlock('#crop', {randomSeconds: 1.6,"
                    "  random({at, id}) { const key = `${at.x} ${at.z} ${id}`; ticks[key] = "
                    "(ticks[key] ?? 0) + 1; }});"
                    "const total = () => Object.values(ticks).reduce((a, b) => a + b, 0);");
    OPERATOR("fill -10 0 0 29 0 1 demo:seed", "", "changed 80");
    for (int round = 0; round < 3; round++) {
        stage_run(stage, 2);
        RUN("ticks = {}");
        stage_run(stage, 1500);
        assert_in_range(number_of(stage, "total()"), 1150, 1250);
        EXPECT("Object.keys(ticks).length", "80");
        EXPECT_TRUE("Math.max(...Object.values(ticks)) < 40");
        if (round == 0)
            blocks_unload(stage);
        else
            OPERATOR("reload-mod demo", "", "");
        blocks_hold(stage);
    }
    OPERATOR("fill -10 0 0 28 0 1 air", "", "changed 78");
    RUN("world.swapBlock([29, 0, 0], 'corn'); ticks = {}");
    stage_run(stage, 1500);
    EXPECT("Object.keys(ticks).sort()", "29 0 demo:corn,29 1 demo:seed");
    stage_close(stage);
}

TEST(finding_the_blocks_for_random_ticks_leaves_chunks_compressed) {
    test_stage *stage = blocks_open("vx.registerBlock('seed', {randomSeconds: 1e6, random() {}});");
    OPERATOR("fill -16 0 0 31 0 0 demo:seed", "", "changed 48");
    blocks_unload(stage);
    blocks_hold(stage);
    stage_run(stage, 10);
    const vx_game *game = stage->server->worlds->main;
    assert_int_equal(game->active_blocks.tickers.items[0]->total, 48);
    VX_EACH_CHUNK (chunk, &game->world->chunks)
        assert_null(chunk->voxels.expanded);
    stage_close(stage);
}

TEST(a_chain_of_neighbours_goes_one_block_in_a_step) {
    test_stage *stage = blocks_open("vx.registerBlock('corn', {neighbour({at, changed}) {"
                                    "  heard.push([at.x, changed.x - at.x, vx.game.tick]); "
                                    "world.setBlock(at, 'base:air'); }});");
    OPERATOR("fill 14 3 0 18 3 0 demo:seed", "", "");
    RUN("world.setBlock([20, 3, 0], 'corn'); world.setBlock([21, 4, 0], 'lit')");
    stage_run(stage, 3);
    EXPECT("heard.length", "0");
    OPERATOR("game pause", "", "");
    OPERATOR("replace 14 3 0 18 3 0 demo:seed demo:corn", "", "");
    stage_restart(stage); /* which forgets the notices of that */
    blocks_hold(stage);
    RUN("world.setBlock([13, 3, 0], 'lit'); world.setBlock([13, 3, 0], 'sign')");
    stage_run(stage, 10);
    EXPECT("heard.map(([x, dx, tick]) => [x, dx, tick - heard[0][2]]).join(' ')",
           "14,-1,0 15,-1,1 16,-1,2 17,-1,3 18,-1,4");
    stage_close(stage);
}

TEST(blocks_that_keep_changing_each_other_stay_within_the_budget) {
    test_stage *stage =
        blocks_open("const steps = {}; vx.registerBlock('#crop', {neighbour({at, id}) {"
                    "  steps[vx.game.tick] = (steps[vx.game.tick] ?? 0) + 1;"
                    "  world.swapBlock(at, id === 'demo:seed' ? 'corn' : 'seed'); }});");
    OPERATOR("fill -16 -16 -16 15 -1 15 demo:seed", "", "");
    stage_expect_log(stage, "changes of neighbours, as 65536 were waiting");
    stage_run(stage, 5);
    EXPECT_TRUE("Object.values(steps).every(calls => calls <= 1024)");
    assert_in_range(stage->server->worlds->main->active_blocks.neighbours.items[0]->waiting.count,
                    60000, VX_MAX_WAITING_NOTICES);
    stage_close(stage);
}

TEST(mistakes_in_a_registration_are_named) {
    test_stage *stage = blocks_open(
        "vx.registerBlock('sing', {}); vx.registerBlock('lit', {use() {}});"
        "for (const [id, handlers] of [['lit', {}], ['seed', {tick() {}}], ['seed', {use: 1}],"
        "  ['seed', {randomSeconds: 1}], ['seed', {random() {}, randomSeconds: 0}], [[], {}], ['a "
        "b', {}]])"
        "  try { vx.registerBlock(id, handlers); } catch (e) { heard.push(e.message); }");
    stage_expect_log(stage, "there is no block type demo:sing; the nearest is demo:sign");
    stage_expect_log(stage, "clients will not use demo:lit");
    static const char *const words[] = {"handlers for demo:lit already",
                                        "\"tick\" is not an option",
                                        "use must be a function",
                                        "needs a handler",
                                        "randomSeconds is 0",
                                        "number of types is 0",
                                        "the block type"};
    for (size_t i = 0; i < VX_COUNT(words); i++)
        assert_contains(evaluate(stage, "heard.shift()"), words[i]);
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(timers_fire_once_in_order_and_say_how_late_they_are),
        cmocka_unit_test(a_rush_of_timers_is_spread_over_steps_and_none_is_lost),
        cmocka_unit_test(the_timer_of_a_block_whose_mod_is_missing_waits_for_it),
        cmocka_unit_test(random_ticks_reach_each_block_at_their_rate_and_follow_changes),
        cmocka_unit_test(finding_the_blocks_for_random_ticks_leaves_chunks_compressed),
        cmocka_unit_test(a_chain_of_neighbours_goes_one_block_in_a_step),
        cmocka_unit_test(blocks_that_keep_changing_each_other_stay_within_the_budget),
        cmocka_unit_test(mistakes_in_a_registration_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
