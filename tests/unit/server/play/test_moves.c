/* Players in several worlds, and their moves between those, as clients see them. */
#include <stdio.h>

#include "client/items.h"
#include "client/worlds.h"
#include "core/text.h"
#include "digger.h"
#include "server/game/windows.h"
#include "server/sessions/sessions.h"
#include "server/worlds/loading.h"
#include "server/worlds/travel.h"
#include "support/shown.h"
#include "ui_fixture.h"
#include "world/field/field.h"

static const vx_network_conditions perfect = {0},
                                   poor = {.delay_ms = 60, .jitter_ms = 40, .loss = 0.15f};
static const vx_ivec3 MARK = {{2, 0, 2}}, FREE = {{-2, 0, 1}};

static vx_world_entry *world_named(test_stage *stage, const char *name) {
    vx_world_entry *entry = NULL;
    assert_ok(vx_worlds_find(stage->server->worlds, name, &entry));
    return entry;
}

static void add_world(test_stage *stage, const char *name, const char *group, bool temporary) {
    vx_world_record record = vx_world_record_default(stage->server->worlds);
    vx_text_copy(record.name, sizeof record.name, name);
    vx_text_copy(record.group, sizeof record.group, group);
    record.terrain = (vx_id){"base:flat"};
    record.temporary = temporary;
    assert_ok(vx_worlds_add(stage->server->worlds, record, &(vx_world_entry *){0}));
}

/* To the same coordinates in every world. */
static void set_out(test_stage *stage, const char *player, const char *world) {
    vx_destination to = {VX_TO_POSITION, .look = {{1, 0, 0}}};
    assert_true(vx_pos_of_metres((double[]){0.5, 0, 0.5}, &to.position));
    assert_ok(vx_travel_begin(stage->server->worlds, stage_avatar(stage, player),
                              world_named(stage, world), &to, NULL));
}

/* Returns at the end of the step in which the server has moved them. */
static vx_game *send_to(test_stage *stage, const char *player, const char *world) {
    set_out(stage, player, world);
    stage_until(stage, !vx_is_travelling(stage->server->worlds, stage_avatar(stage, player)));
    assert_string_equal(stage_avatar(stage, player)->game->record->name, world);
    return stage_avatar(stage, player)->game;
}

static void put(test_stage *stage, vx_game *game, vx_ivec3 at, const char *id) {
    assert_ok(vx_world_set_block(game->world, at, stage_block_named(stage, id), VX_AUTHOR_SERVER));
}

static vx_block block_in(const vx_game *game, vx_ivec3 at) {
    vx_block block = VX_AIR;
    assert_true(vx_world_block(game->world, at, &block));
    return block;
}

/* "Stay" is in main, which has stone at MARK. "Host" is in "other", which has dirt there. */
static test_stage *two_worlds(test_stage *stage, const char *group) {
    add_world(stage, "other", group, false);
    ui_guest(stage, "Stay", "");
    ui_guest(stage, "Host", "");
    put(stage, send_to(stage, "Host", "other"), MARK, "base:dirt");
    put(stage, stage->server->worlds->main, MARK, "base:stone");
    return stage;
}

static bool is_in(const vx_client *client, const char *world) {
    return strcmp(vx_client_world_name(client), world) == 0 && !vx_client_is_moving(client);
}

static bool sees(const vx_client *client, const char *name) {
    size_t cursor = 0;
    for (vx_client_actor actor; vx_client_next_actor(client, &cursor, &actor);)
        if (strcmp(actor.name, name) == 0)
            return true;
    return false;
}

static bool has_whole_view(test_stage *stage, const vx_client *client, const char *name) {
    const vx_avatar *avatar = stage_avatar(stage, name);
    const vx_game *game = avatar->game;
    for (size_t i = 0; i < game->sphere.within[avatar->area.distance]; i++) {
        const vx_ivec3 at = vx_sphere_at(avatar->area.centre, game->sphere.offsets.items[i]);
        vx_chunk *ours = vx_world_chunk(game->world, at);
        vx_chunk *theirs = vx_world_chunk(vx_client_world(client), at);
        if (!ours || !theirs || !test_is_shown(game->world, ours, theirs))
            return false;
    }
    return is_in(client, game->record->name);
}

/* True, or it fails. */
static bool is_unmixed(const vx_client *client) {
    const bool in_main = strcmp(vx_client_world_name(client), "main") == 0;
    const char *block = vx_client_block(client, MARK.v, NULL);
    assert_string_equal(vx_client_close_reason(client), "");
    if (block)
        assert_string_equal(block, in_main ? "base:stone" : "base:dirt");
    assert_false(sees(client, in_main ? "Host" : "Stay"));
    return true;
}

