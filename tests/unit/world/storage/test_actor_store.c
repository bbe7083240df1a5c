#include <sys/stat.h>

#include "game.h"
#include "support/test.h"
#include "world/level/actor_store.h"
#include "world/level/component.h"
#include "world/level/prototype.h"
#include "world/storage/journal.h"
#include "world/storage/keys.h"

enum { ROW = 4, UNLOAD_STEPS = 8, MOVEMENT_STEPS = 256 };

typedef struct purse {
    int32_t coins, gems;
} purse;

static const vx_property purse_properties[] = {
    VX_PROPERTY(purse, coins, "coins", INT, VX_SAVED, .max = 1e6),
    VX_PROPERTY(purse, gems, "gems", INT, VX_SAVED, .max = 1e6),
};

/* mod:box has a mod:purse, which is kind 0. Kind 1 is mod:pouch, of the same make. */
typedef struct host {
    test_game game;
    size_t max_actors;
    bool lacks_class, lacks_pouch, lacks_gems, refuses_riches;
    int32_t class_coins;
    vx_factory factory;
    vx_level *level;
    vx_actor_store *actor_store;
} host;

static int plays_ended, destructions;

static void end_play(const vx_component *component) {
    (void)component;
    plays_ended++;
}

static void destroy(const vx_component *component) {
    (void)component;
    destructions++;
}

static vx_err refuse_riches(vx_level *level, void *data) {
    (void)level;
    return ((const purse *)data)->coins > 100 ? vx_fail(VX_ERR_INVALID, "too rich") : VX_OK;
}

static void add_class(host *self) {
    vx_class box = {.id = {"mod:box"}};
    purse *data = vx_prototypes_open(&box.components, &self->factory, NULL, 0);
    data->coins = self->class_coins;
    assert_ok(vx_factory_add_class(&self->factory, &box));
}

static void start(host *self) {
    game_start(&self->game);
    vx_component_kind kind;
    vx_component_type type = {.id = {"mod:purse"},
                              .size = sizeof(purse),
                              .properties = purse_properties,
                              .property_count = self->lacks_gems ? 1 : 2,
                              .configure = self->refuses_riches ? refuse_riches : NULL,
                              .end_play = end_play,
                              .destroy = destroy};
    assert_ok(vx_factory_add_component(&self->factory, &type, &kind));
    type.id = (vx_id){"mod:pouch"};
    if (!self->lacks_pouch)
        assert_ok(vx_factory_add_component(&self->factory, &type, &kind));
    if (!self->lacks_class)
        add_class(self);
    self->level = vx_level_create(self->game.world, &self->factory, self->max_actors);
    self->level->factory->next_id = vx_save_settings_of(self->game.save)->next_actor_id;
    self->actor_store = vx_actor_store_create(self->level, self->game.loader);
}

static void open_host(host *self) {
    *self = (host){.max_actors = 1000};
    game_init(&self->game);
    start(self);
}

/* There is no orderly stop: only what the steps committed is kept. */
static void crash(host *self) {
    vx_actor_store_destroy(self->actor_store);
    vx_level_destroy(self->level);
    vx_factory_free(&self->factory);
    game_crash(&self->game);
}

static void steps(host *self, int count) {
    test_game *game = &self->game;
    for (int i = 0; i < count; i++) {
        vx_components_begin_play(self->level);
        vx_level_rebase(self->level);
        vx_pool_poll(game->pool);
        vx_loader_step(game->loader, ++self->level->tick, game->unix_ms += VX_STEP_MS);
        vx_actor_store_step(self->actor_store);
        vx_save_settings_of(game->save)->next_actor_id = self->level->factory->next_id;
        vx_save_commit(game->save);
        vx_store_poll(vx_save_store(game->save));
    }
}

/* The tests play in a row of chunks along x. */
static vx_pos place(int chunk, int32_t offset) {
    return (vx_pos){vx_i3(chunk, 2, 2), vx_i3(offset, 0, 0)};
}

static void hold(host *self, int chunk) {
    vx_loader_hold(self->game.loader, place(chunk, 0).chunk, 0);
    assert_ok(vx_loader_wait(self->game.loader));
}

static void release(host *self, int chunk) {
    vx_loader_release(self->game.loader, place(chunk, 0).chunk);
}

static void restart(host *self) {
    crash(self);
    start(self);
    hold(self, 0);
}

static vx_actor *spawn(host *self, vx_pos position) {
    vx_spawn_def def = vx_spawn_def_at(position);
    vx_actor_ref ref;
    assert_ok(vx_level_spawn(self->level, "mod:box", &def, &ref));
    return ref.actor;
}

