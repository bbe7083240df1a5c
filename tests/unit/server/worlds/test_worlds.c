/* Several worlds in one process, with no session, transport or script. */
#include <sodium.h>

#include "core/text.h"
#include "server/game/arrival.h"
#include "server/game/drops.h"
#include "server/game/edits.h"
#include "server/game/events.h"
#include "server/game/hits.h"
#include "server/game/lifecycle.h"
#include "server/game/opening.h"
#include "server/game/presence.h"
#include "server/game/step.h"
#include "server/worlds/lifecycle.h"
#include "server/worlds/loading.h"
#include "server/worlds/travel.h"
#include "support/test.h"
#include "world/components/health.h"

enum { PATIENCE = 1000 }; /* steps */

typedef struct host {
    vx_dirs dirs;
    const char *directory;
    vx_settings settings;
    vx_time now;
    vx_stats stats;
    vx_assets assets;
    vx_accounts accounts;
    vx_worlds *worlds;
    vx_subscriber subscriber;
    const char *vetoed_world;
    unsigned heard[VX_EVENT_KINDS];
} host;

static vx_err on_event(vx_subscriber *subscriber, vx_event *event) {
    host *self = VX_CONTAINER_OF(subscriber, host, subscriber);
    self->heard[event->kind]++;
    if (self->vetoed_world && vx_event_forms[event->kind].vetoable &&
        strcmp(self->vetoed_world, event->game->record->name) == 0)
        return vx_fail(VX_ERR_REFUSED, "not in this world");
    return VX_OK;
}

static void start(host *self) {
    self->accounts = (vx_accounts){.settings = &self->settings, .now = &self->now};
    self->worlds = vx_worlds_create(&(vx_common){.settings = &self->settings,
                                                 .now = &self->now,
                                                 .pool = self->assets.pool,
                                                 .stats = &self->stats,
                                                 .assets = &self->assets,
                                                 .accounts = &self->accounts});
    vx_common *common = &self->worlds->common;
    assert_ok(vx_common_open(common, &(vx_storage_def){self->directory, .threadless = true}));
    assert_ok(vx_accounts_load(&self->accounts, common->save));
    assert_ok(vx_worlds_load(self->worlds));
    assert_ok(vx_game_load_classes(self->worlds->main));
    vx_events_subscribe(common, &self->subscriber);
    vx_worlds_start(self->worlds);
}

/* Without `orderly`, what is left is the latest commit. */
static void stop(host *self, bool orderly) {
    vx_worlds_end_play(self->worlds);
    if (orderly)
        assert_ok(vx_worlds_save_now(self->worlds));
    assert_ok(vx_worlds_destroy(self->worlds, orderly));
    vx_accounts_free(&self->accounts);
}

static host *host_create(void) {
    host *self = VX_NEW(host);
    vx_config *config = vx_server_config_create();
    assert_ok(vx_config_set(config, "world.terrain", "base:flat"));
    assert_ok(vx_config_set(config, "server.view_distance", "2"));
    assert_ok(vx_config_set(config, "spawner.enabled", "false"));
    self->settings = vx_settings_bind(config, (vx_config_source){0});
    assert_ok(vx_dirs_resolve(test_scratch_dir(), VX_SOURCE_DIR "/config", NULL, &self->dirs));
    self->directory = test_scratch_dir();
    self->subscriber.on_event = on_event;
    self->assets.dirs = &self->dirs;
    assert_ok(vx_vfs_create(&self->dirs, &self->assets.vfs));
    assert_ok(vx_pool_create(0, &self->assets.pool));
    assert_ok(vx_assets_load(&self->assets));
    start(self);
    return self;
}

static void host_destroy(host *self) {
    stop(self, true);
    vx_assets_free(&self->assets);
    vx_pool_destroy(self->assets.pool);
    vx_vfs_release(self->assets.vfs);
    vx_dirs_free(&self->dirs);
    vx_config_destroy(self->settings.config);
    vx_array_free(&self->stats.refusals);
    free(self);
}

static void step(host *self) {
    vx_common *common = &self->worlds->common;
    self->now.ns += VX_STEP_NS;
    self->now.unix_ms += VX_STEP_MS;
    vx_worlds_load_and_unload(self->worlds);
    vx_games_begin_step(common);
    vx_travel_step(self->worlds);
    VX_EACH (game, &common->games)
        vx_arrival_step(*game);
    vx_games_simulate(common);
    vx_pool_poll(self->assets.pool);
    vx_games_store_step(common);
    vx_games_end_step(common);
}