TEST(a_client_never_mixes_two_worlds_under_loss_even_if_sent_back_at_once) {
    test_stage *stage = two_worlds(stage_open("server.view_distance=3"), "main");
    vx_client *ada = stage_caching_player(stage, "ada", test_scratch_dir(), poor);
    stage_until(stage, is_in(ada, "main") && sees(ada, "Stay"));
    for (int move = 0; move < 14; move++) {
        const bool away = move % 2 == 0;
        set_out(stage, "ada", away ? "other" : "main");
        stage_until(stage, is_unmixed(ada) && !vx_is_travelling(stage->server->worlds,
                                                                stage_avatar(stage, "ada")));
        if (move % 3)
            continue;
        stage_until(stage, is_unmixed(ada) && has_whole_view(stage, ada, "ada") &&
                               sees(ada, away ? "Host" : "Stay"));
    }
    stage_until(stage, is_unmixed(ada) && has_whole_view(stage, ada, "ada"));
    assert_int_equal(vx_client_get_stats(ada).corrections, 0);
    stage_close(stage);
}

TEST(requests_for_the_old_world_are_refused_and_the_next_ones_are_not) {
    test_stage *stage = two_worlds(stage_open("server.view_distance=2"), "main");
    vx_client *ada = stage_player(stage, "ada", (vx_network_conditions){.delay_ms = 100});
    const vx_game *other = send_to(stage, "ada", "other");
    uint32_t place, removal;
    assert_ok((vx_err)vx_client_place(ada, FREE.v, "base:stone", 0, &place));
    assert_ok((vx_err)vx_client_remove(ada, MARK.v, &removal));
    stage_until(stage, strcmp(vx_client_world_name(ada), "other") == 0 &&
                           vx_client_request_fate(ada, removal) == VX_REQUEST_REFUSED);
    assert_contains(digger_verdict(stage, ada, place), "moved to another world");
    assert_int_equal(block_in(other, FREE), VX_AIR);
    assert_int_not_equal(block_in(other, MARK), VX_AIR);

    send_to(stage, "ada", "main");
    stage_until(stage, strcmp(vx_client_world_name(ada), "main") == 0);
    assert_ok((vx_err)vx_client_remove(ada, MARK.v, &removal));
    assert_string_equal(digger_verdict(stage, ada, removal), "accepted");
    assert_int_equal(stage_block(stage, MARK), VX_AIR);
    assert_int_not_equal(block_in(other, MARK), VX_AIR);
    stage_close(stage);
}

/* ---- A client with the features of the first release ---- */

enum {
    FIRST_FEATURES = VX_FEATURE_DELTAS | VX_FEATURE_PREDICTION | VX_FEATURE_ANIMATION,
};

/* It keeps what the protocol's page says of MARK's chunk, and of the actors. */
typedef struct old_client {
    test_guest guest;
    vx_block marks[2]; /* of the worlds, as the count of warps tells them apart */
    vx_block mark;     /* air while the chunk is not held */
    char names[VX_MAX_HANDLES][VX_MAX_NAME + 1];
    uint32_t snapshot;
    uint8_t warps;
    bool stale;
} old_client;

static bool knows(const old_client *old, const char *name) {
    for (size_t handle = 0; handle < 64; handle++)
        if (strcmp(old->names[handle], name) == 0)
            return true;
    return false;
}