static vx_actor *actor_of(const host *self, vx_actor_id id) {
    vx_actor *actor = vx_level_find(self->level, id);
    assert_non_null(actor);
    return actor;
}

static purse *purse_of(const host *self, vx_actor_id id, vx_component_kind kind) {
    return vx_component_get(self->level, actor_of(self, id), kind);
}

static void fill_purse(host *self, vx_actor_id id, purse content) {
    *purse_of(self, id, 0) = content;
    vx_actor_changed(self->level, actor_of(self, id));
}

static size_t wake_all(host *self) {
    size_t woken;
    vx_actor_store_wake(self->actor_store);
    while (!vx_actor_store_has_woken(self->actor_store, &woken))
        steps(self, 1);
    return woken;
}

static vx_err count_record(void *user, const vx_record *record) {
    ++*(size_t *)user;
    return record->damage;
}

static size_t records(host *self, vx_table table) {
    size_t count = 0;
    vx_store_key first = vx_number_key(0);
    assert_ok(vx_store_scan(vx_save_store(self->game.save), table, vx_store_key_bytes(&first), 0,
                            count_record, &count));
    return count;
}

TEST(an_actor_leaves_and_returns_with_its_chunk) {
    host self;
    open_host(&self);
    hold(&self, 0);
    vx_actor *actor = spawn(&self, place(0, 7));
    strcpy(actor->name, "chest");
    vx_spawn_def passing = vx_spawn_def_at(place(0, 9));
    passing.transient = true;
    assert_ok(vx_level_spawn(self.level, "mod:box", &passing, NULL));
    steps(&self, 1);
    vx_motion motion = actor->motion = (vx_motion){place(0, 99), vx_v3(1, 2, 3), 4, true};
    plays_ended = destructions = 0;
    release(&self, 0);
    steps(&self, UNLOAD_STEPS);
    assert_int_equal(self.level->actors.count, 0);
    assert_int_equal(plays_ended, 2);
    assert_int_equal(destructions, 2);
    assert_true(vx_pos_equal(vx_actor_store_find(self.actor_store, 1)->position, motion.position));
    assert_null(vx_actor_store_find(self.actor_store, 2));

    hold(&self, 0);
    assert_int_equal(self.level->actors.count, 1);
    assert_true(vx_motion_equal(&actor_of(&self, 1)->motion, &motion));
    assert_string_equal(actor_of(&self, 1)->name, "chest");
    crash(&self);
}

TEST(changes_are_in_their_steps_commit_but_movement_waits) {
    host self;
    open_host(&self);
    hold(&self, 0);
    spawn(&self, place(0, 1));
    spawn(&self, place(0, 2));
    steps(&self, 1);
    fill_purse(&self, 1, (purse){5, 6});
    steps(&self, 1);
    vx_level_destroy_actor(self.level, actor_of(&self, 2));
    steps(&self, 1);
    restart(&self);
    assert_int_equal(self.level->actors.count, 1);
    assert_int_equal(purse_of(&self, 1, 0)->gems, 6);

    steps(&self, 1);
    vx_store *store = vx_save_store(self.game.save);
    uint64_t batches = vx_store_poll(store).committed;
    actor_of(&self, 1)->motion.position = place(0, 50);
    vx_level_note_move(self.level, actor_of(&self, 1));
    fill_purse(&self, 1, (purse){5, 6});
    steps(&self, 1);
    assert_int_equal(vx_store_poll(store).committed, batches);
    steps(&self, 2 * MOVEMENT_STEPS);
    assert_int_equal(vx_store_poll(store).committed, batches + 1);
    assert_int_equal(records(&self, VX_TABLE_JOURNAL), 0);
    restart(&self);
    assert_int_equal(actor_of(&self, 1)->motion.position.offset.x, 50);
    crash(&self);
}

/* Moves every actor, and returns how many commits it takes to save that. */
static uint64_t move_all(host *self, int32_t offset) {
    vx_store *store = vx_save_store(self->game.save);
    const uint64_t before = vx_store_poll(store).committed;
    VX_EACH (actor, &self->level->actors) {
        (*actor)->motion.position = place(0, offset);
        vx_level_note_move(self->level, *actor);
    }
    steps(self, MOVEMENT_STEPS);
    return vx_store_poll(store).committed - before;
}

