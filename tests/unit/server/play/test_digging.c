#include "digger.h"

#include <errno.h>

#include "server/game/modes.h"
#include "world/components/health.h"

static const vx_ivec3 NEAR = {{2, 0, 0}}, OTHER = {{2, 0, 2}};

static size_t digs_seen(const vx_client *client, vx_client_dig *last) {
    size_t count = 0;
    for (size_t cursor = 0; vx_client_next_dig(client, &cursor, last);)
        count++;
    return count;
}

static uint32_t begin_stone(test_stage *stage, vx_client *client) {
    stage_fill(stage, NEAR, NEAR, "stone");
    const uint32_t request = digger_begin(client, NEAR);
    stage_run(stage, 10);
    assert_true(stage_avatar(stage, "Ann")->dig.active);
    return request;
}

TEST(a_dig_takes_the_hardness_over_the_tools_speed_and_wears_the_tool_out) {
    test_stage *stage = digger_stage("", NULL);
    vx_client *ann = digger_join(stage, "Ann", 0.5, 0.5);
    const vx_stack *held = vx_held_stack(&stage_avatar(stage, "Ann")->belongings);
    digger_put(stage, "Ann", 0, "demo:pick", 1);
    assert_in_range(digger_dig(stage, ann, NEAR, "planks"), 125, 127); /* no help, and no wear */
    for (uint32_t wear = 0; wear < 3; wear++) {
        assert_int_equal(held->wear, wear);
        assert_in_range(digger_dig(stage, ann, NEAR, "stone"), 20, 22);
    }
    assert_int_equal(digger_carried(stage, "Ann", "demo:pick"), 0);
    assert_in_range(digger_dig(stage, ann, NEAR, "stone"), 80, 82);
    assert_int_equal(digger_carried(stage, "Ann", "stone"), 4);
    assert_int_equal(digger_carried(stage, "Ann", "planks"), 1);
    stage_close(stage);
}

TEST(drops_need_the_level_follow_their_chance_and_fall_if_there_is_no_room) {
    test_stage *stage = digger_stage("", "players.edits_per_second=100");
    vx_client *ann = digger_join(stage, "Ann", -1.5, 0.5);
    digger_dig(stage, ann, NEAR, "demo:vein");
    assert_int_equal(digger_carried(stage, "Ann", "demo:gem"), 0);
    digger_put(stage, "Ann", 0, "demo:pick", 1);
    digger_dig(stage, ann, NEAR, "demo:vein");
    assert_int_equal(digger_carried(stage, "Ann", "demo:gem"), 1);
    for (int i = 0; i < 200; i++)
        assert_in_range(digger_dig(stage, ann, NEAR, "demo:pot"), 0, 2);
    assert_in_range(digger_carried(stage, "Ann", "demo:gem"), 30, 72);
    assert_in_range(digger_carried(stage, "Ann", "demo:seed"), 160, 240);
    for (uint32_t slot = 0; slot < VX_MAIN_SLOTS; slot++)
        digger_put(stage, "Ann", slot, "glass", 99);
    digger_dig(stage, ann, NEAR, "dirt");
    assert_int_equal(digger_items_lying(stage), 1);
    stage_close(stage);
}

TEST(a_dig_ends_when_anything_that_it_needs_changes) {
    test_stage *stage = digger_stage("", NULL);
    vx_client *ann = digger_join(stage, "Ann", 0.5, 0.5);
    uint32_t request = begin_stone(stage, ann);
    assert_contains(digger_verdict(stage, ann, digger_begin(ann, NEAR)), "already");
    assert_int_equal(vx_client_stop_digging(ann), 0);
    assert_string_equal(digger_verdict(stage, ann, request), "");

    request = begin_stone(stage, ann);
    digger_put(stage, "Ann", 0, "demo:gem", 1); /* as when picking up */
    stage_run(stage, 4);
    assert_true(stage_avatar(stage, "Ann")->dig.active);
    digger_put(stage, "Ann", 0, "demo:pick", 1);
    assert_contains(digger_verdict(stage, ann, request), "tool");
    digger_put(stage, "Ann", 0, "demo:gem", 1);

    request = begin_stone(stage, ann);
    stage_fill(stage, NEAR, NEAR, "gold_ore");
    assert_contains(digger_verdict(stage, ann, request), "changed");

    request = begin_stone(stage, ann);
    stage_fill(stage, vx_i3(1, 0, -3), vx_i3(1, 4, 3), "brick");
    assert_contains(digger_verdict(stage, ann, request), "sight");
    stage_fill(stage, vx_i3(1, 0, -3), vx_i3(1, 4, 3), "air");

    request = begin_stone(stage, ann);
    digger_dig(stage, ann, OTHER, "dirt");
    assert_int_equal(vx_client_request_fate(ann, request), VX_REQUEST_REFUSED);

    request = begin_stone(stage, ann);
    vx_avatar_set_mode(stage->server->worlds->main, stage_avatar(stage, "Ann"), VX_CREATIVE);
    assert_contains(digger_verdict(stage, ann, request), "mode");
    vx_avatar_set_mode(stage->server->worlds->main, stage_avatar(stage, "Ann"), VX_SURVIVAL);

    request = begin_stone(stage, ann);
    stage_teleport(stage, "Ann", -12, 0, 0.5);
    assert_contains(digger_verdict(stage, ann, request), "reach");
    stage_run(stage, 100);
    assert_int_equal(stage_block(stage, NEAR), stage_block_named(stage, "stone"));
    assert_int_equal(digger_carried(stage, "Ann", "stone"), 0);
    stage_close(stage);
}