static void hear_as_of_old(test_guest *guest, const vx_packet *packet) {
    old_client *old = VX_CONTAINER_OF(guest, old_client, guest);
    const vx_ivec3 chunk = vx_chunk_of_block(MARK);
    vx_voxels voxels;
    assert_int_not_equal(packet->kind, VX_PACKET_WORLD);
    if (packet->kind == VX_PACKET_VIEW &&
        vx_i3_length_squared(vx_i3_sub(chunk, packet->view.centre)) >
            (int64_t)(packet->view.distance + 1) * (packet->view.distance + 1)) {
        old->mark = VX_AIR;
    } else if (packet->kind == VX_PACKET_CHUNK && vx_i3_equal(packet->chunk.at, chunk)) {
        assert_int_equal(old->mark, VX_AIR);
        assert_ok(vx_voxels_decode(packet->chunk.voxels, UINT16_MAX, &voxels));
        old->mark = vx_voxels_get(&voxels, vx_block_index(MARK));
        vx_voxels_free(&voxels);
    } else if (packet->kind == VX_PACKET_ACTOR_ENTER) {
        assert_string_equal(old->names[packet->actor_enter.handle], "");
        vx_text_copy(old->names[packet->actor_enter.handle], VX_MAX_NAME + 1,
                     packet->actor_enter.name);
    } else if (packet->kind == VX_PACKET_ACTOR_LEAVE) {
        assert_string_not_equal(old->names[packet->actor_leave.handle], "");
        old->names[packet->actor_leave.handle][0] = '\0';
    } else if (packet->kind == VX_PACKET_SNAPSHOT) {
        old->stale = packet->snapshot.number <= old->snapshot;
        old->snapshot = VX_MAX(old->snapshot, packet->snapshot.number);
    } else if (packet->kind == VX_PACKET_SELF && !old->stale) {
        /* A new place must not come while the old chunks are there. */
        if (packet->self.warps != old->warps)
            assert_int_not_equal(old->mark, old->marks[old->warps % 2]);
        old->warps = packet->self.warps;
    }
    assert_false(knows(old, "Host") && old->mark == old->marks[0]);
    assert_false(knows(old, "Stay") && old->mark == old->marks[1]);
}

static old_client *old_login(test_stage *stage, vx_network_conditions conditions) {
    old_client *old = VX_NEW(old_client);
    test_guest *guest = &old->guest;
    old->marks[0] = stage_block_named(stage, "base:stone");
    old->marks[1] = stage_block_named(stage, "base:dirt");
    guest->on_packet = hear_as_of_old;
    vx_keypair_generate(&guest->keys);
    guest->transport = vx_memory_client_create(stage->transport, conditions);
    vx_array_push(&stage->client_transports, guest->transport);
    vx_array_push(&stage->guests, guest);
    assert_ok(vx_transport_connect(guest->transport, (vx_address){0}, stage->now_ms, &guest->peer));
    stage_until(stage, guest->link && vx_link_ready(guest->link));
    vx_write_login(guest_outbox(guest, VX_CHANNEL_MAIN),
                   &(vx_login_packet){.features = FIRST_FEATURES, .name = "old"});
    stage_until(stage, old->mark && knows(old, "Stay"));
    return old;
}

TEST(a_client_of_the_first_release_forgets_one_world_before_it_is_placed_in_the_next) {
    test_stage *stage = two_worlds(stage_open("server.view_distance=2"), "main");
    old_client *old = old_login(stage, poor);
    for (int move = 1; move <= 30; move++) {
        const unsigned fields = old->guest.counts[VX_PACKET_FIELD];
        send_to(stage, "old", move % 2 ? "other" : "main");
        vx_sessions_tell(stage->server->sessions, stage_avatar(stage, "old"), "hello");
        stage_until(stage, old->warps == move && old->mark == old->marks[move % 2] &&
                               knows(old, move % 2 ? "Host" : "Stay") &&
                               old->guest.counts[VX_PACKET_FIELD] > fields);
    }
    assert_int_equal(old->guest.counts[VX_PACKET_CHAT], 30);
    stage_close(stage);
}

TEST(such_a_client_has_its_requests_refused_only_for_a_moment) {
    test_stage *stage = two_worlds(stage_open("server.view_distance=2"), "main");
    old_client *old = old_login(stage, (vx_network_conditions){.delay_ms = 50});
    const vx_game *other = send_to(stage, "old", "other");
    assert_contains(guest_remove(stage, &old->guest, MARK)->reason, "moved to another world");
    assert_int_equal(block_in(other, MARK), old->marks[1]);
    stage_run(stage, 500 / VX_STEP_MS);
    assert_true(guest_remove(stage, &old->guest, MARK)->accepted);
    assert_int_equal(block_in(other, MARK), VX_AIR);
    assert_int_equal(stage_block(stage, MARK), old->marks[0]);
    stage_close(stage);
}

/* ---- What stays in its world ---- */

