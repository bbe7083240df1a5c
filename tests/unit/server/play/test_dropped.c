#include "digger.h"

#include "server/game/drops.h"
#include "world/items/dropped.h"

static void lay(test_stage *stage, const char *item, uint32_t count, double x, double y, double z) {
    const vx_stack stack = digger_stack(stage, item, count);
    vx_pos at;
    assert_true(vx_pos_of_metres((double[]){x, y, z}, &at));
    vx_drop_stack(stage->server->game, at, vx_v3(0, 0, 0), &stack);
}

static const vx_actor *first_lying(const test_stage *stage) {
    assert_true(digger_stacks_lying(stage) > 0);
    return vx_game_level(stage->server->game)->stores[VX_DROPPED].entries.items[0].owner;
}

static int32_t height_of_first(const test_stage *stage) {
    return vx_pos_block(first_lying(stage)->motion.position).y;
}

static const char *drop(test_stage *stage, vx_client *client, unsigned slot, unsigned count) {
    uint32_t request;
    assert_int_equal(vx_client_drop_item(client, slot, count, &request), 0);
    return digger_verdict(stage, client, request);
}

static void look(test_stage *stage, vx_client *client, float x, float y) {
    vx_client_steer(client, &(vx_controls){.look = {x, y, 0}});
    stage_run(stage, 12);
}

TEST(a_thrown_stack_lands_out_of_reach_is_seen_and_is_picked_up_whole) {
    test_stage *stage = digger_stage("", NULL);
    vx_client *ann = digger_join(stage, "Ann", 0.5, 0.5);
    vx_stack worn = digger_stack(stage, "demo:pick", 1);
    worn.wear = 2;
    assert_ok(vx_stack_set_data(&worn, "{\"owner\": \"Zoë\"}"));
    vx_inventory_set(stage_avatar(stage, "Ann")->belongings.main, 20, &worn);
    look(stage, ann, 1, 0);
    assert_contains(drop(stage, ann, 0, 1), "nothing to drop");
    assert_contains(drop(stage, ann, 200, 1), "nothing to drop");
    assert_contains(drop(stage, ann, 20, 0), "nothing to drop");
    assert_string_equal(drop(stage, ann, 20, UINT32_MAX), "accepted");
    stage_run(stage, 200);
    assert_int_equal(digger_carried(stage, "Ann", "demo:pick"), 0);
    vx_client_dropped seen;
    assert_true(vx_client_get_dropped(ann, first_lying(stage)->id, &seen));
    assert_true(strcmp(seen.item, "demo:pick") == 0 && seen.count == 1 && seen.wear == 2);

    stage_restart(stage);
    digger_join(stage, "Bob", -9.5, 0.5);
    const vx_ivec3 at = vx_pos_block(first_lying(stage)->motion.position);
    assert_true(at.y == 0 && at.x >= 2);
    stage_teleport(stage, "Bob", at.x, 0, 0.5);
    stage_until(stage, digger_stacks_lying(stage) == 0);
    assert_true(
        vx_stack_equal(&stage_avatar(stage, "Bob")->belongings.main->slots[0],
                       &(vx_stack){digger_stack(stage, "demo:pick", 1).type, 1, 2, worn.data}));
    vx_stack_free(&worn);
    stage_close(stage);
}

TEST(the_thrower_waits_and_only_what_fits_and_is_in_sight_is_picked_up) {
    test_stage *stage = digger_stage("", NULL);
    vx_client *ann = digger_join(stage, "Ann", 0.6, 0.5);
    for (uint32_t slot = 0; slot < VX_MAIN_SLOTS; slot++)
        digger_put(stage, "Ann", slot, "glass", 99);
    look(stage, ann, 0, -1);
    assert_string_equal(drop(stage, ann, 3, 10), "accepted");
    stage_run(stage, 100);
    assert_int_equal(digger_items_lying(stage), 10);
    digger_put(stage, "Ann", 3, "glass", 95);
    stage_until(stage, digger_items_lying(stage) == 6);

    stage_fill(stage, vx_i3(1, 0, -3), vx_i3(1, 3, 3), "brick");
    lay(stage, "sand", 1, 2.13, 0, 0.5);
    vx_inventory_clear(stage_avatar(stage, "Ann")->belongings.main);
    stage_run(stage, 50);
    assert_true(digger_carried(stage, "Ann", "glass") == 6 && digger_items_lying(stage) == 1);
    stage_fill(stage, vx_i3(1, 0, -3), vx_i3(1, 3, 3), "air");
    stage_until(stage, digger_carried(stage, "Ann", "sand") == 1);
    stage_close(stage);
}

