#include "caller.h"
#include "core/random.h"
#include "server/game/game.h"
#include "support/shown.h"

static const vx_network_conditions perfect = {0};

/* Flat ground that is full of veins, and of bubbles that expose them. */
static void write_veins(test_stage *stage, const char *stand_in, bool opaque_bubbles) {
    char *text = vx_format(
        "{\"blocks\": {\"vein\": {\"concealed_as\": %s,"
        "\"generate\": [{\"solidity\": [1, null], \"weight\": 12}]},"
        "\"bubble\": {\"opaque\": %s, \"generate\": [{\"solidity\": [1, null], \"weight\": 1}]}}}",
        stand_in, opaque_bubbles ? "true" : "false");
    stage_write_mod(stage, "veins", "voxels.json", text);
    free(text);
}

static bool has_view(const test_stage *stage, const vx_client *client, const char *name) {
    const vx_game *game = stage->server->worlds->main;
    const vx_view *view = &stage_viewer(stage, name)->view;
    if (!vx_i3_equal(view->centre, stage_avatar(stage, name)->area.centre) ||
        view->first_unsent < game->sphere.within[view->distance])
        return false;
    for (size_t i = 0; i < game->sphere.within[view->distance]; i++) {
        const vx_ivec3 at = vx_sphere_at(view->centre, game->sphere.offsets.items[i]);
        if (!vx_world_chunk(vx_client_world(client), at) || !vx_world_chunk(game->world, at))
            return false;
    }
    return true;
}

/* Every chunk that the server counts as sent, also those beyond the view. */
static void expect_concealed_form(test_stage *stage, const vx_client *client, const char *name) {
    stage_run(stage, 6);
    stage_until(stage, has_view(stage, client, name));
    const vx_world *real = stage->server->worlds->main->world;
    for (uint64_t epoch = 0; epoch != real->chunk_epoch;) { /* until no news is on its way */
        epoch = real->chunk_epoch;
        stage_run(stage, 6);
    }
    VX_EACH_CHUNK (copy, &vx_client_world(client)->chunks) {
        const vx_chunk *chunk = vx_world_chunk(real, copy->pos);
        if (chunk && vx_view_was_sent(&stage_viewer(stage, name)->view, copy->pos) &&
            !test_is_shown(real, chunk, copy))
            fail_msg("%s's chunk %d %d %d is wrong", name, copy->pos.x, copy->pos.y, copy->pos.z);
    }
}

static const char *seen(const vx_client *client, int32_t x, int32_t y, int32_t z) {
    const char *id = vx_client_block(client, (int32_t[]){x, y, z}, NULL);
    return id ? id : "nothing";
}

/* ---- Whatever happens ---- */

typedef struct story {
    test_stage *stage;
    vx_random random;
    const char *home;
    vx_client *ann, *bob; /* Bob has a cache */
    int32_t ann_x;
} story;

static int32_t below(story *tale, uint32_t end) {
    return (int32_t)vx_random_below(&tale->random, end);
}

/* Underground, by a corner of eight chunks. */
static vx_ivec3 some_place(story *tale) {
    return vx_i3(tale->ann_x + below(tale, 6) - 3, -16 + below(tale, 6) - 3, below(tale, 6) - 3);
}

static const char *some_block(story *tale) {
    static const char *const ids[] = {"base:air",   "base:stone", "base:slab",     "veins:bubble",
                                      "veins:vein", "base:brick", "base:coal_ore", "base:gold_ore"};
    return ids[below(tale, VX_COUNT(ids))];
}

static void run(story *tale, char *line) {
    const test_answer *answer = caller_ask(tale->stage, NULL, line);
    if (answer->error[0] && !strstr(answer->text, "nothing to undo"))
        fail_msg("%s: %s", line, answer->text);
    free(line);
}

