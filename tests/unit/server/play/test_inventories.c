#include "caller.h"

#include "client/items.h"
#include "core/text.h"
#include "server/game/windows.h"
#include "world/items/actor_inventory.h"

enum { MAIN = VX_CLIENT_MAIN, GRID = VX_CLIENT_GRID, ANY = VX_CLIENT_ANY_SLOT };

static const vx_network_conditions PERFECT;

static test_stage *open_stage(const char *script) {
    test_stage *stage = stage_open("players.mode=survival", "scripts.budget_ms=10000",
                                   "scripts.load_budget_ms=60000");
    stage_write_mod(stage, "demo", "items.json",
                    "{\"items\": {\"gem\": {\"stack\": 10}, \"pick\": {\"uses\": 9}}}");
    stage_write_mod(
        stage, "demo", "recipes.json",
        "{\"recipes\": {\"pick\": {\"shape\": [\"g\", \"g\"], \"key\": {\"g\": \"gem\"},"
        "\"makes\": \"pick\"}, \"melt\": {\"kind\": \"oven\", \"needs\": [\"gem\"],"
        "\"makes\": \"base:glass\", \"seconds\": 2}}}");
    stage_write_mod(stage, "demo", "voxels.json",
                    "{\"blocks\": {\"chest\": {\"texture\": \"base:planks\","
                    "\"inventories\": {\"main\": 1}}}}");
    stage_write_mod(stage, "demo", "classes/crate.json",
                    "{\"components\": {\"inventory\": {\"size\": 3}}}");
    stage_run_script(stage, script);
    return stage;
}

static vx_client *join(test_stage *stage, const char *name) {
    vx_client *client = stage_player(stage, name, PERFECT);
    stage_until(stage, vx_client_items_listed(client));
    return client;
}

static void give(test_stage *stage, const char *line) {
    OPERATOR(line, "", "gave");
    stage_run(stage, 4);
}

static vx_inventory *new_crate(test_stage *stage, uint32_t gems) {
    vx_game *game = stage->server->worlds->main;
    const vx_spawn_def def = vx_spawn_def_at(vx_pos_of_block(vx_i3(2, 0, 2)));
    vx_actor_ref made;
    assert_ok(vx_level_spawn(vx_game_level(game), "demo:crate", &def, &made));
    vx_inventory *crate = vx_actor_inventory(vx_game_level(game), made.actor);
    const vx_item_type *gem = vx_item_type_named(&vx_game_items(game)->types, "demo:gem");
    assert_true(vx_inventory_add(crate, &(vx_stack){.type = gem, .count = gems}));
    return crate;
}

static uint32_t show(test_stage *stage, const char *name, vx_inventory *crate, vx_access access) {
    uint32_t handle;
    assert_ok(
        vx_window_open(&stage_avatar(stage, name)->belongings, "crate", crate, access, &handle));
    stage_run(stage, 4);
    return handle;
}

static const char *fate(test_stage *stage, vx_client *client, uint32_t request) {
    stage_until(stage, vx_client_request_fate(client, request) != VX_REQUEST_PENDING);
    return vx_client_request_fate(client, request) == VX_REQUEST_REFUSED ? vx_client_refusal(client)
                                                                         : "accepted";
}

static const char *move(test_stage *stage, vx_client *client, uint32_t from, uint32_t from_slot,
                        uint32_t to, int to_slot, uint32_t count) {
    uint32_t request;
    assert_ok((vx_err)vx_client_move_item(client, from, from_slot, to, to_slot, count, &request));
    return fate(stage, client, request);
}

static const char *craft(test_stage *stage, vx_client *client, const char *recipe, bool from_grid,
                         uint32_t times) {
    uint32_t request;
    assert_ok((vx_err)vx_client_craft(client, recipe, from_grid, times, &request));
    return fate(stage, client, request);
}

static uint32_t in_slot(const vx_client *client, uint32_t handle, uint32_t slot) {
    vx_client_stack stack = {0};
    vx_client_slot(client, handle, slot, &stack);
    return stack.count;
}

static void expect(const char *outcome, const char *words) {
    assert_contains(outcome, words);
}

