#include "digger.h"

#include <errno.h>

#include "core/text.h"
#include "server/game/drops.h"
#include "world/field/emitters.h"
#include "world/items/actor_inventory.h"
#include "world/items/dropped.h"
#include "world/storage/keys.h"

static void lay(test_stage *stage, const char *item, uint32_t count, double x, double y, double z) {
    const vx_stack stack = digger_stack(stage, item, count);
    vx_pos at;
    assert_true(vx_pos_of_metres((double[]){x, y, z}, &at));
    vx_drop_stack(stage->server->worlds->main, at, vx_v3(0, 0, 0), &stack);
}

static const vx_actor *first_lying(const test_stage *stage) {
    assert_true(digger_stacks_lying(stage) > 0);
    return vx_game_level(stage->server->worlds->main)->stores[VX_DROPPED].entries.items[0].owner;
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

    const vx_level *level = vx_game_level(stage->server->worlds->main);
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

TEST(a_stack_vanishes_in_time_across_restarts_unless_its_mod_is_missing) {
    test_stage *stage = digger_stage("", "world.dropped_item_minutes=2", "server.view_distance=2");
    digger_join(stage, "Ann", 0.5, 0.5);
    lay(stage, "sand", 1, 6.5, 0, 0.5);
    lay(stage, "demo:gem", 5, 0.5, 0, 6.5);
    OPERATOR("unload-mod demo", "", "");
    stage_run(stage, 4100);
    stage_restart(stage);
    OPERATOR("unload-mod demo", "", "");
    digger_join(stage, "Bob", 0.5, 6.5);
    stage_run(stage, 3500);
    assert_int_equal(digger_items_lying(stage), 6);
    stage_run(stage, 600);
    assert_int_equal(digger_items_lying(stage), 5);

    stage_teleport(stage, "Bob", 0.5, 0, 0.5);
    OPERATOR("reload-mod demo", "", "");
    stage_run(stage, 300);
    stage_teleport(stage, "Bob", 0.5, 0, 6.5);
    stage_until(stage, digger_carried(stage, "Bob", "demo:gem") == 5);
    stage_close(stage);
}

static void teleport_to(test_stage *stage, vx_pos at) {
    stage_teleport(stage, "Ann", vx_pos_metres(at, 0), vx_pos_metres(at, 1), vx_pos_metres(at, 2));
}

static void expect_all_at_rest(test_stage *stage, vx_vec3 outwards) {
    const vx_level *level = vx_game_level(stage->server->worlds->main);
    const uint64_t tick = level->tick;
    stage_run(stage, 260);
    VX_EACH (entry, &level->stores[VX_DROPPED].entries) {
        const vx_motion *motion = &entry->owner->motion;
        assert_true(motion->grounded);
        assert_true(vx_v3_dot(vx_i3_to_v3(vx_side_normal(motion->up)), outwards) > 0);
        assert_false(vx_level_changed_since(level, entry->owner->slot, tick));
    }
}

/* That of the planetoid on whose top the player stands. */
static vx_pos find_core(const vx_game *game, vx_ivec3 top) {
    for (int i = 0; i < 17 * 17 * 64; i++) {
        const vx_ivec3 at = vx_i3_add(top, vx_i3(i % 17 - 8, -i / 17 / 17, i / 17 % 17 - 8));
        vx_block block;
        if (vx_world_block(game->world, at, &block) && vx_block_emits(game->types, block))
            return vx_pos_of_block_centre(at);
    }
    fail_msg("there is no core");
    return (vx_pos){0};
}

TEST(stacks_come_to_rest_all_around_a_planetoid_and_are_picked_up) {
    test_stage *stage = stage_open("world.terrain=base:planetoids", "server.view_distance=3");
    vx_game *game = stage->server->worlds->main;
    guest_login(stage, NULL, "Ann");
    stage_until(stage, !vx_loader_stats_of(game->loader).waiting);
    const vx_pos top = stage_actor(stage, "Ann")->motion.position;
    const vx_pos core = find_core(game, vx_pos_block(top));
    const float height = vx_v3_length(vx_pos_delta(core, top));
    static const float sides[][3] = {{0, -1, 0}, {0.707f, 0, -0.707f}, {-0.577f, 0.577f, 0.577f}};
    for (uint32_t side = 0; side < VX_COUNT(sides); side++) {
        const vx_vec3 outwards = vx_v3(sides[side][0], sides[side][1], sides[side][2]);
        const vx_pos at = vx_pos_move(core, vx_v3_scale(outwards, height + 6));
        OPERATOR("mode Ann spectator", "", "");
        teleport_to(stage, at);
        stage_run(stage, 2);
        stage_until(stage, !vx_loader_stats_of(game->loader).waiting);
        for (uint32_t wear = 0; wear < 8; wear++) { /* so that they do not join */
            vx_stack stack = digger_stack(stage, "sand", 1);
            stack.wear = wear;
            vx_scatter_stack(game, at, &stack);
        }
        stage_run(stage, 300);
        assert_int_equal(digger_stacks_lying(stage), 8);
        expect_all_at_rest(stage, outwards);
        OPERATOR("mode Ann survival", "", "");
        for (size_t left; (left = digger_stacks_lying(stage));) {
            const vx_pos lying = first_lying(stage)->motion.position;
            char *line = vx_format("teleport Ann %f %f %f", vx_pos_metres(lying, 0),
                                   vx_pos_metres(lying, 1), vx_pos_metres(lying, 2));
            OPERATOR(line, "", "moved");
            free(line);
            stage_until(stage, digger_stacks_lying(stage) < left);
        }
        assert_int_equal(digger_carried(stage, "Ann", "sand"), 8 * (side + 1));
    }
    stage_close(stage);
}

static void write_mule(test_stage *stage, const char *text) {
    stage_write_mod(stage, "demo", "classes/mule.json", text);
    stage_restart(stage);
}

TEST(an_actor_that_is_not_persistent_drops_its_items_when_the_server_stops) {
    test_stage *stage =
        digger_stage("vx.on('chat', () => { vx.level.spawn('mule', [-8, 1, 0]).inventory()"
                     "  .add({item: 'seed', count: 100}); console.log('packed'); });",
                     "scripts.budget_ms=1000");
    write_mule(stage, "{\"persistent\": false, \"components\": {\"inventory\": {}}}");
    assert_int_equal(vx_client_say(digger_join(stage, "Ann", 0.5, 0.5), "now"), 0);
    stage_expect_log(stage, "packed");
    stage_restart(stage);
    digger_join(stage, "Bob", 0.5, 0.5);
    stage_until(stage, digger_items_lying(stage) == 100);
    stage_close(stage);
}

TEST(what_an_actor_drops_as_it_is_loaded_leaves_its_record_in_that_step) {
    test_stage *stage = digger_stage("class Leak extends vx.Component { onAttach() { "
                                     "this.actor.inventory().spill([8, 1, 0]); } }"
                                     "vx.registerComponent('leak', Leak);"
                                     "vx.on('chat', () => { const mule = vx.level.spawn('mule', "
                                     "[-8, 1, 0]); mule.attach('leak');"
                                     "  mule.inventory().add('seed'); console.log('packed'); });",
                                     "scripts.budget_ms=1000");
    write_mule(stage, "{\"components\": {\"inventory\": {}}}");
    assert_int_equal(vx_client_say(digger_join(stage, "Ann", 0.5, 0.5), "now"), 0);
    stage_expect_log(stage, "packed");
    stage_restart(stage);
    vx_game *game = stage->server->worlds->main;
    const vx_ivec3 chunk = vx_i3(-1, 0, 0);
    vx_loader_hold(game->loader, chunk, 0);
    stage_until(stage, vx_game_level(game)->stores[VX_INVENTORY].entries.count);
    const vx_actor *mule = vx_game_level(game)->stores[VX_INVENTORY].entries.items[0].owner;
    assert_true(vx_inventory_is_empty(vx_actor_inventory(vx_game_level(game), mule)));
    const vx_store_key key = vx_actor_key(chunk, mule->id);
    vx_writer record = {0};
    assert_ok(
        vx_store_get(vx_game_store(game), VX_TABLE_ACTORS, vx_store_key_bytes(&key), &record));
    assert_null(memmem(record.data, record.size, "demo:seed", strlen("demo:seed")));
    vx_writer_free(&record);
    vx_loader_release(game->loader, chunk);
    stage_close(stage);
}

TEST(a_full_disk_refuses_a_gift_as_it_does_the_price) {
    test_stage *stage = digger_stage(
        "vx.on('chat', ({player, text}) => { try {"
        "  if (text == 'give') player.give('gem'); else vx.items.drop([8, 1, 0], 'gem');"
        "  player.inventory().take('seed'); } catch (error) { console.log(error.message); } });",
        "storage.max_queued_mib=1", "scripts.budget_ms=1000");
    vx_client *ann = digger_join(stage, "Ann", 0.5, 0.5);
    digger_put(stage, "Ann", 0, "demo:seed", 1);
    vx_game *game = stage->server->worlds->main;
    stage->disk_error = ENOSPC;
    static const uint8_t filler[2 << 20];
    vx_store_put(vx_game_store(game), VX_TABLE_MOD_DATA, (vx_bytes){filler, 9},
                 (vx_bytes){filler, sizeof filler});
    stage_until(stage, game->common->saving.status.full);
    for (int turn = 0; turn < 2; turn++) {
        assert_int_equal(vx_client_say(ann, turn ? "drop" : "give"), 0);
        stage_expect_log(stage, "disk is full");
    }
    assert_int_equal(digger_carried(stage, "Ann", "demo:gem") + digger_items_lying(stage), 0);
    stage->disk_error = 0;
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
        cmocka_unit_test(a_stack_vanishes_in_time_across_restarts_unless_its_mod_is_missing),
        cmocka_unit_test(stacks_come_to_rest_all_around_a_planetoid_and_are_picked_up),
        cmocka_unit_test(an_actor_that_is_not_persistent_drops_its_items_when_the_server_stops),
        cmocka_unit_test(what_an_actor_drops_as_it_is_loaded_leaves_its_record_in_that_step),
        cmocka_unit_test(a_full_disk_refuses_a_gift_as_it_does_the_price),
        cmocka_unit_test(handlers_veto_and_meddle_without_doubling_anything),
        cmocka_unit_test(scripts_drop_spill_and_give_and_a_destroyed_actor_spills),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