TEST(two_players_at_one_stack_get_it_once) {
    test_stage *stage = digger_stage("", NULL);
    digger_join(stage, "Ann", 0.5, 0.5);
    digger_join(stage, "Bob", 1.5, 0.5);
    for (int i = 0; i < 16; i++) {
        lay(stage, "demo:gem", 3, 1, 0, 0.5);
        stage_run(stage, 9);
    }
    assert_int_equal(digger_stacks_lying(stage), 0);
    assert_int_equal(
        digger_carried(stage, "Ann", "demo:gem") + digger_carried(stage, "Bob", "demo:gem"), 48);
    stage_close(stage);
}

TEST(stacks_of_one_kind_merge_rest_and_follow_the_blocks_around_them) {
    test_stage *stage = digger_stage("", NULL);
    digger_join(stage, "Ann", -5.5, 0.5);
    for (int i = 0; i < 500; i++)
        lay(stage, "sand", 30, 4.5, 3, 0.5);
    lay(stage, "dirt", 1, 4.5, 3, 0.5);
    stage_run(stage, 400);
    assert_int_equal(digger_items_lying(stage), 15001);
    assert_in_range(digger_stacks_lying(stage), 3, 4);
    assert_int_equal(height_of_first(stage), 0);

    const vx_level *level = vx_game_level(stage->server->game);
    const uint64_t tick = level->tick;
    stage_run(stage, 300);
    assert_false(vx_level_changed_since(level, first_lying(stage)->slot, tick));

    stage_fill(stage, vx_i3(4, -2, 0), vx_i3(4, -1, 0), "air");
    stage_run(stage, 45);
    assert_int_equal(height_of_first(stage), -2);
    stage_fill(stage, vx_i3(4, -2, 0), vx_i3(4, -1, 0), "stone");
    stage_run(stage, 100);
    assert_true(height_of_first(stage) == 0 && digger_items_lying(stage) == 15001);
    stage_close(stage);
}

TEST(a_stack_falls_along_the_field) {
    test_stage *stage = digger_stage("", NULL);
    stage_write_mod(stage, "lift", "voxels.json",
                    "{\"blocks\": {\"fan\": {\"field\": {\"kind\": \"box\", \"acceleration\": "
                    "[0, 40, 0], \"min\": [-4, 0, -4], \"max\": [4, 12, 4]}}}}");
    stage_restart(stage);
    digger_join(stage, "Ann", -9.5, 0.5);
    stage_fill(stage, vx_i3(2, 6, -2), vx_i3(6, 6, 2), "glass");
    lay(stage, "sand", 1, 4.5, 0, 0.5);
    stage_run(stage, 50);
    stage_fill(stage, vx_i3(4, -3, 0), vx_i3(4, -3, 0), "lift:fan");
    stage_until(stage, first_lying(stage)->motion.up == VX_SIDE_NEG_Y &&
                           first_lying(stage)->motion.grounded);
    assert_int_equal(height_of_first(stage), 6);
    stage_close(stage);
}

TEST(nothing_is_lost_at_the_cap_or_far_from_players) {
    test_stage *stage = digger_stage("", "world.max_actors=2");
    vx_client *ann = digger_join(stage, "Ann", 0.5, 0.5);
    OPERATOR("class remove base:item", "refused", "dropped items need");
    lay(stage, "glass", 7, 300.5, 0, 0.5);
    stage_run(stage, 2);
    static const char *const kinds[] = {"sand", "dirt", "ice", "snow", "moss"};
    for (size_t i = 0; i < VX_COUNT(kinds); i++)
        lay(stage, kinds[i], 2, 6.5, 0, 0.5);
    stage_run(stage, 2);
    assert_int_equal(digger_stacks_lying(stage), 2);
    digger_put(stage, "Ann", 0, "brick", 1);
    assert_contains(drop(stage, ann, 0, 1), "no room");
    assert_int_equal(digger_carried(stage, "Ann", "brick"), 1);

    stage_restart(stage);
    digger_join(stage, "Bob", 6.5, 0.5);
    const vx_inventory *inventory = stage_avatar(stage, "Bob")->belongings.main;
    stage_until(stage, vx_inventory_count(inventory, NULL) == 10);
    stage_teleport(stage, "Bob", 300.5, 0, 0.5);
    stage_until(stage, digger_carried(stage, "Bob", "glass") == 7);
    stage_run(stage, 200);
    assert_true(vx_inventory_count(inventory, NULL) == 17 && digger_stacks_lying(stage) == 0);
    stage_close(stage);
}