TEST(stacks_are_split_joined_swapped_and_moved_quickly) {
    test_stage *stage = open_stage(
        "vx.on('transferred', e => console.log('moved', e.stack.count, e.stack.item, e.from.name,"
        "e.fromSlot, e.to.name, e.toSlot, e.from === e.player.inventory()));");
    vx_client *ann = join(stage, "Ann");
    assert_int_equal(vx_client_mode_of(ann), VX_CLIENT_SURVIVAL);
    give(stage, "give Ann gem 14");
    give(stage, "give Ann stone 3");
    expect(move(stage, ann, MAIN, 0, GRID, 4, 3), "accepted");
    stage_expect_log(stage, "moved 3 demo:gem main 0 craft 4 true");
    expect(move(stage, ann, MAIN, 1, MAIN, 0, 0), "accepted");
    assert_true(in_slot(ann, MAIN, 0) == 10 && in_slot(ann, MAIN, 1) == 1);
    expect(move(stage, ann, MAIN, 2, MAIN, 0, 1), "no room");
    expect(move(stage, ann, MAIN, 2, GRID, 4, 0), "accepted");
    stage_expect_log(stage, "moved 3 base:stone main 2 craft 4 true");
    stage_expect_log(stage, "moved 3 demo:gem craft 4 main 2 false");
    expect(move(stage, ann, MAIN, 0, MAIN, ANY, 0), "accepted");
    assert_int_equal(in_slot(ann, MAIN, VX_CLIENT_HOTBAR), 10);
    expect(move(stage, ann, MAIN, VX_CLIENT_HOTBAR, MAIN, ANY, 0), "accepted");
    assert_true(in_slot(ann, MAIN, 1) == 10 && in_slot(ann, MAIN, 2) == 4);
    expect(move(stage, ann, MAIN, 1, MAIN, 1, 0), "already");
    expect(move(stage, ann, MAIN, 1, GRID, 9, 0), "no such slot");
    expect(move(stage, ann, MAIN, 1, GRID, -2, 0), "no such slot");
    expect(move(stage, ann, MAIN, 1, 3, 0, 0), "not open");
    OPERATOR("mode Ann spectator", "", "spectator");
    assert_string_not_equal(move(stage, ann, MAIN, 1, GRID, 0, 0), "accepted");
    stage_close(stage);
}

TEST(of_two_at_one_crate_one_gets_the_stack) {
    test_stage *stage = open_stage("");
    vx_client *both[] = {join(stage, "Ann"), join(stage, "Bob")};
    vx_inventory *crate = new_crate(stage, 7);
    const uint32_t handles[] = {show(stage, "Ann", crate, VX_ACCESS_BOTH),
                                show(stage, "Bob", crate, VX_ACCESS_BOTH)};
    uint32_t requests[2];
    for (int i = 0; i < 2; i++)
        assert_ok((vx_err)vx_client_move_item(both[i], handles[i], 0, MAIN, 0, 0, &requests[i]));
    expect(fate(stage, both[0], requests[0]), "accepted");
    expect(fate(stage, both[1], requests[1]), "just changed");
    assert_true(in_slot(both[0], MAIN, 0) == 7 && in_slot(both[1], MAIN, 0) == 0);
    assert_int_equal(in_slot(both[1], handles[1], 0), 0);
    stage_close(stage);
}

TEST(access_reach_and_the_owner_are_checked_at_each_move) {
    test_stage *stage = open_stage("");
    vx_game *game = stage->server->worlds->main;
    vx_client *ann = join(stage, "Ann");
    give(stage, "give Ann stone 5");
    vx_inventory *crate = new_crate(stage, 7);
    const uint32_t take = show(stage, "Ann", crate, VX_ACCESS_TAKE);
    const uint32_t put = show(stage, "Ann", crate, VX_ACCESS_PUT);
    expect(move(stage, ann, MAIN, 0, take, 1, 1), "cannot put");
    expect(move(stage, ann, put, 0, MAIN, 1, 1), "cannot take");
    expect(move(stage, ann, take, 0, MAIN, 0, 0), "cannot put");
    expect(move(stage, ann, MAIN, 0, put, 0, 0), "cannot take");
    expect(move(stage, ann, MAIN, 0, put, ANY, 1), "accepted");

    OPERATOR("setblock 3 -1 0 demo:chest", "", "");
    vx_inventory *chest;
    assert_ok(vx_block_inventory(&game->active_blocks.inventories, vx_i3(3, -1, 0), NULL, &chest));
    const uint32_t block = show(stage, "Ann", chest, VX_ACCESS_BOTH);
    expect(move(stage, ann, MAIN, 0, block, 0, 1), "accepted");
    OPERATOR("area create vault 3 -1 0 3 -1 0", "", "vault");
    expect(move(stage, ann, block, 0, MAIN, 0, 1), "protected area vault");
    OPERATOR("area delete vault", "", "vault");
    stage_teleport(stage, "Ann", 14, 0, 0);
    expect(move(stage, ann, block, 0, MAIN, 0, 1), "reach");
    expect(move(stage, ann, take, 0, MAIN, 1, 1), "out of reach");

    OPERATOR("setblock 3 -1 0 stone", "", "");
    expect(move(stage, ann, block, 0, MAIN, 0, 1), "not open");
    assert_false(vx_client_get_inventory(ann, block, &(vx_client_inventory){0}));
    stage_close(stage);
}

