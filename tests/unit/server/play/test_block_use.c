#include "block_fixture.h"
#include "client/faces.h"
#include "client/items.h"
#include "server/game/game.h"

static const char USES[] =
    "vx.on('useBlock', e => { heard.push(`on ${e.id}`);"
    "  if (e.at.y === 1) e.veto('too high'); if (e.at.y === 2) world.setBlock(e.at, 'lit'); });"
    "vx.registerBlock('sign', {use(e) { heard.push(show([e.player.name, e.at, e.normal, e.side]));"
    "  if (e.at.z === 1) e.veto('locked'); if (e.at.z === -1) throw new Error('oops'); }});"
    "vx.registerBlock(['chest', 'shop'], {use({player, at}) { player.form({title: 'Box', at,"
    "  elements: [{type: 'slots', name: 'box', inventory: world.inventory(at)}]}); }});";

static vx_client *arrive(test_stage *stage, const char *name, double z) {
    vx_client *client = stage_player(stage, name, (vx_network_conditions){0});
    stage_teleport(stage, name, 0.5, 0, z);
    stage_run(stage, 10);
    return client;
}

TEST(a_use_is_checked_and_reaches_the_event_and_then_the_type) {
    test_stage *stage = blocks_open(USES);
    RUN("for (const at of [[3, 0, 0], [3, 1, 0], [3, 2, 0], [3, 0, 1], [3, 0, -1], [20, 0, 0],"
        "  [-4, 0, 0]]) world.setBlock(at, 'sign')");
    stage_fill(stage, vx_i3(-2, 0, -3), vx_i3(-2, 4, 3), "glass");
    vx_client *ann = arrive(stage, "Ann", 0.5);
    stage_until(stage, vx_client_block_is_usable(ann, (int32_t[]){3, 0, 0}));
    assert_false(vx_client_block_is_usable(ann, (int32_t[]){3, -1, 0}));

    assert_string_equal(blocks_use(stage, ann, 3, 0, 0, 1), "");
    EXPECT("heard.splice(0).join(' ')",
           "on demo:sign [\"Ann\",{\"x\":3,\"y\":0,\"z\":0},{\"x\":-1,\"y\":0,\"z\":0},1]");
    assert_string_equal(blocks_use(stage, ann, 3, 1, 0, 1), "too high");
    assert_string_equal(blocks_use(stage, ann, 3, 2, 0, 1), "");
    EXPECT("heard.splice(0).join(' ')", "on demo:sign on demo:sign");
    assert_string_equal(blocks_use(stage, ann, 3, 0, 1, 1), "locked");
    assert_contains(blocks_use(stage, ann, 3, 0, -1, 1), "failed to check it");
    RUN("heard.length = 0");

    assert_contains(blocks_use(stage, ann, 3, 0, 0, 0), "turned away");
    assert_contains(blocks_use(stage, ann, 20, 0, 0, 1), "out of reach");
    assert_contains(blocks_use(stage, ann, -4, 0, 0, 0), "out of sight");
    assert_contains(blocks_use(stage, ann, 1, 1, 1, 1), "nothing to use");
    OPERATOR("mode Ann spectator", "", "");
    assert_string_not_equal(blocks_use(stage, ann, 3, 0, 0, 1), "");
    EXPECT("heard.length", "0");
    OPERATOR("mode Ann creative", "", "");

    uint32_t request = 0;
    for (int i = 0; i < 200; i++)
        assert_int_equal(vx_client_use_block(ann, (int32_t[]){3, 0, 0}, 1, &request), 0);
    assert_contains(blocks_verdict(stage, ann, request), "too many");
    stage_close(stage);
}

static uint32_t open_box(test_stage *stage, vx_client *client, int z) {
    vx_client_inventory box = {0};
    assert_string_equal(blocks_use(stage, client, 3, 0, z, 1), "");
    stage_run(stage, 4);
    for (size_t cursor = 0; vx_client_next_inventory(client, &cursor, &box);)
        if (strcmp(box.name, "box") == 0)
            return box.handle;
    fail_msg("no box is open");
    return 0;
}

static uint32_t take(vx_client *client, uint32_t box) {
    uint32_t request;
    assert_int_equal(
        vx_client_move_item(client, box, 0, VX_CLIENT_MAIN, VX_CLIENT_ANY_SLOT, 0, &request), 0);
    return request;
}

