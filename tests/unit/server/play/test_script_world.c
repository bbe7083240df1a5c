#include "server/game/game.h"
#include "server/parts.h"
#include "stage.h"
#include "world/field/field.h"

/* Runs `body` in an async function, with the ground around the origin loaded. */
static void run_in_world(test_stage *stage, const char *body) {
    char *source = vx_format(
        "const w = vx.world, log = console.log;"
        "const bad = f => { try { f(); log('accepted'); } catch (e) { log(e.message); } };"
        "setTimeout(async () => { const held = await w.hold([-32, -32, -32], [31, 31, 31]); %s });",
        body);
    stage_run_script(stage, source);
    free(source);
}

static void expect_lines(test_stage *stage, const char *const *lines) {
    for (; *lines; lines++)
        stage_expect_log(stage, *lines);
}
#define expect(stage, ...) expect_lines(stage, (const char *[]){__VA_ARGS__, NULL})

TEST(blocks_are_read_and_written_singly_and_by_the_box) {
    test_stage *stage = stage_open(NULL);
    run_in_world(
        stage,
        "w.setBlock([-1, 2.5, 0], 'base:stair', 5);"
        "const box = w.getBlocks([0, 3, 1], [-1, 2, 0]); log(box.palette, box.blocks.join(''));"
        "w.setBlocks([15, 5, 15], box); log(w.getBlock([15, 5, 15]), w.getOrientation([15, 5, 15]),"
        "w.getBlock([900, 0, 0]), w.blockType('base:glowstone').light, w.blockType('none'));"
        "bad(() => w.setBlock([900, 0, 0], 'base:stone')); bad(() => w.getBlock([NaN, 0, 0]));"
        "box.blocks[7] = 9; bad(() => w.setBlocks([5, 5, 5], box)); log(w.getBlock([5, 5, 5]));"
        "bad(() => w.setBlocks([5, 5, 5], {...box, blocks: new Uint16Array(3)}));"
        "bad(() => w.hold([0, 0, 0], [0, 0, 1e6]));"
        "log('filled', await w.fill([500, 0, 0], [519, 19, 19], 'base:brick'));"
        "held.release(); held.release(); setTimeout(() => log('gone', w.getBlock([0,0,0])), 3000)");
    expect(stage, "[\"base:stair\",\"base:air\"] 01111111", "base:stair 5 undefined 15 undefined",
           "900 0 0 is not loaded", "must be a finite number", "blocks[7] is 9", "base:air",
           "has 3 entries, and the size asks for 8", "the limit is 8192", "filled 8000",
           "gone undefined");
    stage_close(stage);
}

TEST(levels_rays_light_fields_and_the_spawn) {
    test_stage *stage = stage_open("world.spawn_spots=9");
    stage_write_mod(stage, "demo", "levels/hut.json",
                    "{\"format\": 1, \"actors\": [{\"class\": \"base:walker\", \"position\": "
                    "[3.5, 0, 0.5]}], \"blocks\": {\"size\": [1, 1, 1], \"layers\": [[\"0\"]],"
                    "\"palette\": [{\"id\": \"base:glowstone\"}]}}");
    run_in_world(
        stage,
        "await vx.level.load('hut', [2, 0, 2]); const from = [9, 0.3, 2.5], way = [-2, 0, 0];"
        "const hit = w.ray(from, way, 20), ignore = w.ray(from, way, 20, {actors: true}).actor;"
        "log(hit.id, hit.distance.toFixed(2), hit.normal.x, ignore.classId,"
        "w.ray(from, way, 20, {actors: true, ignore}).id, w.ray(from, way, 5));"
        "log(w.light([2, 1, 2]), w.field([0, 1, 0]).y, w.light([900, 0, 0]), w.biome([9e5, 0, 0]));"
        "w.playSound('base:hum', from); bad(() => w.playSound('base:hum', from, {pitch: 9}));"
        "await vx.level.load('none').catch(e => log(e.message));"
        "w.setSpawn([300.5, 2, 40.5]); log('spawn', w.spawn.x);");
    expect(stage, "base:glowstone 6.00 1 base:walker base:glowstone undefined",
           "14 -20 undefined undefined", "pitch is 9", "level.load: ", "spawn 300.5");
    stage_run_script(stage, "");
    guest_login(stage, NULL, "Ann");
    guest_login(stage, NULL, "Bob");
    assert_in_range(vx_pos_block(stage_actor(stage, "Bob")->motion.position).x, 297, 303);
    stage_close(stage);
}