#define step_until(self, condition)                \
    for (int waited = 0; !(condition); waited++) { \
        assert_true(waited < PATIENCE);            \
        step(self);                                \
    }

static void settle(host *self) {
    for (int i = 0; i < 20; i++)
        step(self);
}

static vx_world_entry *add(host *self, const char *name, const char *group, bool temporary) {
    vx_world_record record = vx_world_record_default(self->worlds);
    vx_text_copy(record.name, sizeof record.name, name);
    vx_text_copy(record.group, sizeof record.group, group);
    record.terrain = (vx_id){"base:flat"};
    record.temporary = temporary;
    vx_world_entry *entry;
    assert_ok(vx_worlds_add(self->worlds, record, &entry));
    return entry;
}

static vx_world_entry *world(host *self, const char *name) {
    vx_world_entry *entry;
    assert_ok(vx_worlds_find(self->worlds, name, &entry));
    return entry;
}

/* The name's first letter is the key. */
static vx_avatar *log_in(host *self, const char *name) {
    vx_identity identity = {.has_key = true};
    memset(&identity.key, name[0], sizeof identity.key);
    memcpy(identity.name, name, strlen(name));
    vx_player record = {0};
    const bool is_new = vx_player_read(self->accounts.store, &identity.key, &record) != VX_OK;
    assert_ok(vx_parked_read(self->accounts.store, record.number, &record.parked));
    vx_game *game;
    step_until(self, (game = vx_travel_world_at_login(self->worlds, &record)));
    vx_player_register(&self->accounts, &identity.key, &record, name, is_new);
    identity.number = record.number;
    vx_avatar *avatar = vx_avatar_create(game, &identity, &record, &(vx_mod_data){0}, 0);
    step_until(self, vx_avatar_arrive(game, avatar) == VX_OK);
    vx_avatar_join(game, avatar);
    settle(self);
    return avatar;
}

static vx_err travel(host *self, vx_avatar *avatar, const char *name) {
    vx_journey *journey;
    VX_TRY(
        vx_travel_begin(self->worlds, avatar, world(self, name), &(vx_destination){0}, &journey));
    step_until(self, vx_journey_outcome(journey) != VX_ERR_NOT_LOADED);
    settle(self);
    const vx_err err = vx_journey_outcome(journey);
    vx_journey_release(journey);
    return err;
}

static void put(vx_avatar *avatar, vx_pos position) {
    vx_motion motion = avatar->actor.actor->motion;
    motion.position = position;
    vx_level_warp(vx_game_level(avatar->game), avatar->actor.actor, &motion);
}

static vx_pos beside(const vx_avatar *avatar, float metres) {
    return vx_pos_move(avatar->actor.actor->motion.position, vx_v3(metres, 0, 0));
}

static vx_block block_at(const vx_avatar *near, vx_ivec3 at) {
    vx_block block = VX_AIR;
    assert_true(vx_world_block(near->game->world, at, &block));
    return block;
}

static vx_block block_named(const host *self, const char *id) {
    uint16_t type = 0;
    assert_ok(vx_block_types_find(self->worlds->common.types, id, &type));
    return vx_block_make(type, 0);
}

static float health_lost(const vx_avatar *avatar) {
    const vx_health *health = vx_health_of(vx_game_level(avatar->game), avatar->actor.actor);
    return health->max_health - health->health;
}

static vx_ivec3 above(const vx_avatar *avatar, int blocks) {
    return vx_i3_add(vx_pos_block(avatar->actor.actor->motion.position), vx_i3(0, blocks, 0));
}

static void give(vx_avatar *avatar, uint32_t count) {
    vx_stack stack = {.count = count};
    assert_ok(vx_item_types_find(&vx_game_items(avatar->game)->types, "base:dirt", &stack.type));
    vx_avatar_give(avatar->game, avatar, &stack);
}

static uint32_t carried(const vx_avatar *avatar) {
    return avatar->belongings.main->slots[0].count;
}

