/* Terrain that is explored while a decorator is broken gets its turn later. */
#include <stdio.h>

#include "caller.h"
#include "server/game/game.h"
#include "server/parts.h"

/* Each block of a ground chunk's top row has a fate of its own. `bed` works throughout. */
#define IMPORT "import * as vx from 'voxeld';"
#define ON_GROUND(body) "vx.decorate(c => { if (c.origin.y != -16) return; " body " });"
static const char BED[] =
    IMPORT ON_GROUND("c.setBlock(0, 15, 0, c.getBlock(0, 15, 0) == 'base:planks' ? 'base:glass'"
                     " : 'base:planks'); c.setBlock(1, 15, 0, 'base:planks');");
#define FLOWERS                                           \
    "if (c.getBlock(1, 15, 0) != 'base:planks') return;"  \
    "const again = c.getBlock(5, 15, 0) == 'base:brick';" \
    "for (let x = 1; x < 6; x++) c.setBlock(x, 15, 0, again ? 'base:glass' : 'base:brick');"
static const char MENDED[] = IMPORT ON_GROUND(FLOWERS);

static void expect_block(test_stage *stage, int x, const char *id) {
    char line[64];
    snprintf(line, sizeof line, "getblock %d -1 0", x);
    OPERATOR(line, "", id);
}

static void explore_and_build(test_stage *stage, int x) {
    char line[64];
    expect_block(stage, x + 1, "planks");
    snprintf(line, sizeof line, "setblock %d -1 0 air", x + 2);
    OPERATOR(line, "", "");
    snprintf(line, sizeof line, "setblock %d -1 0 lamp", x + 3);
    OPERATOR(line, "", "");
}

static void expect_decorated(test_stage *stage, int x) {
    static const char *const row[] = {"planks", "brick", "air", "lamp", "brick", "brick"};
    for (int i = 0; i < (int)VX_COUNT(row); i++)
        expect_block(stage, x + i, row[i]);
}

static test_stage *open_with(const char *flowers) {
    test_stage *stage = stage_open(NULL);
    stage_write_mod(stage, "bed", "main.js", BED);
    stage_write_mod(stage, "flowers", "main.js", flowers);
    stage_restart(stage);
    return stage;
}

TEST(a_mended_mod_decorates_what_it_missed_and_spares_edits) {
    static const char *const broken[] = {
        IMPORT ON_GROUND(FLOWERS "throw new Error('oops');"),
        IMPORT ON_GROUND(FLOWERS "for (;;);"),
        IMPORT ON_GROUND(FLOWERS) ON_GROUND("throw new Error('the second');"),
        IMPORT "this does not load",
    };
    for (size_t i = 0; i < VX_COUNT(broken); i++) {
        test_stage *stage = open_with(broken[i]);
        explore_and_build(stage, 0);
        stage_restart(stage);
        explore_and_build(stage, 1600);
        stage_write_mod(stage, "flowers", "main.js", MENDED);
        for (int round = 0; round < 2; round++) {
            stage_restart(stage);
            expect_decorated(stage, 0);
            expect_decorated(stage, 1600);
        }
        OPERATOR("history 4 -1 0", "", "mod:flowers");
        stage_close(stage);
    }
}

TEST(loaded_chunks_get_their_turn_after_a_reload) {
    test_stage *stage = open_with(IMPORT ON_GROUND("throw new Error('oops');"));
    guest_login(stage, NULL, "ada");
    OPERATOR("fill -64 -1 -64 63 -1 -64 stone", "", "");
    OPERATOR("hash -64 -1 -64 63 -1 63", "", "");
    stage_expect_log(stage, "mod flowers is switched off");
    explore_and_build(stage, 0);
    stage_write_mod(stage, "flowers", "main.js", MENDED);
    OPERATOR("reload-mod flowers", "", "");
    stage_until(stage, stage_block(stage, vx_i3(5, -1, 0)) == stage_block_named(stage, "brick"));
    expect_decorated(stage, 0);
    expect_block(stage, -59, "brick");
    stage_close(stage);
}

TEST(a_failure_that_passes_is_made_up_for_and_one_that_stays_switches_nothing_off) {
    test_stage *stage = open_with(
        IMPORT "let ready = false, tries = 0;"
               "vx.registerCommand('ready', {run: () => `${ready = true} ${tries}`});" ON_GROUND(
                   "if (c.origin.x == 16 || !ready) throw new Error(`${++tries}`);" FLOWERS));
    vx_loader_hold(stage->server->worlds->main->loader, vx_i3(0, -1, 0), 0);
    vx_loader_hold(stage->server->worlds->main->loader, vx_i3(1, -1, 0), 0);
    explore_and_build(stage, 0);
    stage_run(stage, 4000); /* five rounds of two tries */
    OPERATOR("ready", "", "true 12");
    stage_run(stage, 4000);
    expect_decorated(stage, 0);
    stage_close(stage);
}

TEST(a_mod_that_was_taken_out_for_a_while_catches_up) {
    test_stage *stage = open_with(MENDED);
    expect_block(stage, -1595, "brick");
    char *there = vx_format("%s/flowers", stage->dirs.mods);
    char *away = vx_format("%s/flowers", stage->dirs.user);
    assert_int_equal(rename(there, away), 0);
    stage_restart(stage);
    explore_and_build(stage, 0);
    assert_int_equal(rename(away, there), 0);
    stage_restart(stage);
    expect_decorated(stage, 0);
    expect_block(stage, -1595, "brick");
    free(there);
    free(away);
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mended_mod_decorates_what_it_missed_and_spares_edits),
        cmocka_unit_test(loaded_chunks_get_their_turn_after_a_reload),
        cmocka_unit_test(
            a_failure_that_passes_is_made_up_for_and_one_that_stays_switches_nothing_off),
        cmocka_unit_test(a_mod_that_was_taken_out_for_a_while_catches_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