TEST(those_nearby_see_the_progress_and_the_first_to_finish_gets_the_block) {
    test_stage *stage = digger_stage("", NULL);
    vx_client *ann = digger_join(stage, "Ann", 0.5, 0.5),
              *bob = digger_join(stage, "Bob", 4.5, 0.5);
    vx_client *far = digger_join(stage, "Far", 35, 0.5);
    vx_client_dig dig;
    const uint32_t first = begin_stone(stage, ann);
    stage_run(stage, 30);
    assert_int_equal(digs_seen(ann, &dig), 1);
    assert_int_equal(digs_seen(far, &dig), 0);
    assert_int_equal(digs_seen(bob, &dig), 1);
    assert_int_equal(dig.actor, stage_actor(stage, "Ann")->id);
    assert_in_range((int)(dig.progress * 100), 40, 50);
    const uint32_t second = digger_begin(bob, NEAR);
    assert_string_equal(digger_verdict(stage, ann, first), "accepted");
    assert_contains(digger_verdict(stage, bob, second), "changed");
    assert_int_equal(digs_seen(ann, &dig) + digs_seen(bob, &dig), 0);
    assert_int_equal(digger_carried(stage, "Ann", "stone") + digger_carried(stage, "Bob", "stone"),
                     1);

    begin_stone(stage, ann);
    vx_client_leave(ann);
    stage_run(stage, 20);
    assert_int_equal(digs_seen(bob, &dig), 0);
    stage_run(stage, 80);
    assert_int_equal(stage_block(stage, NEAR), stage_block_named(stage, "stone"));
    stage_close(stage);
}

TEST(a_later_request_that_is_saved_does_not_report_the_dig_saved) {
    test_stage *stage = digger_stage("", NULL);
    vx_client *ann = digger_join(stage, "Ann", 0.5, 0.5);
    digger_put(stage, "Ann", 5, "glass", 1);
    const uint32_t dig = begin_stone(stage, ann);
    uint32_t place;
    assert_int_equal(vx_client_place(ann, OTHER.v, "glass", 0, &place), 0);
    stage_run(stage, 20);
    stage->disk_error = ENOSPC;
    assert_string_equal(digger_verdict(stage, ann, dig), "accepted");
    stage_run(stage, 30);
    assert_int_equal(vx_client_request_fate(ann, dig), VX_REQUEST_ACCEPTED);
    stage->disk_error = 0;
    stage_until(stage, vx_client_all_saved(ann));

    digger_put(stage, "Ann", 5, "glass", 1);
    begin_stone(stage, ann);
    assert_int_equal(vx_client_place(ann, (int32_t[]){2, 1, 2}, "glass", 0, &place), 0);
    stage_run(stage, 20);
    assert_int_equal(vx_client_stop_digging(ann), 0);
    stage_until(stage, vx_client_request_fate(ann, place) == VX_REQUEST_SAVED);
    stage_close(stage);
}

