#include "stage.h"

static void run_in_world(test_stage *stage, const char *body) {
    char *source = vx_format(
        "const w = vx.world, log = console.log;"
        "const bad = f => { try { f(); log('accepted'); } catch (e) { log(e.message); } };"
        "const text = list => list.map(p => [p.x, p.y, p.z].join()).join(' ') + '.';"
        "setTimeout(async () => { await w.hold([-64, -64, -64], [63, 63, 63]); %s });",
        body);
    stage_run_script(stage, source);
    free(source);
}

TEST(a_search_agrees_with_reading_every_block) {
    test_stage *stage = stage_open("scripts.budget_ms=1000");
    run_in_world(
        stage,
        "let seed = 7, seen = 0; const below = n => (seed = seed * 48271 % 2147483647) % n;"
        "const point = n => ({x: below(2 * n) - n, y: below(2 * n) - n, z: below(2 * n) - n});"
        "const kinds = ['base:planks', 'base:post', 'base:brick'];"
        "for (let i = 0; i < 3000; i++) w.setBlock(point(18), kinds[below(3)], below(24));"
        "for (let round = 0; round < 40; round++) { await new Promise(go => setTimeout(go));"
        "  const a = point(20), b = point(20), all = [], tagged = round % 2;"
        "  const options = {limit: round % 5 ? 1 + below(30) : undefined,"
        "                   nearest: round % 3 ? point(30) : undefined}, c = options.nearest;"
        "  const low = k => Math.min(a[k], b[k]), box = w.getBlocks(a, b), s = box.size;"
        "  box.blocks.forEach((entry, i) => {"
        "    if (kinds.slice(0, tagged ? 2 : 3).includes(box.palette[entry]))"
        "      all.push({x: low('x') + i % s.x, y: low('y') + Math.floor(i / s.x) % s.y,"
        "                z: low('z') + Math.floor(i / s.x / s.y)}); });"
        "  const far = p => (p.x - c.x) ** 2 + (p.y - c.y) ** 2 + (p.z - c.z) ** 2;"
        "  if (c) all.sort((p, q) => far(p) - far(q));"
        "  const found = w.findBlocks(a, b, tagged ? '#base:wood' : kinds, options);"
        "  seen += found.length;"
        "  if (text(found) != text(all.slice(0, options.limit))) return log('differs', round); }"
        "log('agreed', seen > 300);");
    stage_expect_log(stage, "agreed true");
    stage_close(stage);
}

TEST(a_search_has_limits_and_reads_only_chunks_that_may_hold_the_type) {
    test_stage *stage = stage_open("scripts.budget_ms=1000");
    run_in_world(
        stage,
        "const a = [-64, -64, -64], b = [63, 63, 63]; w.setBlock([9, 40, -3], 'base:brick');"
        "log(text(w.findBlocks(a, b, ['base:brick', '#unused'])), text(w.findBlocks(a, b, [])),"
        "    text(w.findBlocks(a, b, 'base:brick', {nearest: [-1e9, 1e9, -1e9]})),"
        "    text(w.findBlocks([0, 0, 0], b, 'base:air', {nearest: [5, -9, 5], limit: 1})),"
        "    w.findBlocks([0, 0, 0], [64, 0, 0], 'base:air'));"
        "bad(() => w.findBlocks(a, [64, 63, 63], 'base:air'));"
        "bad(() => w.findBlocks([0, 0, 0], [20000, 0, 0], 'base:air'));"
        "bad(() => w.findBlocks([0, 0, 0], b, 'base:air'));"
        "bad(() => w.findBlocks(a, b, ['base:air', 'base:bricks']));"
        "bad(() => w.findBlocks(a, b, Array(2560).fill('base:air')));"
        "bad(() => w.findBlocks(a, b)); bad(() => w.findBlocks(a, b, '#'));"
        "bad(() => w.findBlocks(a, b, 'base:air', {limit: 0}));"
        "bad(() => w.findBlocks(a, b, 'base:air', {near: a}));");
    const char *const lines[] = {"9,40,-3. . 9,40,-3. 5,0,5. undefined",
                                 "the limit is 2097152",
                                 "touches 1251 chunks, and the limit is 1024",
                                 "over 4096 such blocks",
                                 "ids[1]: there is no block type base:bricks",
                                 "is 2560; use 0 to 256",
                                 "must be a string",
                                 "the tag",
                                 "limit is 0; use 1 to 4096",
                                 "\"near\" is not an option"};
    for (size_t i = 0; i < VX_COUNT(lines); i++)
        stage_expect_log(stage, lines[i]);
    const vx_voxels *ground =
        &vx_world_chunk(stage->server->worlds->main->world, vx_i3(2, -1, 2))->voxels;
    assert_true(ground->bits && !ground->expanded);
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_search_agrees_with_reading_every_block),
        cmocka_unit_test(a_search_has_limits_and_reads_only_chunks_that_may_hold_the_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