TEST(sounds_particles_tags_and_changes_stay_in_their_world_and_chat_does_not) {
    test_stage *stage = stage_open("scripts.budget_ms=5000");
    ui_start(stage, "");
    two_worlds(stage, "main");
    test_guest *stay = stage->guests.items[0], *host = stage->guests.items[1];
    stage_run(stage, 20);
    memset(host->counts, 0, sizeof host->counts);
    ui_run(stage, stay,
           "p.setNameTag('mine'); vx.level.spawn('base:trigger', [2, 0, 2]).setNameTag('Rex');"
           "vx.world.particles([1, 2, 0], {count: 5})",
           "undefined");
    assert_true(guest_place(stage, stay, FREE, stage_block_named(stage, "base:stone"))->accepted);
    vx_write_say(guest_outbox(stay, VX_CHANNEL_MAIN), &(vx_say_packet){"hello"});
    stage_run(stage, 40);
    const vx_packet_kind local[] = {VX_PACKET_PARTICLES, VX_PACKET_NAME_TAG, VX_PACKET_ACTOR_ENTER,
                                    VX_PACKET_BLOCK_CHANGE, VX_PACKET_SOUND};
    for (size_t i = 0; i < VX_COUNT(local); i++) {
        assert_int_not_equal(stay->counts[local[i]], 0);
        assert_int_equal(host->counts[local[i]], 0);
    }
    assert_int_equal(host->counts[VX_PACKET_CHAT], 1);

    send_to(stage, "Stay", "other");
    stage_until(stage, stay->counts[VX_PACKET_NAME_TAG_GONE] && host->counts[VX_PACKET_NAME_TAG]);
    assert_string_equal(LATEST(host, NAME_TAG, name_tag)->text, "mine");
    stage_close(stage);
}

TEST(each_world_has_its_own_field_although_their_revisions_are_alike) {
    test_stage *stage = two_worlds(stage_open("server.view_distance=2"), "main");
    vx_client *ada = stage_player(stage, "ada", perfect);
    const char *const worlds[] = {"main", "other"};
    for (int i = 0; i < 2; i++)
        put(stage, world_named(stage, worlds[i])->game, vx_i3(8, 4 + i, 8), "base:lodestone");
    stage_run(stage, 60);
    for (int move = 1; move <= 3; move++) {
        const vx_game *game = send_to(stage, "ada", worlds[move % 2]);
        stage_until(stage, has_whole_view(stage, ada, "ada"));
        const vx_pos near = vx_pos_of_block_centre(vx_i3(8, 2, 8));
        vx_vec3 ours, theirs;
        assert_true(vx_field_at(game->world, near, &ours));
        stage_until(stage, vx_field_at(vx_client_world(ada), near, &theirs));
        assert_memory_equal(&ours, &theirs, sizeof ours);
    }
    stage_close(stage);
}

TEST(a_move_ends_a_dig_and_shows_the_items_of_the_other_group) {
    test_stage *stage = two_worlds(digger_stage("", "server.view_distance=2"), "apart");
    vx_client *ada = digger_join(stage, "ada", 0.5, 0.5);
    digger_put(stage, "ada", 0, "base:dirt", 7);
    assert_ok((vx_err)vx_client_hold(ada, 3));
    const uint32_t dig = digger_begin(ada, MARK);
    stage_until(stage, stage_avatar(stage, "ada")->dig.active);
    const vx_game *other = send_to(stage, "ada", "other");
    assert_string_equal(digger_verdict(stage, ada, dig), "");
    vx_client_stack stack;
    stage_until(stage, is_in(ada, "other") && !vx_client_slot(ada, VX_HANDLE_MAIN, 0, &stack));
    assert_false(vx_client_next_dig(ada, &(size_t){0}, &(vx_client_dig){0}));
    assert_int_equal(stage_avatar(stage, "ada")->belongings.held_slot, 3);
    assert_int_not_equal(block_in(other, MARK), VX_AIR);
    assert_int_not_equal(stage_block(stage, MARK), VX_AIR);
    send_to(stage, "ada", "main");
    stage_until(stage, vx_client_slot(ada, VX_HANDLE_MAIN, 0, &stack) && stack.count == 7);
    stage_close(stage);
}

static uint32_t show(test_stage *stage, const char *to, vx_inventory *inventory) {
    uint32_t handle = 0;
    assert_ok(vx_window_open(&stage_avatar(stage, to)->belongings, "shown", inventory,
                             VX_ACCESS_BOTH, &handle));
    return handle;
}

static const char *take_dirt(test_stage *stage, test_guest *guest, uint32_t from) {
    vx_write_move_item(guest_outbox(guest, VX_CHANNEL_MAIN),
                       &(vx_move_item_packet){++guest->requests, from, .item = "base:dirt",
                                              .count = 1, .to = VX_HANDLE_MAIN, .to_slot = -1});
    return ui_verdict(stage, guest)->reason;
}