TEST(an_area_protects_a_chest_but_not_a_block_for_public_use) {
    test_stage *stage = blocks_open(USES);
    RUN("for (const [z, id] of [[0, 'chest'], [1, 'shop']]) { world.setBlock([3, 0, z], id);"
        "  world.inventory([3, 0, z]).add({item: 'base:stone', count: 5}); }");
    vx_client *ann = arrive(stage, "Ann", 0.5);
    const uint32_t chest = open_box(stage, ann, 0);
    OPERATOR("area create home 3 0 0 9 9 9", "", "home");
    assert_contains(blocks_verdict(stage, ann, take(ann, chest)), "protected area home");
    assert_contains(blocks_use(stage, ann, 3, 0, 0, 1), "protected area home");
    assert_string_equal(blocks_verdict(stage, ann, take(ann, open_box(stage, ann, 1))), "");
    EXPECT("[0, 1].map(z => world.inventory([3, 0, z]).count())", "5,0");
    stage_close(stage);
}

TEST(of_two_who_take_a_stack_while_a_third_digs_the_chest_one_gets_it) {
    test_stage *stage = blocks_open(USES);
    vx_client *players[] = {arrive(stage, "Ann", -1.5), arrive(stage, "Bo", 0.5),
                            arrive(stage, "Cy", 2.5)};
    for (int digger = 0; digger < 3; digger++) { /* the server hears them in a fixed order */
        RUN("world.setBlock([3, 0, 0], 'chest');"
            "world.inventory([3, 0, 0]).add({item: 'base:stone', count: 7})");
        uint32_t boxes[3], requests[3];
        for (int i = 0; i < 3; i++)
            boxes[i] = open_box(stage, players[i], 0);
        for (int i = 0; i < 3; i++)
            if (i == digger)
                assert_int_equal(vx_client_remove(players[i], (int32_t[]){3, 0, 0}, &requests[i]),
                                 0);
            else
                requests[i] = take(players[i], boxes[i]);
        int takers = 0;
        for (int i = 0; i < 3; i++)
            takers += !*blocks_verdict(stage, players[i], requests[i]) && i != digger;
        assert_int_equal(takers, digger != 0);
        EXPECT("vx.players.all().reduce((sum, p) => sum + p.inventory().count(), items())", "7");
        RUN("vx.players.all().forEach(p => p.inventory().clear());"
            "vx.level.actors('base:item').forEach(each => each.destroy())");
    }
    stage_close(stage);
}

TEST(a_type_hears_of_players_edits_and_gets_its_data_back) {
    test_stage *stage =
        blocks_open("vx.registerBlock('#crop', {placed: e => { heard.push(`tag ${e.id}`); }});"
                    "vx.registerBlock('corn', {placed: e => world.setData(e.at, [e.player.name, "
                    "e.orientation]),"
                    "  removed: e => { heard.push(show([e.id, e.data, world.getData(e.at)])); }});"
                    "vx.on('removed', e => { if (e.at.z) world.setBlock(e.at, 'seed'); });");
    test_guest *ann = guest_login(stage, NULL, "Ann");
    stage_run(stage, 10);
    const vx_block corn = stage_block_named(stage, "demo:corn") | 5 << 16;
    assert_true(guest_place(stage, ann, vx_i3(3, 0, 1), corn)->accepted);
    assert_true(
        guest_place(stage, ann, vx_i3(3, 0, 0), stage_block_named(stage, "demo:seed"))->accepted);
    assert_true(guest_remove(stage, ann, vx_i3(3, 0, 1))->accepted);
    EXPECT("heard.join(' ')", "tag demo:seed [\"demo:corn\",[\"Ann\",5],null]");
    stage_close(stage);
}

TEST(a_mod_that_is_off_does_not_keep_other_blocks_from_being_used) {
    test_stage *stage = blocks_open("vx.registerBlock('chest', {use() { heard.push(1); }});");
    stage_write_mod(stage, "other", "main.js",
                    "import * as vx from 'voxeld'; vx.registerBlock('demo:sign', {use() {}});");
    stage_restart(stage);
    stage_run(stage, 5);
    stage_write_mod(stage, "other", "main.js", "broken(");
    stage_restart(stage);
    vx_client *ann = arrive(stage, "Ann", 0.5);
    RUN("world.setBlock([3, 0, 0], 'chest')");
    assert_string_equal(blocks_use(stage, ann, 3, 0, 0, 1), "");
    EXPECT("heard.length", "1");
    stage_close(stage);
}

/* ---- Texts ---- */

static bool reads(const vx_client *client, int x, unsigned side, const char *text) {
    const vx_client_block_text *face =
        vx_client_find_block_text(client, (int32_t[]){x, 0, 0}, side);
    return text ? face && strcmp(face->text, text) == 0 : !face;
}