TEST(no_world_affects_another) {
    host *self = host_create();
    add(self, "other", "main", false);
    vx_avatar *ann = log_in(self, "ann"), *bob = log_in(self, "bob"), *cat = log_in(self, "cat");
    const vx_actor_id id = cat->actor.id;
    assert_ok(travel(self, cat, "other"));
    assert_int_equal(cat->actor.id, id);
    assert_int_equal(self->heard[VX_ON_JOIN], 3);
    assert_int_equal(self->heard[VX_ON_LEAVE], 0);
    assert_int_equal(self->heard[VX_ON_TRAVELLED], 1);
    put(bob, beside(ann, 1.5f));
    put(cat, beside(ann, 0));
    step(self);

    const vx_ivec3 low = above(ann, 3), high = above(ann, 4);
    const vx_block stone = block_named(self, "base:stone");
    self->vetoed_world = "other";
    assert_ok(vx_avatar_place(ann->game, ann, low, stone));
    assert_fails(vx_avatar_place(cat->game, cat, high, stone), VX_ERR_REFUSED, "not in this world");
    assert_fails(travel(self, cat, "main"), VX_ERR_REFUSED, "not in this world");
    self->vetoed_world = NULL;
    assert_ok(vx_avatar_place(cat->game, cat, high, stone));
    const uint64_t tick = self->worlds->common.tick;
    assert_true(vx_avatar_hit(cat->game, cat, bob->actor.id, tick) != VX_OK);
    assert_ok(vx_avatar_hit(ann->game, ann, bob->actor.id, tick));
    settle(self);

    for (int orderly = 0; orderly < 2; orderly++) {
        stop(self, orderly);
        start(self);
        assert_int_equal(self->worlds->common.games.count, orderly ? 1 : 2);
        bob = log_in(self, "bob");
        cat = log_in(self, "cat");
        assert_string_equal(cat->game->record->name, "other");
        assert_true(block_at(bob, low) == stone && block_at(bob, high) == VX_AIR);
        assert_true(block_at(cat, low) == VX_AIR && block_at(cat, high) == stone);
        assert_true(health_lost(bob) > 0 && health_lost(cat) == 0);
    }
    host_destroy(self);
}

TEST(belongings_go_by_group_and_places_by_world) {
    host *self = host_create();
    add(self, "same", "main", false);
    add(self, "apart", "games", false);
    vx_avatar *ann = log_in(self, "ann");
    const vx_pos home = beside(ann, 9);
    put(ann, home);
    give(ann, 5);
    assert_ok(travel(self, ann, "same"));
    assert_int_equal(carried(ann), 5);
    assert_false(vx_i3_equal(above(ann, 0), vx_pos_block(home)));
    assert_ok(travel(self, ann, "apart"));
    assert_int_equal(carried(ann), 0);
    give(ann, 2);
    settle(self);

    stop(self, false);
    start(self);
    ann = log_in(self, "ann");
    assert_int_equal(carried(ann), 2);
    assert_ok(travel(self, ann, "main"));
    assert_int_equal(carried(ann), 5);
    assert_true(vx_i3_equal(above(ann, 0), vx_pos_block(home)));

    /* A world that changes its group takes its players along. */
    assert_ok(travel(self, ann, "same"));
    vx_text_copy(world(self, "same")->record.group, VX_WORLD_NAME_SIZE, "games");
    step_until(self, carried(ann) == 2);
    host_destroy(self);
}

TEST(an_empty_world_unloads_and_keeps_what_it_had) {
    host *self = host_create();
    const vx_world_entry *other = add(self, "other", "main", false);
    vx_avatar *ann = log_in(self, "ann");
    assert_null(other->game);
    assert_ok(travel(self, ann, "other"));
    const vx_ivec3 at = above(ann, 3);
    assert_ok(vx_avatar_place(ann->game, ann, at, block_named(self, "base:stone")));
    const vx_spawn_def def = vx_spawn_def_at(beside(ann, 5));
    vx_actor_ref speaker;
    assert_ok(vx_level_spawn(vx_game_level(ann->game), "base:speaker", &def, &speaker));
    assert_ok(travel(self, ann, "main"));
    step_until(self, !other->game);
    assert_false(other->record.open);
    assert_null(vx_actor_deref(speaker));
    assert_ok(travel(self, ann, "other"));
    assert_int_equal(block_at(ann, at), block_named(self, "base:stone"));
    assert_non_null(vx_level_find(vx_game_level(ann->game), speaker.id));
    host_destroy(self);
}