static void fill(story *tale) {
    const vx_ivec3 at = some_place(tale);
    const int32_t side = below(tale, 3) ? below(tale, 4) : 18;
    run(tale, vx_format("fill %d %d %d %d %d %d %s %d", at.x, at.y, at.z, at.x - side,
                        VX_MAX(at.y - side, -33), at.z - side, some_block(tale), below(tale, 24)));
}

static void edit_by_script(story *tale) {
    const vx_ivec3 at = some_place(tale);
    run(tale, vx_format("scatter %d %d %d %d", at.x, at.y, at.z, 1 + below(tale, 1000)));
}

static void load_level(story *tale) {
    const vx_ivec3 at = some_place(tale);
    run(tale, vx_format("cave %d %d %d", at.x, at.y, at.z));
}

static void dig(story *tale) {
    const vx_ivec3 feet = vx_pos_block(stage_actor(tale->stage, "Ann")->motion.position);
    for (int32_t y = -1; y > -4; y--) {
        uint32_t request;
        assert_int_equal(vx_client_remove(tale->ann, (int32_t[]){feet.x, y, feet.z}, &request), 0);
        stage_run(tale->stage, 20);
    }
}

static void travel(story *tale) {
    tale->ann_x += 16 * (below(tale, 5) - 2);
    stage_teleport(tale->stage, "Ann", tale->ann_x + 0.5, 0, below(tale, 30) - 15.5);
    stage_teleport(tale->stage, "Bob", tale->ann_x + 16 * below(tale, 7), 0, 16 * below(tale, 2));
    stage_run(tale->stage, below(tale, 2) * 140); /* which unloads what they have left */
}

/* In chunks that Ann still has, and that are loaded again for nobody's view. Then she returns. */
static void edit_behind(story *tale) {
    const int32_t reach = 16 * (int32_t)stage_viewer(tale->stage, "Ann")->view.distance,
                  x = tale->ann_x - reach;
    stage_teleport(tale->stage, "Bob", tale->ann_x + 2 * reach, 0, 0);
    stage_teleport(tale->stage, "Ann", tale->ann_x + 0.5, 0, 0.5);
    expect_concealed_form(tale->stage, tale->ann, "Ann");
    stage_teleport(tale->stage, "Ann", tale->ann_x + 16.5, 0, 0.5);
    stage_run(tale->stage, 140);
    run(tale, vx_format("fill %d -9 -20 %d -9 20 base:air", x, x + 40));
    stage_teleport(tale->stage, "Ann", tale->ann_x + 0.5, 0, 0.5);
}

static void return_with_cache(story *tale) {
    vx_client_destroy(tale->stage->clients.items[--tale->stage->clients.count]);
    stage_until(tale->stage, !stage_avatar(tale->stage, "Bob"));
    edit_by_script(tale);
    tale->bob = stage_caching_player(tale->stage, "Bob", tale->home, perfect);
}

static void reload(story *tale) {
    static const char *const stand_ins[] = {"null", "\"base:stone\"", "\"base:granite\""};
    write_veins(tale->stage, stand_ins[below(tale, 3)], below(tale, 3) == 0);
    stage_teleport(tale->stage, "Bob", tale->ann_x + 16 * below(tale, 7), 0, 0);
    run(tale, vx_copy_string("reload-mod veins"));
}

static void take_back(story *tale) {
    static const char *const lines[] = {"undo", "rollback Ann 1h", "rollback mod:demo 1h"};
    run(tale, vx_copy_string(lines[below(tale, VX_COUNT(lines))]));
}