TEST(a_client_without_items_digs_and_places_what_it_has) {
    test_stage *stage = digger_stage("", NULL);
    test_guest *guest = guest_login(stage, NULL, "Ann");
    const vx_block dirt = stage_block_named(stage, "dirt");
    const vx_inventory *inventory = stage_avatar(stage, "Ann")->belongings.main;
    assert_contains(guest_place(stage, guest, NEAR, dirt)->reason, "you have no base:dirt");
    stage_fill(stage, NEAR, NEAR, "dirt");
    assert_true(guest_remove(stage, guest, NEAR)->accepted);
    assert_true(guest_place(stage, guest, NEAR, dirt)->accepted);
    assert_true(vx_inventory_is_empty(inventory));
    assert_int_equal(guest->counts[VX_PACKET_DIGGING], 0);

    const vx_block sprout = stage_block_named(stage, "demo:sprout");
    digger_put(stage, "Ann", 1, "demo:seed", 1);
    digger_put(stage, "Ann", 3, "demo:seed", 1);
    vx_belongings_hold(&stage_avatar(stage, "Ann")->belongings, 3);
    assert_contains(guest_place(stage, guest, NEAR, sprout)->reason, "is there already");
    assert_true(guest_place(stage, guest, OTHER, sprout)->accepted);
    assert_true(inventory->slots[1].count == 1 && inventory->slots[3].count == 0);
    assert_true(guest_place(stage, guest, vx_i3(-2, 0, 0), sprout)->accepted);
    assert_true(vx_inventory_is_empty(inventory));
    stage_close(stage);
}

TEST(mods_time_and_veto_digs_and_cannot_make_a_block_free) {
    test_stage *stage =
        digger_stage("vx.on('dig', e => { if (e.id == 'base:glass') e.veto('too sharp'); else "
                     "e.seconds /= 8; });"
                     "vx.on('remove', e => { if (e.id == 'base:ice') e.veto('too cold'); });"
                     "vx.on('removed', e => console.log('has', e.player.inventory().count(e.id)));"
                     "vx.on('place', e => { e.player.inventory().clear(); });",
                     NULL);
    vx_client *ann = digger_join(stage, "Ann", 0.5, 0.5);
    assert_in_range(digger_dig(stage, ann, NEAR, "stone"), 10, 12);
    stage_expect_log(stage, "has 1");
    uint32_t request;
    assert_int_equal(vx_client_place(ann, NEAR.v, "stone", 0, &request), 0);
    assert_contains(digger_verdict(stage, ann, request), "you have no");
    stage_fill(stage, NEAR, NEAR, "glass");
    assert_contains(digger_verdict(stage, ann, digger_begin(ann, NEAR)), "too sharp");
    stage_fill(stage, NEAR, NEAR, "ice");
    assert_contains(digger_verdict(stage, ann, digger_begin(ann, NEAR)), "too cold");
    assert_true(vx_inventory_is_empty(stage_avatar(stage, "Ann")->belongings.main));
    stage_close(stage);
}

static float hit(test_stage *stage, vx_client *client, const char *name) {
    const vx_health *health =
        vx_health_of(vx_game_level(stage->server->worlds->main), stage_actor(stage, name));
    const float before = health->health;
    uint32_t request;
    assert_int_equal(vx_client_hit(client, stage_actor(stage, name)->id, &request), 0);
    assert_string_equal(digger_verdict(stage, client, request), "accepted");
    return before - health->health;
}

TEST(a_tool_counts_in_survival_and_items_play_no_part_in_creative) {
    test_stage *stage = digger_stage("", NULL);
    vx_client *ann = digger_join(stage, "Ann", 0.5, 0.5);
    digger_join(stage, "Bob", -2.5, 0.5);
    const vx_stack *held = vx_held_stack(&stage_avatar(stage, "Ann")->belongings);
    digger_put(stage, "Ann", 0, "demo:pick", 1);
    assert_true(hit(stage, ann, "Bob") == 7 && held->wear == 1);
    vx_avatar_set_mode(stage->server->worlds->main, stage_avatar(stage, "Ann"), VX_CREATIVE);
    assert_true(hit(stage, ann, "Bob") == 4);
    assert_in_range(digger_dig(stage, ann, NEAR, "stone"), 0, 2);
    uint32_t request;
    assert_int_equal(vx_client_place(ann, NEAR.v, "brick", 0, &request), 0);
    assert_string_equal(digger_verdict(stage, ann, request), "accepted");
    assert_true(held->wear == 1 && digger_carried(stage, "Ann", "stone") == 0);
    stage_close(stage);
}

static const char *use(test_stage *stage, vx_client *client, const int32_t *at) {
    uint32_t request;
    stage_run(stage, 13);
    assert_int_equal(vx_client_use_item(client, at, VX_SIDE_POS_Y, &request), 0);
    return digger_verdict(stage, client, request);
}