TEST(neighbours_save_their_movement_together_and_a_crowd_over_several_steps) {
    host self;
    open_host(&self);
    hold(&self, 0);
    for (int i = 0; i < 20; i++)
        spawn(&self, place(0, 0));
    steps(&self, MOVEMENT_STEPS);
    assert_int_equal(move_all(&self, 1), 1);
    while (self.level->actors.count < 900)
        spawn(&self, place(0, 1));
    steps(&self, MOVEMENT_STEPS);
    assert_in_range(move_all(&self, 2), 20, 30);
    restart(&self);
    assert_int_equal(self.level->actors.count, 900);
    VX_EACH (actor, &self.level->actors)
        assert_int_equal((*actor)->motion.position.offset.x, 2);
    crash(&self);
}

static off_t database_size(const host *self) {
    struct stat info;
    char *path = vx_format("%s/data.mdb", self->game.save_def.store.directory);
    assert_int_equal(stat(path, &info), 0);
    free(path);
    return info.st_size;
}

static void enrich_all(host *self, int times) {
    for (int i = 0; i < times; i++) {
        VX_EACH (actor, &self->level->actors)
            fill_purse(self, (*actor)->id, (purse){purse_of(self, (*actor)->id, 0)->coins + 1, 0});
        steps(self, 1);
    }
}

TEST(actors_that_change_in_every_step_do_not_grow_the_database) {
    host self;
    open_host(&self);
    hold(&self, 0);
    for (int i = 0; i < 100; i++)
        spawn(&self, place(0, i));
    enrich_all(&self, 20);
    const off_t settled = database_size(&self);
    enrich_all(&self, 200);
    assert_in_range(database_size(&self), 0, settled + (64 << 10));
    restart(&self);
    assert_int_equal(purse_of(&self, 100, 0)->coins, 220);
    crash(&self);
}

/* As the first release wrote them. */
static void journal_actor_change(host *self) {
    vx_journal *journal = vx_save_journal(self->game.save);
    vx_writer record = {0};
    vx_write_varint(&record, self->level->tick);
    vx_write_svarint(&record, self->game.unix_ms);
    vx_write_varint(&record, 2);
    vx_write_blob(&record, vx_text_bytes("an id and two records"));
    const vx_store_key key = vx_number_key(journal->next_stamp++);
    vx_store_put(journal->store, VX_TABLE_JOURNAL, vx_store_key_bytes(&key),
                 vx_writer_bytes(&record));
    vx_writer_free(&record);
}

TEST(actor_changes_of_the_first_release_leave_the_journal_and_edits_stay) {
    enum { EDITS = 5, BETWEEN = 1500 };
    host self;
    open_host(&self);
    const vx_block stone = game_block(&self.game, "base:stone");
    for (int edit = 0; edit < EDITS; edit++) {
        game_set(&self.game, vx_i3(edit, 40, 0), stone);
        game_step(&self.game);
        for (int i = 0; i < BETWEEN; i++)
            journal_actor_change(&self);
    }
    steps(&self, 1);
    self.game.loader_def.tends_journal = true;
    restart(&self);
    steps(&self, 2);
    assert_in_range(records(&self, VX_TABLE_JOURNAL), EDITS + 1, EDITS * BETWEEN - 1);
    restart(&self);
    assert_true(vx_save_journal(self.game.save)->purged > 0);
    steps(&self, 10);
    assert_int_equal(records(&self, VX_TABLE_JOURNAL), EDITS);
    restart(&self);
    assert_true(vx_save_journal(self.game.save)->purged == VX_JOURNAL_ALL_PURGED);
    assert_int_equal(game_get(&self.game, vx_i3(EDITS - 1, 40, 0)), stone);
    crash(&self);
}

TEST(a_flush_is_spread_and_misses_nobody_while_others_go) {
    enum { ACTORS = 3 * VX_ACTORS_PER_STEP, MOVED_TO = 77 };
    host self;
    open_host(&self);
    self.max_actors = ACTORS;
    restart(&self);
    for (int i = 0; i < ACTORS; i++)
        spawn(&self, place(0, 1));
    steps(&self, 1);
    VX_EACH (actor, &self.level->actors)
        (*actor)->motion.position = place(0, MOVED_TO);
    size_t left = SIZE_MAX, calls = 1;
    for (; !vx_actor_store_flush_some(self.actor_store, &left); calls++)
        for (int i = 0; i < 100; i++)
            vx_level_destroy_actor(self.level, self.level->actors.items[i]);
    assert_int_equal(calls, 3);
    VX_EACH (actor, &self.level->actors)
        assert_int_equal(vx_actor_store_find(self.actor_store, (*actor)->id)->position.offset.x,
                         MOVED_TO);
    crash(&self);
}