TEST(a_handler_may_veto_a_slot_or_change_things_meanwhile) {
    test_stage *stage = open_stage(
        "vx.on('transfer', e => {"
        "  if (e.to.name == 'craft' && e.toSlot < 2) e.veto('not there');"
        "  if (e.toSlot == 20) e.from.take('gem');"
        "  if (e.toSlot == 21) e.to.set(21, 'base:stone');"
        "  if (e.toSlot == 22) throw new Error('broken'); });"
        "vx.on('craft', e => e.stack.count == 1 ? e.veto('make two')"
        "                                       : e.player.inventory().take('gem', 3));");
    vx_client *ann = join(stage, "Ann");
    give(stage, "give Ann gem 9");
    expect(move(stage, ann, MAIN, 0, GRID, 0, 0), "not there");
    expect(move(stage, ann, MAIN, 0, GRID, ANY, 2), "accepted");
    assert_int_equal(in_slot(ann, GRID, 2), 2);
    expect(move(stage, ann, MAIN, 0, MAIN, 20, 0), "just changed");
    expect(move(stage, ann, MAIN, 0, MAIN, 21, 0), "no room");
    expect(move(stage, ann, MAIN, 0, MAIN, 22, 0), "guards this action");
    expect(craft(stage, ann, "demo:pick", false, 1), "make two");
    expect(craft(stage, ann, "demo:pick", false, 2), "just changed");
    assert_true(in_slot(ann, MAIN, 0) == 3 && !vx_client_count_items(ann, MAIN, "demo:pick"));
    stage_close(stage);
}

TEST(players_craft_from_the_grid_and_from_their_inventory) {
    test_stage *stage =
        open_stage("vx.on('crafted', e => console.log('made', e.stack.count, 'by', e.recipe));");
    vx_client *ann = join(stage, "Ann");
    vx_client_recipe recipe;
    expect(craft(stage, ann, "demo:pick", false, 1), "lack the ingredients");
    give(stage, "give Ann gem 10");
    expect(craft(stage, ann, "demo:melt", false, 1), "cannot be crafted");
    expect(craft(stage, ann, "demo:pick", true, 1), "grid does not hold");
    expect(move(stage, ann, MAIN, 0, GRID, 5, 3), "accepted");
    assert_false(vx_client_grid_recipe(ann, &recipe));
    expect(move(stage, ann, MAIN, 0, GRID, 8, 2), "accepted");
    assert_true(vx_client_grid_recipe(ann, &recipe));
    assert_int_equal(vx_client_can_craft(ann, recipe.id, true, 99), 2);
    expect(craft(stage, ann, "demo:pick", true, 99), "accepted");
    stage_expect_log(stage, "made 2 by demo:pick");
    assert_true(in_slot(ann, GRID, 5) == 1 && in_slot(ann, GRID, 8) == 0);
    expect(craft(stage, ann, "demo:pick", false, 1), "accepted");
    give(stage, "give Ann pick 32");
    expect(craft(stage, ann, "demo:pick", false, 1), "no room");
    assert_int_equal(in_slot(ann, MAIN, 0), 3);
    stage_close(stage);
}

static test_guest *guest_with_items(test_stage *stage, const char *name) {
    test_guest *guest = guest_connect(stage, NULL);
    stage_until(stage, guest->link);
    vx_login_packet login = {.features = VX_FEATURE_ITEMS};
    vx_text_copy(login.name, sizeof login.name, name);
    vx_write_login(guest_outbox(guest, VX_CHANNEL_MAIN), &login);
    stage_until(stage, guest->counts[VX_PACKET_INVENTORY_OPENED] == 2);
    return guest;
}