TEST(no_item_is_taken_from_another_world_and_forms_and_windows_close) {
    test_stage *stage = stage_open("scripts.budget_ms=5000");
    stage_write_mod(stage, "box", "voxels.json",
                    "{\"blocks\": {\"box\": {\"texture\": \"base:planks\","
                    "\"inventories\": {\"items\": 3}}}}");
    ui_start(stage, "");
    two_worlds(stage, "main");
    test_guest *stay = stage->guests.items[0], *ada = ui_guest(stage, "ada", "");
    stage_teleport(stage, "Stay", 0.5, 0, 0.5);
    digger_put(stage, "ada", 0, "base:dirt", 7);
    vx_inventory *carried = stage_avatar(stage, "ada")->belongings.main;
    const uint32_t before = show(stage, "Stay", carried);
    assert_string_equal(take_dirt(stage, stay, before), "");
    ui_run(stage, ada, "p.form({title: 'Hi', elements: []}), 0", "0");
    assert_int_equal(ada->counts[VX_PACKET_FORM], 1);

    vx_game *games[] = {stage->server->worlds->main, send_to(stage, "ada", "other")};
    stage_until(stage, ada->counts[VX_PACKET_FORM_CLOSED]);
    assert_contains(take_dirt(stage, stay, before), "not open");
    assert_contains(take_dirt(stage, stay, show(stage, "Stay", carried)), "out of reach");
    const vx_stack dirt = digger_stack(stage, "base:dirt", 1);
    for (int i = 0; i < 2; i++) {
        vx_inventory *box;
        put(stage, games[i], FREE, "box:box");
        assert_ok(vx_block_inventory(&games[i]->active_blocks.inventories, FREE, "items", &box));
        vx_inventory_set(box, 0, &dirt);
        assert_string_equal(take_dirt(stage, stay, show(stage, "Stay", box)),
                            i ? "that inventory is out of reach" : "");
    }
    stage_close(stage);
}

/* ---- The cache ---- */

static void quit(test_stage *stage, vx_client *client) {
    vx_array_remove_value(&stage->clients, client);
    vx_client_destroy(client);
    stage_until(stage, !stage_avatar(stage, "ada"));
}

/* Returns the chunks that did not come from the cache. */
static uint64_t visit(test_stage *stage, vx_client *ada, const char *world) {
    const uint64_t before = vx_client_get_stats(ada).chunks_received;
    send_to(stage, "ada", world);
    stage_until(stage, has_whole_view(stage, ada, "ada"));
    return vx_client_get_stats(ada).chunks_received - before;
}

TEST(the_cache_keeps_each_world_but_not_a_temporary_one) {
    test_stage *stage = two_worlds(stage_open("server.view_distance=3"), "main");
    add_world(stage, "match", "main", true);
    const char *home = test_scratch_dir();
    vx_client *ada = stage_caching_player(stage, "ada", home, perfect);
    visit(stage, ada, "main");
    assert_int_not_equal(visit(stage, ada, "other"), 0);
    assert_int_not_equal(visit(stage, ada, "match"), 0);
    assert_true(vx_client_world_is_temporary(ada));
    assert_int_equal(visit(stage, ada, "main"), 0);
    assert_false(vx_client_world_is_temporary(ada));
    assert_int_equal(visit(stage, ada, "match"), 0);
    assert_int_equal(visit(stage, ada, "other"), 0);
    quit(stage, ada);

    ada = stage_caching_player(stage, "ada", home, perfect);
    stage_until(stage, has_whole_view(stage, ada, "ada") && is_in(ada, "other"));
    assert_int_equal(vx_client_get_stats(ada).chunks_received, 0);
    assert_int_equal(visit(stage, ada, "main"), 0);
    assert_int_not_equal(visit(stage, ada, "match"), 0);
    stage_close(stage);
}

/* ---- Coming and going ---- */

TEST(a_player_who_is_cut_off_at_any_step_of_a_move_comes_back_with_their_items) {
    test_stage *stage = stage_open("server.view_distance=2");
    add_world(stage, "other", "apart", false);
    const char *home = test_scratch_dir();
    unsigned arrived = 0;
    for (int steps = 0; steps < 12; steps++) {
        vx_client *ada = stage_caching_player(stage, "ada", home, perfect);
        arrived += is_in(ada, "other");
        assert_int_equal(digger_carried(stage, "ada", "base:dirt"),
                         steps && is_in(ada, "main") ? 7 : 0);
        visit(stage, ada, "main");
        if (!steps)
            digger_put(stage, "ada", 0, "base:dirt", 7);
        assert_int_equal(digger_carried(stage, "ada", "base:dirt"), 7);
        stage_run(stage, 16);
        set_out(stage, "ada", "other");
        stage_run(stage, steps);
        quit(stage, ada);
        stage_until(stage, !world_named(stage, "other")->game);
    }
    assert_in_range(arrived, 1, 10);
    stage_close(stage);
}