static size_t count_texts(const vx_client *client) {
    size_t count = 0;
    for (size_t cursor = 0; vx_client_next_block_text(client, &cursor);)
        count++;
    return count;
}

TEST(texts_come_with_their_chunks_and_on_change_and_only_to_those_who_ask) {
    test_stage *stage = blocks_open("");
    RUN("world.setBlock([3, 0, 0], 'sign'); world.setBlock([20, 0, 0], 'sign');"
        "world.setText([3, 0, 0], 1, 'one' + String.fromCharCode(10, 7), {colour: '#f80'});"
        "world.setText([20, 0, 0], 2, 'far')");
    vx_client *ann = stage_player(stage, "Ann", (vx_network_conditions){.delay_ms = 40});
    const test_guest *old = guest_login(stage, NULL, "Old");
    stage_until(stage, reads(ann, 3, 1, "one\n\\x07") && reads(ann, 20, 2, "far"));
    assert_int_equal(vx_client_find_block_text(ann, (int32_t[]){3, 0, 0}, 1)->colour, 0xff8800);

    RUN("world.setText([3, 0, 0], 1, ''); world.setText([3, 0, 0], 4, 'two')");
    stage_until(stage, reads(ann, 3, 1, NULL) && reads(ann, 3, 4, "two"));
    RUN("world.setBlock([20, 0, 0], 'lit'); world.swapBlock([3, 0, 0], 'lit')");
    stage_until(stage, reads(ann, 20, 2, NULL));

    const uint64_t chunks = vx_client_get_stats(ann).chunks_received;
    stage_fill(stage, vx_i3(5, 5, 5), vx_i3(15, 15, 15), "brick"); /* which is sent whole */
    stage_until(stage, vx_client_get_stats(ann).chunks_received > chunks);
    stage_until(stage, reads(ann, 3, 4, "two"));

    stage_teleport(stage, "Ann", 500, 0, 0);
    stage_until(stage, count_texts(ann) == 0);
    RUN("world.setText([3, 0, 0], 4, 'three')");
    stage_teleport(stage, "Ann", 0, 0, 0);
    stage_until(stage, reads(ann, 3, 4, "three"));
    assert_int_equal(count_texts(ann), 1);
    assert_int_equal(old->counts[VX_PACKET_BLOCK_TEXT], 0);
    stage_close(stage);
}

TEST(a_chunk_from_the_cache_gets_its_texts_and_a_full_one_can_change) {
    test_stage *stage = blocks_open("const at = i => [i % 16, 0, i >> 4];");
    char *user_dir = vx_format("%s/ann", stage->dirs.user);
    RUN("for (let i = 0; i < 256; i++) { world.setBlock(at(i), 'sign');"
        "  for (const side of [2, 3]) world.setText(at(i), side, 'x'.repeat(400)); }");
    EXPECT("world.setText(at(0), 0, 'more')", "the chunk around 0 0 0 has 512 texts already");
    for (int visit = 0; visit < 2; visit++) {
        vx_client *ann = stage_caching_player(stage, "Ann", user_dir, (vx_network_conditions){0});
        stage_until(stage, count_texts(ann) == 512);
        assert_int_equal(vx_client_get_stats(ann).chunks_from_cache > 0, visit);
        RUN("const [from, to] = world.getText(at(0), 3) ? [3, 1] : [1, 3];"
            "for (let i = 0; i < 256; i++) world.setText(at(i), from, '');"
            "for (let i = 0; i < 256; i++) world.setText(at(255 - i), to, 'moved')");
        stage_until(stage, reads(ann, 0, visit ? 3 : 1, "moved") && count_texts(ann) == 512);
        vx_array_remove_value(&stage->clients, ann);
        vx_client_destroy(ann);
        stage_until(stage, !stage_avatar(stage, "Ann"));
    }
    free(user_dir);
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_use_is_checked_and_reaches_the_event_and_then_the_type),
        cmocka_unit_test(an_area_protects_a_chest_but_not_a_block_for_public_use),
        cmocka_unit_test(of_two_who_take_a_stack_while_a_third_digs_the_chest_one_gets_it),
        cmocka_unit_test(a_type_hears_of_players_edits_and_gets_its_data_back),
        cmocka_unit_test(a_mod_that_is_off_does_not_keep_other_blocks_from_being_used),
        cmocka_unit_test(texts_come_with_their_chunks_and_on_change_and_only_to_those_who_ask),
        cmocka_unit_test(a_chunk_from_the_cache_gets_its_texts_and_a_full_one_can_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
