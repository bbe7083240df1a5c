/* Two games in one process, with no session, transport or script. */
#include <sodium.h>

#include "server/game/arrival.h"
#include "server/game/edits.h"
#include "server/game/events.h"
#include "server/game/hits.h"
#include "server/game/lifecycle.h"
#include "server/game/presence.h"
#include "server/game/step.h"
#include "support/test.h"
#include "world/components/health.h"

enum { PATIENCE = 1000 }; /* steps */

/* What the games share, as the worlds of one server would. */
typedef struct host {
    vx_dirs dirs;
    vx_settings settings;
    vx_time now;
    vx_stats stats;
    vx_assets assets;
} host;

typedef struct world {
    vx_accounts accounts;
    vx_game game;
    vx_subscriber subscriber;
    bool vetoes;
    unsigned heard[VX_EVENT_KINDS];
} world;

static host *host_create(void) {
    host *self = VX_NEW(host);
    vx_config *config = vx_server_config_create();
    assert_ok(vx_config_set(config, "world.terrain", "base:flat"));
    assert_ok(vx_config_set(config, "server.view_distance", "2"));
    assert_ok(vx_config_set(config, "spawner.enabled", "false"));
    assert_ok(vx_config_set(config, "protection.spawn_radius", "0"));
    assert_ok(vx_config_set(config, "players.pvp", "true"));
    self->settings = vx_settings_bind(config, (vx_config_source){0});
    assert_ok(vx_dirs_resolve(test_scratch_dir(), VX_SOURCE_DIR "/config", NULL, &self->dirs));
    self->assets.dirs = &self->dirs;
    assert_ok(vx_vfs_create(&self->dirs, &self->assets.vfs));
    assert_ok(vx_pool_create(0, &self->assets.pool));
    assert_ok(vx_assets_load(&self->assets));
    return self;
}

static void host_destroy(host *self) {
    vx_assets_free(&self->assets);
    vx_pool_destroy(self->assets.pool);
    vx_vfs_release(self->assets.vfs);
    vx_dirs_free(&self->dirs);
    vx_config_destroy(self->settings.config);
    vx_array_free(&self->stats.refusals);
    free(self);
}

static vx_err on_event(vx_subscriber *subscriber, vx_event *event) {
    world *self = VX_CONTAINER_OF(subscriber, world, subscriber);
    self->heard[event->kind]++;
    if (self->vetoes && vx_event_forms[event->kind].vetoable)
        return vx_fail(VX_ERR_REFUSED, "not in this world");
    return VX_OK;
}

static world *world_open(host *shared, const char *directory) {
    world *self = VX_NEW(world);
    vx_game *game = &self->game;
    self->subscriber.on_event = on_event;
    self->accounts = (vx_accounts){.settings = &shared->settings, .now = &shared->now};
    *game = (vx_game){.settings = &shared->settings,
                      .now = &shared->now,
                      .pool = shared->assets.pool,
                      .stats = &shared->stats,
                      .assets = &shared->assets,
                      .accounts = &self->accounts};
    assert_ok(vx_game_open(game, &(vx_game_storage){directory, .threadless = true}));
    assert_ok(vx_accounts_load(&self->accounts, game->save));
    assert_ok(vx_game_load_world(game));
    assert_ok(vx_game_load_classes(game));
    vx_events_subscribe(game, &self->subscriber);
    vx_game_start(game);
    return self;
}

static void world_close(world *self) {
    vx_engine_stop(self->game.engine);
    assert_ok(vx_game_save_now(&self->game));
    VX_EACH (avatar, &self->game.avatars.all)
        vx_avatar_leave(&self->game, *avatar);
    assert_ok(vx_game_close(&self->game, true));
    vx_accounts_free(&self->accounts);
    free(self);
}