static void tell_story(uint64_t seed) {
    static void (*const turns[])(story *) = {
        edit_by_script,    fill,   load_level, dig,    travel,
        return_with_cache, reload, take_back,  travel, edit_behind};
    story tale = {stage_open("scripts.budget_ms=10000"), {seed}, .home = test_scratch_dir()};
    write_veins(tale.stage, "\"base:stone\"", false);
    stage_write_mod(
        tale.stage, "demo", "levels/cave.json",
        "{\"format\": 1, \"blocks\": {\"size\": [3, 1, 2], \"layers\": [[\"0 1 1\", \"0 1 0\"]],"
        "\"palette\": [{\"id\": \"base:air\"}, {\"id\": \"veins:vein\"}]}}");
    stage_run_script(
        tale.stage,
        "vx.registerCommand('cave', {run: (_, at) => vx.level.load('cave', at.map(Number))});"
        "vx.decorate(c => { if (c.random() < 0.3) c.setBlock(15, 3, 3, 'base:glass'); });"
        "vx.registerCommand('scatter', {run(_, words) { let [x, y, z, seed] = words.map(Number);"
        "  const below = n => (seed = seed * 48271 % 2147483647) % n;"
        "  const ids = ['base:air', 'base:stone', 'base:stone', 'veins:vein', 'base:iron_ore'];"
        "  for (let i = 0; i < 60; i++)"
        "    vx.world.setBlock([x + below(4), y + below(4), z + below(4)], ids[below(5)]); }});");
    tale.ann = stage_player(tale.stage, "Ann", perfect);
    tale.bob = stage_caching_player(tale.stage, "Bob", tale.home, perfect);
    for (size_t turn = 0; turn < 3 * VX_COUNT(turns); turn++) {
        expect_concealed_form(tale.stage, tale.ann, "Ann");
        expect_concealed_form(tale.stage, tale.bob, "Bob");
        turns[turn < VX_COUNT(turns) ? turn : (size_t)below(&tale, VX_COUNT(turns))](&tale);
    }
    stage_close(tale.stage);
}

TEST(a_clients_terrain_is_the_concealed_form_of_the_servers_whatever_happened) {
    const char *seeds = getenv("VX_SEEDS");
    for (uint64_t seed = 1; seed <= (seeds ? strtoull(seeds, NULL, 10) : 2); seed++) {
        print_message("seed %u\n", (unsigned)seed);
        tell_story(seed);
    }
}

/* ---- Particular cases ---- */

TEST(the_base_games_ores_are_shown_only_in_walls_unless_that_is_switched_off) {
    test_stage *stage = stage_open("world.terrain=base:planetoids", "server.view_distance=4");
    vx_client *client = stage_player(stage, "Ann", perfect);
    expect_concealed_form(stage, client, "Ann");
    const vx_block coal = stage_block_named(stage, "base:coal_ore");
    size_t real = 0, shown = 0;
    vx_ivec3 hidden = {0};
    VX_EACH_CHUNK (copy, &vx_client_world(client)->chunks)
        for (unsigned i = 0; copy->voxels.bits && i < VX_CHUNK_VOLUME; i++) {
            const vx_ivec3 at = vx_block_at_index(copy->pos, i);
            const bool is = stage_block(stage, at) == coal;
            real += is;
            shown += vx_voxels_get(&copy->voxels, i) == coal;
            if (is && vx_voxels_get(&copy->voxels, i) != coal)
                hidden = at;
        }
    assert_in_range(shown, 1, real / 4);
    size_t with_ore = 0, encoded_once = 0;
    VX_EACH_CHUNK (chunk, &stage->server->worlds->main->world->chunks) {
        with_ore += chunk->form && chunk->form->differs;
        encoded_once += vx_voxels_are_patch(&chunk->voxels) && !chunk->form->voxels;
    }
    assert_true(encoded_once > with_ore / 2);

    char *line = vx_format("getblock %d %d %d", hidden.x, hidden.y, hidden.z);
    OPERATOR(line, "", "base:coal_ore");
    free(line);
    assert_ok(vx_config_set(stage->config, "world.conceal", "false"));
    stage_until(stage, strcmp(seen(client, hidden.x, hidden.y, hidden.z), "base:coal_ore") == 0);
    assert_ok(vx_config_set(stage->config, "world.conceal", "true"));
    expect_concealed_form(stage, client, "Ann");
    stage_close(stage);
}

