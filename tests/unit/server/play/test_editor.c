#include "stage.h"

#include "core/file.h"
#include "core/text.h"
#include "proto/memory_transport.h"
#include "server/accounts/accounts.h"
#include "server/accounts/roles.h"
#include "server/command/call.h"
#include "server/editor/history.h"
#include "server/game/avatar.h"
#include "server/parts.h"

static test_stage *stage;
static vx_avatar *caller; /* NULL for the operator */
static char answer[4096];

static void open_stage(void) {
    stage = stage_open("storage.commit_ms=10");
    caller = NULL;
}

static vx_call *begin(const char *line) {
    char *copy = vx_copy_string(line), *words[16];
    size_t count;
    assert_ok(vx_text_split(copy, words, VX_COUNT(words), &count));
    vx_call *call = vx_call_create(stage->server->commands, words, count);
    if (caller)
        vx_call_set_caller(call, caller);
    free(copy);
    return call;
}

static vx_err finish(vx_call *call) {
    stage_until(stage, vx_call_advance(call));
    const vx_call_result *result = vx_call_result_of(call);
    const vx_err err = result->err;
    snprintf(answer, sizeof answer, "%.*s", (int)result->text.size,
             result->text.size ? (const char *)result->text.data : "");
    vx_call_destroy(call);
    return err;
}

static const char *run(const char *line) {
    if (finish(begin(line)))
        fail_msg("%s: %s", line, answer);
    return answer;
}

static void expect(const char *line, const char *words) {
    run(line);
    assert_contains(answer, words);
}

static void expect_refusal(const char *line, const char *words) {
    if (!finish(begin(line)))
        fail_msg("%s was not refused", line);
    assert_contains(answer, words);
}

static uint64_t hash(const char *line) {
    return strtoull(run(line), NULL, 16);
}

static void give_role(const char *name, vx_rank rank) {
    assert_ok(vx_role_assign(&stage->server->accounts->roles,
                             stage->server->accounts->roles.all.items[rank],
                             stage_avatar(stage, name)->identity.number, name));
}

static vx_client *join_builder(const char *name) {
    vx_client *client = stage_player(stage, name, (vx_network_conditions){0});
    give_role(name, VX_RANK_BUILDER);
    return client;
}

TEST(undo_and_redo_walk_through_every_state_of_the_blocks) {
    static const char *const edits[] = {"fill brick", "replace -2 -3 -2 20 0 1 brick planks",
                                        "setblock 1 1 1 lamp", "paste 1 0 1 1 x"};
    const char *const whole = "hash -8 -8 -8 24 24 24";
    uint64_t states[VX_COUNT(edits) + 1];
    open_stage();
    run("pause");
    expect("select 17 2 3 -2 -2 -2", "20 x 5 x 6");
    run("copy 0 -2 0 2 1 4");
    states[0] = hash(whole);
    for (size_t i = 0; i < VX_COUNT(edits); i++) {
        run(edits[i]);
        states[i + 1] = hash(whole);
        assert_true(states[i + 1] != states[i]);
    }
    for (size_t i = VX_COUNT(edits); i-- > 0;) {
        run("undo");
        assert_true(hash(whole) == states[i]);
    }
    expect_refusal("undo", "nothing to undo");
    for (size_t i = 0; i < VX_COUNT(edits); i++) {
        run("redo");
        assert_true(hash(whole) == states[i + 1]);
    }
    run("undo");
    run("setblock 0 9 0 brick");
    expect_refusal("redo", "nothing to redo");
    stage_close(stage);
}

TEST(a_paste_turns_places_and_blocks_alike) {
    open_stage();
    run("setblock 0 5 0 brick");
    run("setblock 0 5 2 lamp");
    run("copy 0 5 0 1 5 2");
    run("paste 8 5 8 1");
    expect("getblock 8 5 9", "brick");
    expect("getblock 10 5 9", "lamp");
    const unsigned turned = vx_block_orientation(stage_block(stage, vx_i3(10, 5, 9)));
    assert_true(vx_i3_equal(vx_orientation_apply(turned, vx_i3(0, 0, 1)), vx_i3(1, 0, 0)));
    run("copy 8 5 8 10 5 9");
    run("paste 4 8 4 3 Y");
    assert_true(hash("hash 4 8 4 5 8 6") == hash("hash 0 5 0 1 5 2"));
    stage_close(stage);
}