static void visit(test_stage *stage, vx_ivec3 chunk) {
    vx_loader_hold(stage->server->worlds->main->loader, chunk, 0);
    stage_until(stage, vx_world_chunk(stage->server->worlds->main->world, chunk));
    vx_loader_release(stage->server->worlds->main->loader, chunk);
}

TEST(a_chunk_is_decorated_once_and_stored_only_if_it_changed) {
    const vx_ivec3 old = vx_i3(50, -1, 0), changed = vx_i3(0, -1, 0), same = vx_i3(1, -1, 0);
    test_stage *stage = stage_open(NULL);
    visit(stage, old);
    stage_run_script(stage, "vx.decorate(c => { const was = c.getBlock(1, 15, 1);"
                            "c.setBlock(1, 15, 1, 'base:lodestone');"
                            "if (c.origin.x == 16) c.setBlock(1, 15, 1, was);"
                            "vx.storage.set('n', (vx.storage.get('n') ?? 0) + 1);"
                            "console.log('turn', vx.storage.get('n'), c.origin.x); });");
    for (int round = 0; round < 3; round++) {
        const uint64_t read = vx_loader_stats_of(stage->server->worlds->main->loader).read;
        visit(stage, old);
        visit(stage, vx_i3(0, 2, 0));
        visit(stage, same);
        visit(stage, changed);
        assert_int_equal(vx_loader_stats_of(stage->server->worlds->main->loader).read - read,
                         round > 0);
        assert_int_equal(stage_block(stage, vx_i3(1, -1, 1)),
                         stage_block_named(stage, "base:lodestone"));
        vx_vec3 pull;
        assert_true(vx_field_at(stage->server->worlds->main->world,
                                vx_pos_of_block(vx_i3(4, -1, 1)), &pull));
        assert_true(pull.x < -5);
        stage_until(stage, stage->server->worlds->main->world->chunks.count == 0);
        if (round == 1)
            stage_restart(stage);
    }
    visit(stage, vx_i3(2, -1, 0));
    expect(stage, "turn 1 16\n", "turn 2 0\n", "turn 3 32\n");
    stage_close(stage);
}

TEST(a_failing_decorator_changes_nothing_and_the_chunk_arrives) {
    const char *const mistakes[][2] = {{"throw new Error('oops')", "Error: oops"},
                                       {"for (;;);", "over its time budget"},
                                       {"new Uint8Array(1e9)", "out of memory"}};
    test_stage *stage = stage_open(NULL);
    for (int i = 0; i < 3; i++) {
        char *source = vx_format("vx.decorate(c => { c.setBlock(0, 0, 0, 'base:brick'); %s },"
                                 "{empty: true});",
                                 mistakes[i][0]);
        stage_run_script(stage, source);
        free(source);
        visit(stage, vx_i3(i, 1, 0));
        expect(stage, "mod demo: in a decorator", mistakes[i][1], "main.js:1");
        assert_int_equal(stage_block(stage, vx_i3(16 * i, 16, 0)), VX_AIR);
    }
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_are_read_and_written_singly_and_by_the_box),
        cmocka_unit_test(levels_rays_light_fields_and_the_spawn),
        cmocka_unit_test(a_chunk_is_decorated_once_and_stored_only_if_it_changed),
        cmocka_unit_test(a_failing_decorator_changes_nothing_and_the_chunk_arrives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