static size_t news_of_terrain(const test_guest *guest) {
    return guest->counts[VX_PACKET_CHUNK] + guest->counts[VX_PACKET_UNIFORM_CHUNKS] +
           guest->counts[VX_PACKET_BLOCK_CHANGE] + guest->counts[VX_PACKET_SOUND];
}

static void sum_terrain(test_stage *stage, const vx_keypair *keys, size_t bytes[2]) {
    const test_guest *guest = guest_login(stage, keys, "Cy");
    stage_run(stage, 40);
    bytes[0] = guest->bytes[VX_PACKET_CHUNK];
    bytes[1] = guest->bytes[VX_PACKET_UNIFORM_CHUNKS];
}

/* Returns how many bytes of chunks Bob's cache did not save. */
static uint64_t visit_with_cache(test_stage *stage, const char *home) {
    vx_client *bob = stage_caching_player(stage, "Bob", home, perfect);
    expect_concealed_form(stage, bob, "Bob");
    const uint64_t bytes = vx_client_get_stats(bob).chunk_bytes;
    vx_client_destroy(stage->clients.items[--stage->clients.count]);
    stage_until(stage, !stage_avatar(stage, "Bob"));
    return bytes;
}

TEST(burying_ore_in_stone_changes_nothing_that_a_client_gets) {
    test_stage *stage = stage_open(NULL);
    const test_guest *ann = guest_login(stage, NULL, "Ann");
    const char *home = test_scratch_dir();
    const uint64_t uncached = visit_with_cache(stage, home), cached = visit_with_cache(stage, home);
    assert_true(cached < uncached / 4);
    size_t before[2], after[2];
    vx_keypair keys;
    vx_keypair_generate(&keys);
    sum_terrain(stage, &keys, before);

    const size_t news = news_of_terrain(ann);
    assert_int_equal(
        vx_world_chunk(stage->server->worlds->main->world, vx_i3(0, -2, 0))->voxels.bits, 0);
    OPERATOR("setblock 2 -7 2 base:gold_ore 5", "", "");
    OPERATOR("fill -1 -33 -1 15 -16 15 base:iron_ore", "", "");
    OPERATOR("setblock 5 -16 5 base:stone", "", "");
    stage_run(stage, 10);
    assert_int_equal(news_of_terrain(ann), news);

    sum_terrain(stage, &keys, after);
    assert_memory_equal(before, after, sizeof before);
    assert_int_equal(visit_with_cache(stage, home), cached);

    OPERATOR("setblock 2 -6 2 base:glass", "", "");
    stage_run(stage, 10);
    assert_int_equal(news_of_terrain(ann), news + 3); /* the glass, its sound and the gold */
    assert_int_equal(ann->latest[VX_PACKET_BLOCK_CHANGE].block_change.block,
                     vx_block_make((uint16_t)stage_block_named(stage, "base:gold_ore"), 5));
    stage_close(stage);
}

/* Returns the bytes of terrain that a player gets who follows the fill at once. */
static size_t visit_after_fill(const char *block) {
    test_stage *stage = stage_open("world.seed=1");
    const test_guest *ann = guest_login(stage, NULL, "Ann");
    stage_run(stage, 40);
    char *line = vx_format("fill 990 -20 -10 1010 -20 10 %s", block);
    OPERATOR(line, "", "");
    stage_until(stage, !vx_world_chunk(stage->server->worlds->main->world, vx_i3(62, -2, 0)));
    OPERATOR(line, "", "");
    free(line);
    assert_null(vx_world_chunk(stage->server->worlds->main->world, vx_i3(62, -2, 0))->form);
    for (size_t i = 0; i < stage->server->worlds->main->sphere.within[6]; i++)
        vx_loader_hold(
            stage->server->worlds->main->loader,
            vx_sphere_at(vx_i3(62, 0, 0), stage->server->worlds->main->sphere.offsets.items[i]), 0);
    stage_until(stage, !vx_loader_stats_of(stage->server->worlds->main->loader).waiting);
    const size_t before = ann->bytes[VX_PACKET_CHUNK] + ann->bytes[VX_PACKET_UNIFORM_CHUNKS];
    stage_teleport(stage, "Ann", 1000.5, 0, 0.5);
    stage_run(stage, 60);
    const size_t bytes =
        ann->bytes[VX_PACKET_CHUNK] + ann->bytes[VX_PACKET_UNIFORM_CHUNKS] - before;
    stage_close(stage);
    return bytes;
}