TEST(a_large_fill_takes_steps_and_can_be_undone_when_cut_short) {
    const char *const whole = "hash 0 0 0 31 47 31";
    open_stage();
    const uint64_t before = hash(whole);
    vx_call *call = begin("fill 0 0 0 31 47 31 stone");
    stage_until(stage, !vx_call_advance(call) && vx_call_result_of(call)->done > 0);
    assert_true(vx_call_result_of(call)->done < vx_call_result_of(call)->total);
    vx_call_destroy(call);
    assert_true(hash(whole) != before);
    expect("getblock 31 47 31", "air");
    run("undo");
    assert_true(hash(whole) == before);

    call = begin("fill 0 0 0 31 15 31 stone");
    assert_false(vx_call_advance(call));
    vx_call *undo = begin("undo");
    stage_until(stage, !vx_call_advance(undo) && vx_call_advance(call));
    assert_ok(finish(call));
    assert_ok(finish(undo));
    assert_contains(answer, "16384 blocks");
    stage_close(stage);
}

TEST(each_undoes_only_their_own_and_spares_later_work) {
    open_stage();
    join_builder("Ann");
    caller = stage_avatar(stage, "Ann");
    run("select 4 4 4 6 4 4");
    run("fill brick");
    caller = NULL;
    expect_refusal("undo", "nothing to undo");
    expect_refusal("fill stone", "nothing is selected");
    run("setblock 5 4 4 planks");
    caller = stage_avatar(stage, "Ann");
    expect("undo", "2 blocks and 0 actors\nskipped 1");
    expect("getblock 4 4 4", "air");
    expect("getblock 5 4 4", "planks");
    stage_close(stage);
}

TEST(every_change_to_an_actor_is_undone_and_redone) {
    static const char *const edits[] = {
        "set @ health.max_health 9", "attach @ trigger", "move @ 1 0 2",
        "disable @ health",          "detach @ health",  "teleport @ 900 3 900"};
    char states[VX_COUNT(edits) + 1][sizeof answer];
    open_stage();
    run("pause");
    run("spawn critter 3 0 3 body.weight=33");
    for (size_t i = 0; i <= VX_COUNT(edits); i++) {
        vx_text_copy(states[i], sizeof answer, run("inspect @"));
        assert_true(i == 0 || strcmp(states[i], states[i - 1]) != 0);
        run(i < VX_COUNT(edits) ? edits[i] : "destroy @");
    }
    for (size_t i = VX_COUNT(states); i-- > 0;) {
        expect("undo", "1 actors");
        assert_string_equal(run("inspect @"), states[i]);
    }
    expect("undo", "undid spawn");
    expect_refusal("inspect @", "there is no actor");
    for (size_t i = 0; i < VX_COUNT(states); i++) {
        run("redo");
        assert_string_equal(run("inspect @"), states[i]);
    }
    stage_restart(stage);
    assert_string_equal(run("count critter"), "1\n");
    expect_refusal("pick near 900 30 900", "no actor within 4 m");
    expect("pick near 901 3 900", "base:critter");
    stage_close(stage);
}

TEST(a_builder_flies_through_a_paused_world_until_the_right_is_gone) {
    open_stage();
    vx_client *client = join_builder("Ann");
    const vx_actor *ann = stage_actor(stage, "Ann");
    run("pause");
    run("fly on Ann");
    vx_client_player player;
    stage_until(stage, vx_client_get_player(client, &player) && player.flying);
    stage_run(stage, 10);
    const vx_client_stats before = vx_client_get_stats(client);
    vx_client_steer(client, &(vx_controls){.move = {0, 1, 0}});
    stage_until(stage, vx_pos_metres(ann->motion.position, 1) > 8);
    vx_client_steer(client, &(vx_controls){0});
    run("resume");
    stage_run(stage, 60);
    assert_true(vx_pos_metres(ann->motion.position, 1) > 8);
    assert_true(vx_client_get_stats(client).steps_checked > before.steps_checked + 60);
    assert_int_equal(vx_client_get_stats(client).corrections, before.corrections);

    give_role("Ann", VX_RANK_PLAYER);
    stage_until(stage, vx_pos_metres(ann->motion.position, 1) < 1);
    expect_refusal("fly on Ann", "needs the permission");
    stage_close(stage);
}