/* Stage by stage, so that each game is in the middle of its step while the other works. */
static void step(host *shared, world *const worlds[2]) {
    shared->now.ns += VX_STEP_NS;
    shared->now.unix_ms += VX_STEP_MS;
    for (int i = 0; i < 2; i++) {
        vx_game_begin_step(&worlds[i]->game);
        vx_arrival_step(&worlds[i]->game);
    }
    for (int i = 0; i < 2; i++)
        vx_game_simulate(&worlds[i]->game);
    vx_pool_poll(shared->assets.pool);
    for (int i = 0; i < 2; i++)
        vx_game_store_step(&worlds[i]->game);
    for (int i = 0; i < 2; i++)
        vx_game_end_step(&worlds[i]->game);
}

/* The name's first letter is the key. */
static vx_avatar *arrive(host *shared, world *const worlds[2], int which, const char *name) {
    vx_game *game = &worlds[which]->game;
    vx_identity identity = {.has_key = true};
    memset(&identity.key, name[0], sizeof identity.key);
    memcpy(identity.name, name, strlen(name));
    vx_player record = {0};
    const bool is_new = vx_player_read(game->accounts->store, &identity.key, &record) != VX_OK;
    vx_player_register(game->accounts, &identity.key, &record, name, is_new);
    identity.number = record.number;
    vx_avatar *avatar = vx_avatar_create(game, &identity, &record, &(vx_mod_data){0}, 0);
    vx_err err;
    for (int i = 0; (err = vx_avatar_arrive(game, avatar)) == VX_ERR_NOT_LOADED && i < PATIENCE;
         i++)
        step(shared, worlds);
    assert_ok(err);
    vx_avatar_join(game, avatar);
    for (int i = 0; i < 20; i++)
        step(shared, worlds);
    return avatar;
}

static void bring_beside(world *self, const vx_avatar *moved, const vx_avatar *to) {
    vx_motion motion = to->actor.actor->motion;
    motion.position = vx_pos_move(motion.position, vx_v3(1.5f, 0, 0));
    vx_level_warp(vx_game_level(&self->game), moved->actor.actor, &motion);
}

static vx_block block_at(const world *self, vx_ivec3 at) {
    vx_block block = VX_AIR;
    assert_true(vx_world_block(self->game.world, at, &block));
    return block;
}

static vx_block block_named(const world *self, const char *id) {
    uint16_t type = 0;
    assert_ok(vx_block_types_find(self->game.types, id, &type));
    return vx_block_make(type, 0);
}

static float health_lost(const world *self, const vx_avatar *avatar) {
    const vx_health *health = vx_health_of(vx_game_level(&self->game), avatar->actor.actor);
    return health->max_health - health->health;
}

static vx_ivec3 above(const vx_avatar *avatar, int blocks) {
    return vx_i3_add(vx_pos_block(avatar->actor.actor->motion.position), vx_i3(0, blocks, 0));
}