TEST(crowded_chunks_unload_one_in_a_step) {
    host self;
    open_host(&self);
    self.max_actors = (size_t)ROW * VX_ACTORS_PER_STEP;
    restart(&self);
    for (int chunk = 0; chunk < ROW; chunk++) {
        if (chunk)
            hold(&self, chunk);
        for (int i = 0; i < VX_ACTORS_PER_STEP; i++)
            spawn(&self, place(chunk, i));
    }
    for (int chunk = 0; chunk < ROW; chunk++)
        release(&self, chunk);
    for (int step = 0; step < UNLOAD_STEPS + ROW; step++) {
        const size_t before = self.level->actors.count;
        steps(&self, 1);
        assert_in_range(before - self.level->actors.count, 0, VX_ACTORS_PER_STEP);
    }
    assert_int_equal(self.level->actors.count, 0);
    crash(&self);
}

static void disturb(host *self, vx_random *random) {
    const vx_actor_list *actors = &self->level->actors;
    vx_actor *actor = actors->items[vx_random_below(random, (uint32_t)actors->count)];
    vx_motion motion = actor->motion;
    motion.position = place((int)vx_random_below(random, ROW),
                            vx_random_below(random, 2) ? 0 : VX_UNITS_PER_CHUNK - 1);
    if (vx_random_below(random, 2))
        vx_level_warp(self->level, actor, &motion);
    else
        actor->motion = motion;
    vx_level_note_move(self->level, actor);
}

TEST(each_exists_once_through_moves_unloads_and_crashes) {
    enum { ACTORS = 24, ROUNDS = 1500, CRASH_EVERY = 151 };
    host self;
    open_host(&self);
    for (int i = 0; i < ACTORS; i++)
        fill_purse(&self, spawn(&self, place(i % ROW, 0))->id, (purse){i + 1, 0});
    vx_random random = {7};
    bool held[ROW] = {0};
    int departures = 0; /* rounds that left fewer actors loaded */
    for (int round = 1; round <= ROUNDS; round++) {
        int chunk = (int)vx_random_below(&random, ROW);
        if (held[chunk])
            release(&self, chunk);
        else
            vx_loader_hold(self.game.loader, place(chunk, 0).chunk, 0);
        held[chunk] = !held[chunk];
        for (int i = 0; i < 3 && self.level->actors.count > 0; i++)
            disturb(&self, &random);
        const size_t loaded = self.level->actors.count;
        steps(&self, 1 + (int)vx_random_below(&random, 4));
        departures += self.level->actors.count < loaded;
        assert_int_equal(records(&self, VX_TABLE_ACTORS), ACTORS);
        if (round % CRASH_EVERY == 0) {
            crash(&self);
            start(&self);
            memset(held, 0, sizeof held);
        }
    }
    for (int chunk = 0; chunk < ROW; chunk++)
        hold(&self, chunk);
    assert_true(departures >= 100);
    assert_int_equal(self.level->actors.count, ACTORS);
    for (int id = 1; id <= ACTORS; id++)
        assert_int_equal(purse_of(&self, (vx_actor_id)id, 0)->coins, id);
    crash(&self);
}

TEST(what_a_missing_mod_stored_comes_back_with_it) {
    host self;
    open_host(&self);
    hold(&self, 0);
    assert_ok(vx_component_attach(self.level, spawn(&self, place(0, 0)), 1, &(purse){3, 4}));
    fill_purse(&self, 1, (purse){1, 2});
    steps(&self, 1);

    self.lacks_pouch = self.lacks_gems = true;
    restart(&self);
    assert_int_equal(purse_of(&self, 1, 0)->gems, 0);
    fill_purse(&self, 1, (purse){500, 0});
    steps(&self, 1);

    self.refuses_riches = true;
    restart(&self);
    assert_int_equal(purse_of(&self, 1, 0)->coins, 0);
    assert_true(test_log_has("the saved mod:purse of a mod:box is kept, but not used: too rich"));
    actor_of(&self, 1)->motion.position = place(0, 8);
    vx_level_note_move(self.level, actor_of(&self, 1));
    steps(&self, MOVEMENT_STEPS);

    self.lacks_class = true;
    restart(&self);
    steps(&self, MOVEMENT_STEPS);
    assert_fails(vx_actor_store_check_dormant(self.actor_store, 1), VX_ERR_NOT_FOUND,
                 "mod:box is missing");

    self.lacks_class = self.lacks_pouch = self.lacks_gems = self.refuses_riches = false;
    restart(&self);
    assert_int_equal(actor_of(&self, 1)->motion.position.offset.x, 8);
    assert_memory_equal(purse_of(&self, 1, 0), (&(purse){500, 2}), sizeof(purse));
    assert_memory_equal(purse_of(&self, 1, 1), (&(purse){3, 4}), sizeof(purse));
    crash(&self);
}

