/* Whose a mod's edits are. */
#include <inttypes.h>
#include <stdio.h>

#include "caller.h"
#include "server/game/game.h"
#include "server/parts.h"
#include "world/level/blame.h"

/* Each deed sets the block at x 8 0. */
static const char SCRIPT[] =
    "const w = vx.world, mark = x => w.setBlock([x, 8, 0], 'base:brick');"
    "const later = ms => new Promise(resolve => setTimeout(resolve, ms));"
    "vx.registerClass('bomb', class extends vx.Actor {"
    "  static properties = {fuse: 0, x: 0};"
    "  update() { if (this.fuse > 0 && --this.fuse == 0 || this.lit) this.destroy(); }"
    "  onUse() { this.lit = true; }"
    "  endPlay() { if (!this.fuse && this.x) mark(this.x); } });"
    "const bomb = (x, fuse) => vx.level.spawn('bomb', [2.5, 1, 0.5], {properties: {x, fuse}});"
    "const deeds = {"
    "  now: mark,"
    "  box: x => w.setBlocks([x, 8, 0], {size: [1, 1, 1], palette: ['base:brick'],"
    "                                    blocks: new Uint16Array(1)}),"
    "  fill: x => { w.fill([x, 8, 0], [x, 8, 0], 'base:brick'); },"
    "  level: x => { vx.level.load('dot', [x, 8, 0]); },"
    "  timer: x => { setTimeout(() => setTimeout(() => mark(x), 50), 50); },"
    "  promise: x => { w.hold([900, 0, 0], [900, 0, 0]).then(() => later(30)).then(() => mark(x)) "
    "},"
    "  steps: x => { const off = vx.on('step', () => { off(); mark(x); }); },"
    "  bomb: x => { bomb(x, 5); },"
    "  slow: x => { bomb(x, 200); },"
    "  unlit: x => `${bomb(x, 0).id}`,"
    "  light: id => { vx.level.find(id).fuse = 200; } };"
    "vx.registerCommand('do', {run: (p, [deed, x]) => deeds[deed](+x)});"
    "vx.on('removed', () => mark(-1));"
    "vx.on('hit', e => { e.target.lit = true; });"
    "vx.on('overlap', () => mark(-2));"
    "vx.onMessage('mark', () => mark(-3));";

static test_stage *open_with_mod(void) {
    test_stage *stage = stage_open(NULL);
    stage_write_mod(stage, "demo", "levels/dot.json",
                    "{\"format\": 1, \"origin\": [0, 0, 0], \"blocks\": {\"size\": [1, 1, 1],"
                    "\"layers\": [[\"0\"]], \"palette\": [{\"id\": \"base:brick\"}]}}");
    stage_run_script(stage, SCRIPT);
    return stage;
}

static const char *order(test_stage *stage, test_guest *guest, const char *deed, uint64_t number) {
    char line[64];
    snprintf(line, sizeof line, "do %s %" PRIu64, deed, number);
    const test_answer *answer = caller_ask(stage, guest, line);
    assert_string_equal(answer->error, "");
    return answer->text;
}

static void expect_author(test_stage *stage, int x, const char *author) {
    char line[64], words[64];
    vx_block block;
    stage_until(stage, vx_world_block(stage->server->worlds->main->world, vx_i3(x, 8, 0), &block) &&
                           block);
    snprintf(line, sizeof line, "history %d 8 0", x);
    snprintf(words, sizeof words, "Z %s: base:air to base:brick", author);
    OPERATOR(line, "", words);
}