TEST(a_second_login_while_the_world_loads_leaves_one_player_with_their_items) {
    test_stage *stage = stage_open("server.view_distance=2");
    add_world(stage, "other", "apart", false);
    const vx_keypair keys = guest_login(stage, NULL, "ada")->keys;
    digger_put(stage, "ada", 0, "base:dirt", 7);
    send_to(stage, "ada", "other");
    digger_put(stage, "ada", 0, "base:stone", 2);
    stage_restart(stage);
    stage_until(stage, !world_named(stage, "other")->game);
    test_guest *twins[] = {guest_connect(stage, &keys), guest_connect(stage, &keys)};
    stage_until(stage, twins[0]->link && twins[1]->link);
    for (int i = 0; i < 2; i++)
        vx_write_login(guest_outbox(twins[i], VX_CHANNEL_MAIN), &(vx_login_packet){.name = "ada"});
    stage_until(stage, twins[0]->closed != twins[1]->closed && stage_avatar(stage, "ada"));
    assert_string_equal(stage_avatar(stage, "ada")->game->record->name, "other");
    assert_int_equal(digger_carried(stage, "ada", "base:stone"), 2);
    send_to(stage, "ada", "main");
    assert_int_equal(digger_carried(stage, "ada", "base:dirt"), 7);
    stage_close(stage);
}

TEST(two_hundred_players_are_moved_at_once) {
    enum { CROWD = 200 };
    test_stage *stage = stage_open("server.view_distance=2", "server.max_players=250");
    add_world(stage, "other", "main", false);
    vx_client *ada = stage_player(stage, "ada", perfect);
    char names[CROWD][VX_MAX_NAME + 1];
    for (int i = 0; i < CROWD; i++)
        guest_connect(stage, NULL);
    for (int i = 0; i < CROWD; i++) {
        test_guest *guest = stage->guests.items[i];
        vx_login_packet login = {0};
        snprintf(names[i], sizeof names[i], "guest%d", i);
        vx_text_copy(login.name, sizeof login.name, names[i]);
        stage_until(stage, guest->link);
        vx_write_login(guest_outbox(guest, VX_CHANNEL_MAIN), &login);
    }
    stage_until(stage, vx_client_get_stats(ada).actors_in_view == CROWD);
    for (int i = 0; i < CROWD; i++)
        set_out(stage, names[i], "other");
    stage_until(stage, vx_client_get_stats(ada).actors_in_view == 0);
    visit(stage, ada, "other");
    stage_until(stage, vx_client_get_stats(ada).actors_in_view == CROWD);
    VX_EACH (guest, &stage->guests) {
        const unsigned *counts = (*guest)->counts;
        stage_until(stage, counts[VX_PACKET_ACTOR_ENTER] - counts[VX_PACKET_ACTOR_LEAVE] == CROWD);
        assert_false((*guest)->closed);
    }
    assert_null(vx_scene_in(stage->server->replication, stage->server->worlds->main->slot));
    stage_close(stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_client_never_mixes_two_worlds_under_loss_even_if_sent_back_at_once),
        cmocka_unit_test(requests_for_the_old_world_are_refused_and_the_next_ones_are_not),
        cmocka_unit_test(
            a_client_of_the_first_release_forgets_one_world_before_it_is_placed_in_the_next),
        cmocka_unit_test(such_a_client_has_its_requests_refused_only_for_a_moment),
        cmocka_unit_test(sounds_particles_tags_and_changes_stay_in_their_world_and_chat_does_not),
        cmocka_unit_test(each_world_has_its_own_field_although_their_revisions_are_alike),
        cmocka_unit_test(a_move_ends_a_dig_and_shows_the_items_of_the_other_group),
        cmocka_unit_test(no_item_is_taken_from_another_world_and_forms_and_windows_close),
        cmocka_unit_test(the_cache_keeps_each_world_but_not_a_temporary_one),
        cmocka_unit_test(a_player_who_is_cut_off_at_any_step_of_a_move_comes_back_with_their_items),
        cmocka_unit_test(a_second_login_while_the_world_loads_leaves_one_player_with_their_items),
        cmocka_unit_test(two_hundred_players_are_moved_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