TEST(using_an_item_reaches_its_handler_with_a_place_that_the_player_may_change) {
    test_stage *stage =
        digger_stage("vx.on('useItem', e => { if (e.stack.count == 9) e.veto('not nine'); });"
                     "vx.registerItem('gem', {use(e) { e.player.inventory().take('gem');"
                     "  console.log('gem', e.slot, e.stack.count, e.at?.x, e.normal?.y); }});"
                     "vx.registerItem('#base:rock', {use: e => e.veto('a rock')});"
                     "vx.registerItem('gme', {use() {}});",
                     "protection.spawn_radius=2");
    stage_expect_log(stage, "the nearest is demo:gem");
    vx_client *ann = digger_join(stage, "Ann", 4.5, 0.5);
    assert_contains(use(stage, ann, NULL), "you hold nothing");
    digger_put(stage, "Ann", 0, "demo:gem", 3);
    assert_string_equal(use(stage, ann, NULL), "accepted");
    stage_expect_log(stage, "gem 0 3 undefined undefined");
    assert_string_equal(use(stage, ann, (int32_t[]){6, -1, 0}), "accepted");
    stage_expect_log(stage, "gem 0 2 6 1");
    assert_contains(use(stage, ann, (int32_t[]){30, -1, 0}), "reach");
    assert_contains(use(stage, ann, (int32_t[]){6, -3, 0}), "sight");
    assert_string_equal(use(stage, ann, (int32_t[]){1, -1, 0}), "accepted");
    stage_expect_log(stage, "gem 0 1 undefined undefined");
    digger_put(stage, "Ann", 0, "demo:gem", 9);
    assert_contains(use(stage, ann, NULL), "not nine");
    assert_int_equal(digger_carried(stage, "Ann", "demo:gem"), 9);
    digger_put(stage, "Ann", 0, "brick", 1);
    assert_contains(use(stage, ann, NULL), "a rock");
    stage_close(stage);
}

TEST(a_later_mods_changes_win_until_it_goes_and_mistakes_are_named) {
    test_stage *stage = digger_stage("", NULL);
    vx_client *ann = digger_join(stage, "Ann", 0.5, 0.5);
    stage_write_mod(stage, "later", "voxels.json",
                    "{\"changes\": {\"base:stone\": {\"drops\": [{\"item\": \"base:gravel\", "
                    "\"count\": 2}]}, \"demo:pot\": {\"hardness\": 0.16}}}");
    OPERATOR("reload-mod later", "", "");
    assert_in_range(digger_dig(stage, ann, NEAR, "stone"), 80, 82);
    assert_in_range(digger_dig(stage, ann, NEAR, "demo:pot"), 10, 12);
    assert_int_equal(digger_carried(stage, "Ann", "gravel"), 2);
    static const char *const mistakes[][2] = {
        {"\"base:stnoe\": {}", "the nearest is base:stone"},
        {"\"base:stone\": {\"light\": 3}", "light"},
        {"\"base:stone\": {\"hardness\": -1}", "hardness"},
        {"\"base:stone\": {\"drops\": [\"base:gravle\"]}", "the nearest is base:gravel"},
        {"\"base:stone\": {\"drops\": [{\"item\": \"base:ice\", \"count\": [3, 2]}]}", "count[1]"},
        {"\"base:stone\": {\"drops\": [{\"count\": 2}]}", "item"},
        {"\"base:stone\": {\"drops\": [7]}", "a drop is"},
    };
    for (size_t i = 0; i < VX_COUNT(mistakes); i++) {
        char *text = vx_format("{\"changes\": {\n%s}}", mistakes[i][0]);
        stage_write_mod(stage, "later", "voxels.json", text);
        free(text);
        const test_answer *answer = caller_ask(stage, NULL, "reload-mod later");
        assert_contains(answer->text, "voxels.json:2");
        assert_contains(answer->text, mistakes[i][1]);
    }
    OPERATOR("unload-mod later", "", "");
    digger_dig(stage, ann, NEAR, "stone");
    assert_int_equal(digger_carried(stage, "Ann", "stone"), 1);
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dig_takes_the_hardness_over_the_tools_speed_and_wears_the_tool_out),
        cmocka_unit_test(drops_need_the_level_follow_their_chance_and_fall_if_there_is_no_room),
        cmocka_unit_test(a_dig_ends_when_anything_that_it_needs_changes),
        cmocka_unit_test(those_nearby_see_the_progress_and_the_first_to_finish_gets_the_block),
        cmocka_unit_test(a_later_request_that_is_saved_does_not_report_the_dig_saved),
        cmocka_unit_test(a_client_without_items_digs_and_places_what_it_has),
        cmocka_unit_test(mods_time_and_veto_digs_and_cannot_make_a_block_free),
        cmocka_unit_test(a_tool_counts_in_survival_and_items_play_no_part_in_creative),
        cmocka_unit_test(using_an_item_reaches_its_handler_with_a_place_that_the_player_may_change),
        cmocka_unit_test(a_later_mods_changes_win_until_it_goes_and_mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