TEST(players_leave_a_temporary_world_for_the_one_they_came_from) {
    host *self = host_create();
    add(self, "lobby", "main", false);
    vx_avatar *ann = log_in(self, "ann");
    give(ann, 5);
    assert_ok(travel(self, ann, "lobby"));
    vx_world_entry *match = add(self, "match", "", true);
    assert_ok(travel(self, ann, "match"));
    give(ann, 1);
    vx_worlds_set_stage(self->worlds, match, VX_WORLD_PURGING);
    step_until(self, !match->game);
    assert_string_equal(ann->game->record->name, "lobby");
    assert_int_equal(carried(ann), 5);

    add(self, "match", "", true);
    assert_ok(travel(self, ann, "match"));
    assert_int_equal(carried(ann), 0);
    stop(self, false);
    start(self);
    assert_fails(vx_worlds_find(self->worlds, "match", &match), VX_ERR_NOT_FOUND, "no world");
    ann = log_in(self, "ann");
    assert_string_equal(ann->game->record->name, "lobby");
    assert_int_equal(carried(ann), 5);
    host_destroy(self);
}

TEST(a_player_stays_if_the_other_world_cannot_load) {
    host *self = host_create();
    add(self, "broken", "games", false)->record.terrain = (vx_id){"gone:hills"};
    vx_avatar *ann = log_in(self, "ann");
    give(ann, 5);
    assert_true(travel(self, ann, "broken") != VX_OK);
    assert_non_null(strstr(vx_error_message(), "cannot load the world broken"));
    assert_true(ann->game->is_main && carried(ann) == 5);
    host_destroy(self);
}

static void assert_loaded_just_as_held(host *self, const vx_load_area *areas, size_t count) {
    const vx_game *game = self->worlds->main;
    assert_ok(vx_loader_wait(game->loader));
    for (uint32_t i = 0; i < vx_loader_def_default().grace_steps + 5; i++)
        step(self);
    for (size_t i = 0; i < count; i++)
        assert_true(vx_load_area_is_loaded(areas[i], &game->sphere, game->world));
    VX_EACH_CHUNK (chunk, &game->world->chunks) {
        bool held = false;
        for (size_t i = 0; i < count; i++)
            held |=
                areas[i].distance && vx_i3_length_squared(vx_i3_sub(chunk->pos, areas[i].centre)) <=
                                         (int64_t)areas[i].distance * areas[i].distance;
        assert_true(held);
    }
}

TEST(overlapping_load_areas_hold_their_chunks_and_no_others) {
    host *self = host_create();
    vx_load_areas *all = &self->worlds->main->load_areas;
    vx_load_area areas[4] = {0};
    vx_random random = {1};
    for (int move = 1; move <= 200; move++) {
        vx_load_area *area = &areas[vx_random_below(&random, VX_COUNT(areas))], to = *area;
        const bool jumps = move % 5 == 0;
        for (int axis = 0; axis < 3; axis++)
            to.centre.v[axis] = jumps
                                    ? (int32_t)vx_random_below(&random, 21) - 10
                                    : to.centre.v[axis] + (int32_t)vx_random_below(&random, 3) - 1;
        if (move % 3 == 0)
            to.distance = (int)vx_random_below(&random, 7);
        vx_load_area_move(all, area, to);
        if (move % 20 == 0)
            assert_loaded_just_as_held(self, areas, VX_COUNT(areas));
    }
    for (size_t i = 0; i < VX_COUNT(areas); i++)
        vx_load_area_move(all, &areas[i], (vx_load_area){0});
    assert_loaded_just_as_held(self, areas, 0);
    assert_int_equal(all->counts.count, 0);
    host_destroy(self);
}

int main(void) {
    if (sodium_init() < 0)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_world_affects_another),
        cmocka_unit_test(belongings_go_by_group_and_places_by_world),
        cmocka_unit_test(an_empty_world_unloads_and_keeps_what_it_had),
        cmocka_unit_test(players_leave_a_temporary_world_for_the_one_they_came_from),
        cmocka_unit_test(a_player_stays_if_the_other_world_cannot_load),
        cmocka_unit_test(overlapping_load_areas_hold_their_chunks_and_no_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