TEST(a_stack_vanishes_in_time_unless_its_mod_is_missing) {
    test_stage *stage = digger_stage("", "world.dropped_item_minutes=1", "server.view_distance=2");
    digger_join(stage, "Ann", 0.5, 0.5);
    lay(stage, "sand", 1, 6.5, 0, 0.5);
    lay(stage, "demo:gem", 5, 0.5, 0, 6.5);
    OPERATOR("unload-mod demo", "", "");
    stage_teleport(stage, "Ann", 0.5, 0, 6.5);
    stage_run(stage, 3600);
    assert_int_equal(digger_items_lying(stage), 6);
    stage_run(stage, 500);
    assert_int_equal(digger_items_lying(stage), 5);
    OPERATOR("reload-mod demo", "", "");
    stage_until(stage, digger_carried(stage, "Ann", "demo:gem") == 5);
    stage_close(stage);
}

TEST(handlers_veto_and_meddle_without_doubling_anything) {
    test_stage *stage = digger_stage(
        "vx.on('drop', ({player, stack, veto}) => {"
        "  if (stack.item == 'demo:gem') veto('keep it');"
        "  if (stack.item == 'base:ice') player.inventory().take('base:ice'); });"
        "vx.on('pickup', ({player, stack, actor, veto}) => {"
        "  if (stack.item == 'base:sand') veto();"
        "  if (stack.item == 'base:snow') { player.give(stack); actor.destroy(); } });",
        NULL);
    vx_client *ann = digger_join(stage, "Ann", 0.5, 0.5);
    digger_put(stage, "Ann", 0, "demo:gem", 2);
    digger_put(stage, "Ann", 1, "ice", 2);
    assert_contains(drop(stage, ann, 0, 2), "keep it");
    assert_contains(drop(stage, ann, 1, 2), "changed");
    assert_int_equal(digger_stacks_lying(stage), 0);
    lay(stage, "sand", 1, 0.5, 0, 0.5);
    lay(stage, "snow", 4, 0.5, 0, 0.5);
    stage_run(stage, 100);
    assert_true(digger_items_lying(stage) == 1 && digger_carried(stage, "Ann", "snow") == 4);
    stage_close(stage);
}

TEST(scripts_drop_spill_and_give_and_a_destroyed_actor_spills) {
    test_stage *stage = digger_stage(
        "vx.on('chat', ({player, text}) => { try {"
        "  if (text == 'give') player.give({item: 'gem', count: 36 * 99 + 5});"
        "  if (text == 'spill') player.inventory().spill([8, 1, 0]);"
        "  if (text == 'mule') { const mule = vx.level.spawn('mule', [-8, 1, 0]);"
        "    mule.inventory().add({item: 'seed', count: 100}); mule.destroy(); }"
        "  while (text == 'flood') vx.items.drop([0, 1, 8], 'base:sand', {velocity: [0, 1, 0]});"
        "} catch (error) { console.log(error.message); } console.log('did', text); });",
        "scripts.budget_ms=1000");
    stage_write_mod(stage, "demo", "classes/mule.json", "{\"components\": {\"inventory\": {}}}");
    stage_restart(stage);
    vx_client *ann = digger_join(stage, "Ann", 0.5, 0.5);
    static const struct {
        const char *line;
        uint32_t lying;
    } turns[] = {{"give", 5}, {"spill", 3564}, {"mule", 3664}, {"flood", 4688}};
    for (size_t i = 0; i < VX_COUNT(turns); i++) {
        assert_int_equal(vx_client_say(ann, turns[i].line), 0);
        stage_expect_log(stage, i == 3 ? "may drop 1024 stacks" : "did");
        stage_run(stage, 30);
        assert_int_equal(digger_items_lying(stage), turns[i].lying);
    }
    assert_int_equal(digger_carried(stage, "Ann", "demo:gem"), 5);
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thrown_stack_lands_out_of_reach_is_seen_and_is_picked_up_whole),
        cmocka_unit_test(the_thrower_waits_and_only_what_fits_and_is_in_sight_is_picked_up),
        cmocka_unit_test(two_players_at_one_stack_get_it_once),
        cmocka_unit_test(stacks_of_one_kind_merge_rest_and_follow_the_blocks_around_them),
        cmocka_unit_test(a_stack_falls_along_the_field),
        cmocka_unit_test(nothing_is_lost_at_the_cap_or_far_from_players),
        cmocka_unit_test(a_stack_vanishes_in_time_unless_its_mod_is_missing),
        cmocka_unit_test(handlers_veto_and_meddle_without_doubling_anything),
        cmocka_unit_test(scripts_drop_spill_and_give_and_a_destroyed_actor_spills),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