TEST(only_changed_slots_are_sent_without_their_data_and_only_with_the_feature) {
    test_stage *stage =
        open_stage("vx.registerCommand('note', {run() { for (const p of vx.players.all())"
                   "  p.inventory().set(35, {item: 'gem', data: 'x'.repeat(900)}); }});");
    test_guest *ann = guest_with_items(stage, "Ann"), *old = guest_login(stage, NULL, "Old");
    give(stage, "give Ann pick 30");
    const size_t bytes = ann->bytes[VX_PACKET_SLOTS];
    OPERATOR("note", "", "");
    stage_run(stage, 100);
    assert_int_equal(ann->counts[VX_PACKET_SLOTS], 2);
    assert_in_range(ann->bytes[VX_PACKET_SLOTS] - bytes, 10, 20);
    for (int kind = VX_PACKET_ITEM_LIST; kind <= VX_PACKET_CRAFT; kind++)
        assert_int_equal(old->counts[kind], 0);

    for (int i = 0; i <= VX_ITEM_REQUEST_BURST; i++)
        vx_write_craft(guest_outbox(ann, VX_CHANNEL_MAIN),
                       &(vx_craft_packet){.request = ++ann->requests});
    stage_until(stage, ann->latest[VX_PACKET_VERDICT].verdict.request == ann->requests);
    assert_contains(ann->latest[VX_PACKET_VERDICT].verdict.reason, "too fast");
    stage_close(stage);
}

TEST(staff_need_the_permission_and_the_rank) {
    test_stage *stage =
        open_stage("vx.on('mode', e => console.log('now', e.mode, e.player.mode()));");
    test_guest *ann = guest_login(stage, NULL, "Ann");
    guest_login(stage, NULL, "Bob");
    AS(ann, "give Ann gem", "refused", "permission");
    AS(ann, "inventory Bob", "refused", "permission");
    OPERATOR("role assign Ann moderator", "", "");
    OPERATOR("role assign Bob admin", "", "");
    AS(ann, "give Ann gem 361", "refused", "room for only 360");
    AS(ann, "give Ann gme", "not_found", "the nearest is");
    AS(ann, "give Ann gem 12", "", "gave Ann 12 of demo:gem");
    AS(ann, "take Ann gem 13", "refused", "has only 12");
    AS(ann, "take-all Bob", "refused", "not below yours");
    AS(ann, "mode Ann flying", "usage", "creative, survival or spectator");
    AS(ann, "mode Ann creative", "", "creative");
    stage_expect_log(stage, "now creative creative");
    OPERATOR("audit", "", "give Ann gem 12");
    stage_close(stage);
}

TEST(scripts_change_inventories_whole_or_not_at_all) {
    test_stage *stage = open_stage(
        "const log = (...all) => console.log(JSON.stringify(all));"
        "const fails = f => { try { f(); } catch (e) { console.log(e.message); } };"
        "vx.on('join', ({player}) => {"
        "  const actor = vx.level.spawn('crate', [2, 0, 2]), box = actor.inventory();"
        "  const own = player.inventory(), note = {item: 'gem', data: {b: 1, a: [0.1]}};"
        "  log(box.add({item: 'gem', count: 31}), box.add({item: 'gem', count: 12}), "
        "box.add(note));"
        "  log(box.fits('base:stone'), box.get(2), box.count('gem'), box.owner === actor);"
        "  log(box.exchange([{item: 'gem', count: 1}], ['base:stone']), box.count());"
        "  log(box.exchange([{item: 'gem', data: {a: [0.1], b: 1}}], ['base:stone']), box.list());"
        "  log(box.exchange([{item: '#base:rock', count: 1}], [{item: 'pick', wear: 3}]));"
        "  log(box.take('gem', 13), box.move(2, own), box.move(0, own, {slot: 4, count: 6}));"
        "  log(player.held(), player.heldSlot(), player.mode());"
        "  log(vx.items.match('oven', [undefined, own.get(4)]), vx.items.type('pick').uses);"
        "  actor.component('inventory').size = 1; log(box.size);"
        "  fails(() => box.add('gme')); fails(() => box.get(2));"
        "  fails(() => box.add({item: 'gem', count: -1}));"
        "  fails(() => box.add({item: 'gem', data: 'x'.repeat(20000)}));"
        "  fails(() => box.add({get item() { actor.detach('inventory'); return 'gem'; }}));"
        "  setTimeout(() => { log(box.alive); fails(() => box.count()); }); });");
    guest_login(stage, NULL, "Ann");
    static const char *const lines[] = {
        "[false,true,true]",
        "[false,{\"item\":\"demo:gem\",\"count\":1,\"data\":{\"a\":[0.1],\"b\":1}},13,true]",
        "[false,13]",
        "\"count\":2},{\"item\":\"base:stone\",\"count\":1}]]",
        "[true]",
        "[false,1,6]",
        "[{\"item\":\"demo:pick\",\"count\":1,\"wear\":3},0,\"survival\"]",
        "\"needs\":[\"demo:gem\"]",
        "\"makes\":{\"item\":\"base:glass\",\"count\":1},\"seconds\":2},9]",
        "[2]",
        "the nearest is demo:gem",
        "the slot is 2; use 0 to 1",
        "count is -1",
        "data is over 1024 bytes",
        "[false]",
        "that inventory is gone"};
    for (size_t i = 0; i < VX_COUNT(lines); i++)
        stage_expect_log(stage, lines[i]);
    stage_close(stage);
}