TEST(ore_that_is_concealed_only_when_it_is_sent_changes_no_packet) {
    const size_t plain = visit_after_fill("base:stone");
    assert_true(plain > 0);
    assert_int_equal(visit_after_fill("base:gold_ore"), plain);
}

TEST(a_chunk_of_air_that_once_had_ore_is_sent) {
    test_stage *stage = stage_open("world.conceal=false");
    guest_login(stage, NULL, "Ann");
    OPERATOR("setblock 2 20 2 base:gold_ore", "", "");
    OPERATOR("setblock 2 20 2 base:air", "", "");
    assert_ok(vx_config_set(stage->config, "world.conceal", "true"));
    expect_concealed_form(stage, stage_player(stage, "Bob", perfect), "Bob");
    stage_close(stage);
}

TEST(a_missing_mods_ore_stays_concealed_also_after_a_restart) {
    test_stage *stage = stage_open(NULL);
    stage_write_mod(stage, "a", "voxels.json", "{\"blocks\": {\"rock\": {\"light\": 3}}}");
    stage_write_mod(stage, "b", "voxels.json",
                    "{\"blocks\": {\"ore\": {\"concealed_as\": \"a:rock\", \"light\": 3}}}");
    stage_restart(stage);
    OPERATOR("setblock 2 -7 2 b:ore", "", "");
    OPERATOR("setblock 2 -1 2 b:ore", "", "");
    OPERATOR("unload-mod b", "", "");
    stage_write_mod(stage, "b", "voxels.json", "{}");
    for (int start = 0; start < 2; start++) {
        const vx_client *ann = stage_player(stage, start ? "Bob" : "Ann", perfect);
        expect_concealed_form(stage, ann, start ? "Bob" : "Ann");
        assert_string_equal(seen(ann, 2, -7, 2), "a:rock");
        assert_string_equal(seen(ann, 2, -1, 2), "b:ore");
        stage_restart(stage);
    }
    stage_write_mod(stage, "b", "voxels.json", "{\"blocks\": {\"ore\": {}}}");
    stage_restart(stage);
    stage_write_mod(stage, "b", "voxels.json", "{}");
    stage_restart(stage);
    const vx_client *cy = stage_player(stage, "Cy", perfect);
    expect_concealed_form(stage, cy, "Cy");
    assert_string_equal(seen(cy, 2, -7, 2), "b:ore");
    stage_close(stage);
}

static vx_block forbidden;

static void refuse_forbidden(test_guest *guest, const vx_packet *packet) {
    (void)guest;
    if (packet->kind == VX_PACKET_BLOCK_CHANGE)
        assert_int_not_equal(packet->block_change.block, forbidden);
}

TEST(ore_that_is_covered_within_the_step_and_ore_around_a_head_stay_unknown) {
    test_stage *stage = stage_open(NULL);
    test_guest *ann = guest_login(stage, NULL, "Ann");
    stage_run(stage, 40);
    forbidden = stage_block_named(stage, "base:gold_ore");
    ann->on_packet = refuse_forbidden;
    const vx_ivec3 feet = vx_pos_block(stage_actor(stage, "Ann")->motion.position),
                   head = vx_i3_add(feet, vx_i3(0, 1, 0));
    stage_fill(stage, head, head, "base:gold_ore");
    for (vx_side side = 0; side < VX_SIDE_COUNT; side++) {
        const vx_ivec3 beside = vx_i3_add(head, vx_side_normal(side));
        stage_fill(stage, beside, beside, "base:brick");
    }
    assert_string_equal(guest_place(stage, ann, head, forbidden)->reason,
                        "base:stone is there already");
    assert_int_equal(ann->counts[VX_PACKET_BLOCK_CHANGE], 7);
    stage_close(stage);
}