TEST(only_differences_from_the_class_are_kept) {
    host self;
    open_host(&self);
    hold(&self, 0);
    fill_purse(&self, spawn(&self, place(0, 0))->id, (purse){0, 9});
    vx_component_detach(self.level, spawn(&self, place(0, 0)), 0);
    spawn(&self, place(0, 0));
    steps(&self, 1);
    vx_component_enable(self.level, actor_of(&self, 3), 0, false);
    steps(&self, 1);
    self.class_coins = 40;
    restart(&self);
    assert_memory_equal(purse_of(&self, 1, 0), (&(purse){40, 9}), sizeof(purse));
    assert_null(purse_of(&self, 2, 0));
    const vx_component_store *store = &self.level->stores[0];
    uint32_t index = vx_component_place(store, actor_of(&self, 3)) - 1;
    assert_false(vx_component_active(&store->entries.items[index]));
    crash(&self);
}

TEST(actors_over_the_cap_wait_for_room) {
    host self;
    open_host(&self);
    for (int i = 0; i < 3; i++)
        spawn(&self, place(0, i));
    steps(&self, 1);
    self.max_actors = 2;
    restart(&self);
    assert_fails(vx_actor_store_check_dormant(self.actor_store, 3), VX_ERR_LIMIT,
                 "limit of 2 actors");
    vx_level_destroy_actor(self.level, actor_of(&self, 1));
    steps(&self, 64);
    assert_int_equal(actor_of(&self, 3)->motion.position.offset.x, 2);
    assert_int_equal(records(&self, VX_TABLE_ACTORS), 2);
    crash(&self);
}

TEST(a_removed_class_leaves_its_actors_dormant) {
    host self;
    open_host(&self);
    hold(&self, 0);
    fill_purse(&self, spawn(&self, place(0, 0))->id, (purse){7, 0});
    spawn(&self, place(0, 0));
    vx_class *box;
    assert_ok(vx_factory_find_class(&self.factory, "mod:box", &box));
    vx_actor_store_unload_class(self.actor_store, box);
    assert_ok(vx_factory_remove_class(&self.factory, box));
    assert_int_equal(self.level->actors.count, 0);
    assert_int_equal(wake_all(&self), 0);
    assert_ok(vx_actor_store_discard(self.actor_store, 2));
    add_class(&self);
    assert_int_equal(wake_all(&self), 1);
    assert_int_equal(purse_of(&self, 1, 0)->coins, 7);
    assert_fails(vx_actor_store_discard(self.actor_store, 1), VX_ERR_NOT_FOUND, "not dormant");
    assert_int_equal(records(&self, VX_TABLE_ACTORS), 1);
    crash(&self);
}

TEST(a_record_from_a_newer_release_is_left_alone) {
    host self;
    open_host(&self);
    vx_loader_put_actor(self.game.loader, place(0, 0).chunk, 9, (vx_bytes){(uint8_t[]){2}, 1});
    steps(&self, 1);
    restart(&self);
    steps(&self, 1);
    assert_true(test_log_has("actor 9 is kept, but left out: its record is from a newer release"));
    assert_int_equal(records(&self, VX_TABLE_ACTORS), 1);
    crash(&self);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(neighbours_save_their_movement_together_and_a_crowd_over_several_steps),
        cmocka_unit_test(an_actor_leaves_and_returns_with_its_chunk),
        cmocka_unit_test(changes_are_in_their_steps_commit_but_movement_waits),
        cmocka_unit_test(actors_that_change_in_every_step_do_not_grow_the_database),
        cmocka_unit_test(actor_changes_of_the_first_release_leave_the_journal_and_edits_stay),
        cmocka_unit_test(a_flush_is_spread_and_misses_nobody_while_others_go),
        cmocka_unit_test(crowded_chunks_unload_one_in_a_step),
        cmocka_unit_test(each_exists_once_through_moves_unloads_and_crashes),
        cmocka_unit_test(what_a_missing_mod_stored_comes_back_with_it),
        cmocka_unit_test(only_differences_from_the_class_are_kept),
        cmocka_unit_test(actors_over_the_cap_wait_for_room),
        cmocka_unit_test(a_removed_class_leaves_its_actors_dormant),
        cmocka_unit_test(a_record_from_a_newer_release_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