TEST(what_follows_from_a_players_command_is_theirs_and_the_rest_is_the_mods) {
    static const char *const deeds[] = {"now",   "box",     "fill",  "level",
                                        "timer", "promise", "steps", "bomb"};
    const int count = (int)VX_COUNT(deeds);
    test_stage *stage = open_with_mod();
    test_guest *bo = guest_login(stage, NULL, "bo");
    OPERATOR("rollback mod:demo 1h", "not_found", "no mod called demo");
    OPERATOR("getblock 16 8 0", "", "air");
    for (int i = 0; i < count; i++) {
        order(stage, bo, deeds[i], (uint64_t)i + 1);
        order(stage, NULL, deeds[i], (uint64_t)(count + i) + 1);
        expect_author(stage, i + 1, "bo");
        expect_author(stage, count + i + 1, "mod:demo");
    }
    stage_restart(stage);
    OPERATOR("getblock 0 8 0", "", "air");
    order(stage, NULL, "now", 0);
    OPERATOR("rollback demo 1h dry-run", "", "would restore 9 blocks");
    OPERATOR("rollback mod:demo 1h", "", "restored 9 blocks");
    OPERATOR("getblock 1 8 0", "", "brick");
    OPERATOR("rollback bo 1h", "", "restored 8 blocks");
    OPERATOR("rollback nobody 1h", "not_found", "has ever joined");
    stage_close(stage);
}

static uint64_t lay_bomb(test_stage *stage, test_guest *guest, uint64_t x) {
    const uint64_t id = strtoull(order(stage, guest, "unlit", x), NULL, 10);
    stage_run(stage, 20);
    return id;
}

TEST(events_messages_hits_and_uses_are_the_players) {
    test_stage *stage = open_with_mod();
    test_guest *ada = guest_login(stage, NULL, "ada"), *bo = guest_login(stage, NULL, "bo");
    stage_teleport(stage, "ada", -9, 0, 9);
    stage_teleport(stage, "bo", 0.5, 0, 0.5);
    OPERATOR("getblock -1 8 0", "", "air");
    assert_true(guest_remove(stage, bo, vx_i3(1, -1, 1))->accepted);
    expect_author(stage, -1, "bo");
    vx_write_client_message(guest_outbox(bo, VX_CHANNEL_MAIN),
                            &(vx_client_message_packet){++bo->requests, .channel = "demo:mark"});
    expect_author(stage, -3, "bo");
    uint64_t bomb = lay_bomb(stage, ada, 1);
    vx_write_hit(guest_outbox(bo, VX_CHANNEL_MAIN),
                 &(vx_hit_packet){++bo->requests, bomb, INT64_MAX});
    expect_author(stage, 1, "bo");
    bomb = lay_bomb(stage, NULL, 2);
    vx_write_use(guest_outbox(bo, VX_CHANNEL_MAIN),
                 &(vx_use_packet){++bo->requests, bomb, INT64_MAX});
    expect_author(stage, 2, "bo");
    OPERATOR("spawn base:trigger -9 1 9", "", "");
    expect_author(stage, -2, "ada");
    stage_close(stage);
}

TEST(a_fuse_keeps_its_player_over_a_restart) {
    test_stage *stage = open_with_mod();
    test_guest *bo = guest_login(stage, NULL, "bo");
    order(stage, bo, "light", lay_bomb(stage, NULL, 1));
    order(stage, bo, "slow", 2);
    stage_restart(stage);
    guest_login(stage, NULL, "ada");
    expect_author(stage, 1, "bo");
    expect_author(stage, 2, "bo");
    stage_close(stage);
}

TEST(a_touch_wears_off) {
    test_stage *stage = open_with_mod();
    guest_login(stage, NULL, "bo");
    vx_level *level = vx_game_level(stage->server->worlds->main);
    vx_actor *bomb = vx_level_find(level, lay_bomb(stage, NULL, 1));
    vx_blame_interaction(level, bomb, stage_avatar(stage, "bo")->identity.number);
    stage_run(stage, VX_BLAME_INSTIGATOR_STEPS);
    vx_level_destroy_actor(level, bomb);
    expect_author(stage, 1, "mod:demo");
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_follows_from_a_players_command_is_theirs_and_the_rest_is_the_mods),
        cmocka_unit_test(events_messages_hits_and_uses_are_the_players),
        cmocka_unit_test(a_fuse_keeps_its_player_over_a_restart),
        cmocka_unit_test(a_touch_wears_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