TEST(neither_game_affects_the_other) {
    host *shared = host_create();
    const char *const directories[] = {test_scratch_dir(), test_scratch_dir()};
    world *worlds[] = {world_open(shared, directories[0]), world_open(shared, directories[1])};
    world *a = worlds[0], *b = worlds[1];
    const float damage = (float)*shared->settings.hit_damage;

    vx_avatar *ann_a = arrive(shared, worlds, 0, "ann"), *bob_a = arrive(shared, worlds, 0, "bob");
    assert_null(vx_avatar_named(&b->game.avatars, "ann"));
    assert_int_equal(b->heard[VX_ON_JOIN], 0);
    vx_avatar *ann_b = arrive(shared, worlds, 1, "ann"), *cat_b = arrive(shared, worlds, 1, "cat");
    assert_int_equal(a->heard[VX_ON_JOIN], 2);
    assert_int_equal(bob_a->actor.id, cat_b->actor.id); /* each game numbers its own */
    bring_beside(a, bob_a, ann_a);
    bring_beside(b, cat_b, ann_a);
    bring_beside(b, ann_b, cat_b);
    step(shared, worlds);

    /* B refuses what A allows. */
    const vx_ivec3 low = above(ann_a, 3), high = above(cat_b, 3);
    b->vetoes = true;
    assert_ok(vx_avatar_place(&a->game, ann_a, low, block_named(a, "base:stone")));
    assert_fails(vx_avatar_place(&b->game, cat_b, low, block_named(b, "base:stone")),
                 VX_ERR_REFUSED, "not in this world");
    assert_ok(vx_avatar_hit(&a->game, ann_a, bob_a->actor.id, vx_game_tick(&a->game)));
    assert_fails(vx_avatar_hit(&b->game, ann_b, cat_b->actor.id, vx_game_tick(&b->game)),
                 VX_ERR_REFUSED, "not in this world");
    assert_int_equal(a->heard[VX_ON_PLACED], 1);
    assert_int_equal(b->heard[VX_ON_PLACED], 0);

    b->vetoes = false;
    assert_ok(vx_avatar_place(&b->game, cat_b, high, block_named(b, "base:dirt")));
    assert_ok(vx_avatar_hit(&b->game, cat_b, ann_b->actor.id, vx_game_tick(&b->game)));
    step(shared, worlds);
    assert_int_equal(a->heard[VX_ON_HIT], 1);
    assert_int_equal(b->heard[VX_ON_HIT], 2);

    /* A closes and opens again while B stays in play, and then B does. */
    const uint64_t tick = vx_game_tick(&a->game);
    world_close(a);
    a = worlds[0] = world_open(shared, directories[0]);
    assert_int_equal(vx_game_tick(&a->game), tick);
    assert_int_equal(b->heard[VX_ON_LEAVE], 0);
    ann_a = arrive(shared, worlds, 0, "ann");
    bob_a = arrive(shared, worlds, 0, "bob");
    assert_int_equal(b->game.avatars.present, 2);
    world_close(b);
    b = worlds[1] = world_open(shared, directories[1]);
    ann_b = arrive(shared, worlds, 1, "ann");
    cat_b = arrive(shared, worlds, 1, "cat");

    assert_int_equal(block_at(a, low), block_named(a, "base:stone"));
    assert_int_equal(block_at(a, high), VX_AIR);
    assert_int_equal(block_at(b, low), VX_AIR);
    assert_int_equal(block_at(b, high), block_named(b, "base:dirt"));
    assert_true(damage > 0);
    assert_true(health_lost(a, ann_a) == 0 && health_lost(a, bob_a) == damage);
    assert_true(health_lost(b, ann_b) == damage && health_lost(b, cat_b) == 0);

    world_close(a);
    world_close(b);
    host_destroy(shared);
}

static void assert_loaded_just_as_held(host *shared, world *const worlds[2],
                                       const vx_load_area *areas, size_t count) {
    const vx_game *game = &worlds[0]->game;
    assert_ok(vx_loader_wait(game->loader));
    for (uint32_t i = 0; i < vx_loader_def_default().grace_steps + 5; i++)
        step(shared, worlds);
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
    host *shared = host_create();
    world *worlds[] = {world_open(shared, test_scratch_dir()),
                       world_open(shared, test_scratch_dir())};
    vx_load_areas *all = &worlds[0]->game.load_areas;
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
            assert_loaded_just_as_held(shared, worlds, areas, VX_COUNT(areas));
    }
    for (size_t i = 0; i < VX_COUNT(areas); i++)
        vx_load_area_move(all, &areas[i], (vx_load_area){0});
    assert_loaded_just_as_held(shared, worlds, areas, 0);
    assert_int_equal(all->counts.count, 0);
    world_close(worlds[0]);
    world_close(worlds[1]);
    host_destroy(shared);
}

int main(void) {
    if (sodium_init() < 0)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(neither_game_affects_the_other),
        cmocka_unit_test(overlapping_load_areas_hold_their_chunks_and_no_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