/* ---- Totals ---- */

/* A pick counts as the two gems that it is made of. */
static uint32_t worth(const vx_inventory *inventory) {
    return vx_inventory_count(inventory, &(vx_item_filter){.id = {"demo:gem"}}) +
           2 * vx_inventory_count(inventory, &(vx_item_filter){.id = {"demo:pick"}});
}

static void act_at_random(vx_client *client, vx_random *random) {
    const uint32_t from = 1 + vx_random_below(random, 3), to = 1 + vx_random_below(random, 3);
    const uint32_t from_slot = vx_random_below(random, 4), count = vx_random_below(random, 4);
    const int to_slot = (int)vx_random_below(random, 5) - 1;
    if (vx_random_below(random, 200) == 0)
        vx_client_craft(client, "demo:pick", from == GRID, 1, NULL);
    else
        vx_client_move_item(client, from, from_slot, to, to_slot, count, NULL);
}

TEST(players_who_act_on_stale_views_never_change_the_total) {
    static const char *const names[] = {"Ann", "Bob", "Cy"};
    test_stage *stage = open_stage("vx.on('transfer', e => { const luck = Math.random();"
                                   "  if (luck < 0.1) e.veto(); else if (luck < 0.3) "
                                   "e.from.move(e.fromSlot, e.to, {count: 1});"
                                   "  else if (luck < 0.4) e.to.move(e.toSlot, e.from); });");
    vx_client *clients[VX_COUNT(names)];
    for (size_t i = 0; i < VX_COUNT(names); i++)
        clients[i] =
            stage_player(stage, names[i], (vx_network_conditions){.delay_ms = 30 * (uint32_t)i});
    vx_inventory *crate = new_crate(stage, 30);
    for (size_t i = 0; i < VX_COUNT(names); i++)
        assert_int_equal(show(stage, names[i], crate, VX_ACCESS_BOTH), 3);
    vx_random random = {7};
    for (int step = 0; step < 1000; step++) {
        uint32_t total = worth(crate);
        for (size_t i = 0; i < VX_COUNT(names); i++) {
            const vx_belongings *player = &stage_avatar(stage, names[i])->belongings;
            total += worth(player->main) + worth(player->grid);
            act_at_random(clients[i], &random);
        }
        assert_int_equal(total, 30);
        stage_run(stage, 1);
    }
    stage_run(stage, 30);
    for (size_t i = 0; i < VX_COUNT(names); i++) {
        const vx_client_stats stats = vx_client_get_stats(clients[i]);
        assert_true(stats.edits_accepted > 20 && stats.edits_refused > 20);
        VX_EACH (window, &stage_avatar(stage, names[i])->belongings.windows)
            for (uint32_t slot = 0; slot < (*window)->inventory->size; slot++)
                assert_int_equal(in_slot(clients[i], (*window)->handle, slot),
                                 (*window)->inventory->slots[slot].count);
    }
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stacks_are_split_joined_swapped_and_moved_quickly),
        cmocka_unit_test(of_two_at_one_crate_one_gets_the_stack),
        cmocka_unit_test(access_reach_and_the_owner_are_checked_at_each_move),
        cmocka_unit_test(a_handler_may_veto_a_slot_or_change_things_meanwhile),
        cmocka_unit_test(players_craft_from_the_grid_and_from_their_inventory),
        cmocka_unit_test(only_changed_slots_are_sent_without_their_data_and_only_with_the_feature),
        cmocka_unit_test(staff_need_the_permission_and_the_rank),
        cmocka_unit_test(scripts_change_inventories_whole_or_not_at_all),
        cmocka_unit_test(players_who_act_on_stale_views_never_change_the_total),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