TEST(a_player_saves_and_loads_levels_only_in_their_folder) {
    open_stage();
    join_builder("Ann");
    caller = stage_avatar(stage, "Ann");
    run("select 4 0 4 6 1 6");
    run("fill 4 0 4 6 0 6 brick");
    run("spawn trigger 5 1 5");
    expect("level save Hut selection", "1 actors and 18 blocks");
    assert_string_equal(run("level list"), "hut\n");
    char *path = vx_format("%s/levels/hut.json", stage->dirs.user);
    assert_true(vx_file_exists(path));
    free(path);
    expect("level load hut.json 20 0 20", "1 actors");
    assert_true(hash("hash 20 0 20 22 1 22") == hash("hash 4 0 4 6 1 6"));
    expect("undo", "level load: 9 blocks and 1 actors");
    assert_string_equal(run("count trigger"), "1\n");

    expect_refusal("level save ../hut", "not a level's name");
    expect_refusal("level load sub/hut.json", "not a level's name");
    expect_refusal("level save server.conf", "not a level's name");
    expect_refusal("level load shed", "there is no shed.json");
    for (int i = 1; i < 256; i++) {
        char name[32];
        snprintf(name, sizeof name, "levels/%d.json", i);
        test_write_file(stage->dirs.user, name, "{");
    }
    expect_refusal("level save shed", "the limit is 256");
    run("level save hut");
    expect_refusal("level load 7", "7.json:1");
    assert_null(strstr(answer, stage->dirs.user));
    stage_close(stage);
}

TEST(mistakes_are_named_and_leave_nothing_to_undo) {
    static const char *const cases[][2] = {
        {"paste 0 0 0", "copied nothing"},
        {"paste 0 0 0 4", "TURNS"},
        {"paste 0 0 0 1 w", "AXIS"},
        {"select 0 0 0 256 255 255", "the limit is 16777216"},
        {"fill 0 0 0 999999 0 0 stone", "chunks"},
        {"copy 0 0 0 128 127 127", "the limit is 2097152"},
        {"fill 0 0 0 stone", "usage: fill"},
        {"fill", "usage: fill"},
        {"fill stone 24", "ORIENTATION"},
        {"fill stne", "stone"},
        {"set @ health.health 1", "none is picked"},
        {"fly", "name a player"},
        {"fly maybe Ann", "STATE"},
        {"undo", "nothing to undo"},
    };
    open_stage();
    run("select 0 0 0 1 1 1");
    for (size_t i = 0; i < VX_COUNT(cases); i++)
        expect_refusal(cases[i][0], cases[i][1]);
    stage_close(stage);
}

TEST(the_history_keeps_the_latest_edits_of_each) {
    vx_history history = {0};
    for (uint32_t i = 0; i < 200; i++) {
        vx_edit *edit = VX_NEW(vx_edit);
        edit->author = i > 0;
        vx_history_add(&history, edit);
    }
    assert_int_equal(history.edits.count, VX_HISTORY_DEPTH + 1);
    assert_non_null(vx_history_to_undo(&history, 0, 0));
    vx_history_free(&history);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(undo_and_redo_walk_through_every_state_of_the_blocks),
        cmocka_unit_test(a_paste_turns_places_and_blocks_alike),
        cmocka_unit_test(a_large_fill_takes_steps_and_can_be_undone_when_cut_short),
        cmocka_unit_test(each_undoes_only_their_own_and_spares_later_work),
        cmocka_unit_test(every_change_to_an_actor_is_undone_and_redone),
        cmocka_unit_test(a_builder_flies_through_a_paused_world_until_the_right_is_gone),
        cmocka_unit_test(a_player_saves_and_loads_levels_only_in_their_folder),
        cmocka_unit_test(mistakes_are_named_and_leave_nothing_to_undo),
        cmocka_unit_test(the_history_keeps_the_latest_edits_of_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