TEST(a_varied_chunk_and_a_turned_field_are_concealed_too) {
    test_stage *stage = stage_open(NULL);
    const char *lift = "\"field\": {\"kind\": \"box\", \"acceleration\": [0, 1, 0], \"min\": [0, "
                       "0, 0], \"max\": [0, 1, 0]}";
    char *text = vx_format("{\"blocks\": {\"lift\": {%s}, \"gem\": {\"concealed_as\": \"lift\", "
                           "%s}}}",
                           lift, lift);
    stage_write_mod(stage, "gems", "voxels.json", text);
    free(text);
    stage_restart(stage);
    OPERATOR("setblock 20 -9 20 gems:gem 17", "", "");
    guest_login(stage, NULL, "Ann");
    vx_world *world = stage->server->worlds->main->world;
    stage_until(stage, vx_world_chunk(world, vx_i3(0, -1, 0)));
    for (unsigned i = 0; i < 2048; i++) {
        const vx_block block = vx_block_make((uint16_t)(1 + i % 23), i / 23 % VX_ORIENTATIONS);
        assert_ok(vx_world_set_block(world, vx_block_at_index(vx_i3(0, -1, 0), i * 2 + i / 8 % 2),
                                     block, VX_AUTHOR_SERVER));
    }
    stage_run(stage, 2);
    stage_restart(stage);
    const vx_client *bob = stage_player(stage, "Bob", perfect);
    stage_until(stage, has_view(stage, bob, "Bob"));
    stage_run(stage, 6);
    world = stage->server->worlds->main->world;
    const vx_chunk *varied = vx_world_chunk(world, vx_i3(0, -1, 0));
    assert_int_equal(varied->voxels.bits, 16);
    assert_true(test_is_shown(world, varied, vx_world_chunk(vx_client_world(bob), varied->pos)));
    unsigned orientation = 0;
    assert_string_equal(vx_client_block(bob, (int32_t[]){20, -9, 20}, &orientation), "gems:lift");
    assert_int_equal(orientation, 17);
    stage_close(stage);
}

TEST(a_reload_that_would_spoil_another_mods_stand_in_is_refused) {
    test_stage *stage = stage_open(NULL);
    stage_write_mod(stage, "a", "voxels.json", "{\"blocks\": {\"rock\": {}}}");
    stage_write_mod(stage, "b", "voxels.json",
                    "{\"blocks\": {\"ore\": {\"concealed_as\": \"a:rock\"}}}");
    stage_restart(stage);
    stage_write_mod(stage, "a", "voxels.json", "{\"blocks\": {\"rock\": {\"light\": 3}}}");
    OPERATOR("reload-mod a", "invalid", "b:ore cannot be concealed as a:rock: their light differs");
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clients_terrain_is_the_concealed_form_of_the_servers_whatever_happened),
        cmocka_unit_test(the_base_games_ores_are_shown_only_in_walls_unless_that_is_switched_off),
        cmocka_unit_test(burying_ore_in_stone_changes_nothing_that_a_client_gets),
        cmocka_unit_test(ore_that_is_concealed_only_when_it_is_sent_changes_no_packet),
        cmocka_unit_test(a_chunk_of_air_that_once_had_ore_is_sent),
        cmocka_unit_test(a_missing_mods_ore_stays_concealed_also_after_a_restart),
        cmocka_unit_test(ore_that_is_covered_within_the_step_and_ore_around_a_head_stay_unknown),
        cmocka_unit_test(a_varied_chunk_and_a_turned_field_are_concealed_too),
        cmocka_unit_test(a_reload_that_would_spoil_another_mods_stand_in_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
