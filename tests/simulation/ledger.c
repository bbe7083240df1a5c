/* It follows each step's changes. After a crash all worlds must be as they were after one of those
 * steps, and no earlier one than anybody was promised. */
#include <inttypes.h>

#include "server/accounts/authors.h"
#include "server/parts.h"
#include "server/scripts/scripts.h"
#include "simulation.h"
#include "world/storage/keys.h"

sim_world *sim_ledger_world(simulation *sim, uint32_t number) {
    sim_ledger *ledger = &sim->ledger;
    while (ledger->worlds.count <= number) {
        sim_world *world = VX_NEW(sim_world);
        world->number = (uint32_t)ledger->worlds.count;
        vx_array_push(&ledger->worlds, world);
    }
    return ledger->worlds.items[number];
}

void sim_ledger_clear_world(sim_world *world) {
    VX_MAP_EACH (entry, &world->cells)
        free(entry->value);
    vx_map_free(&world->cells);
    vx_array_free(&world->actors);
    *world = (sim_world){.number = world->number};
}

void sim_ledger_add(simulation *sim, sim_entry entry) {
    entry.tick = sim_tick(sim);
    vx_array_push(&sim->ledger.entries, entry);
}

static sim_cell *cell_at(const sim_world *world, vx_ivec3 at) {
    return vx_map_get(&world->cells, vx_key_ivec3(at));
}

static sim_cell *add_cell(sim_world *world, sim_cell cell) {
    sim_cell *added = vx_copy(&cell, sizeof cell);
    vx_map_put(&world->cells, vx_key_ivec3(cell.at), added);
    return added;
}

static void check_block(const sim_world *world, const sim_cell *cell, vx_block found) {
    if (found != cell->block)
        sim_fail("block %d %d %d of world %u is %u and should be %u", cell->at.x, cell->at.y,
                 cell->at.z, world->number, found, cell->block);
}

static void note_edit(simulation *sim, sim_world *world, vx_block_change change) {
    sim_cell *cell = cell_at(world, change.at);
    if (!cell)
        cell = add_cell(world, (sim_cell){change.at, change.before});
    check_block(world, cell, change.before);
    cell->block = change.after;
    const bool by_player = change.author != VX_AUTHOR_SERVER && change.author < VX_AUTHOR_MOD;
    const bool counted = by_player && vx_scripts_find(sim->server->scripts, "sim");
    sim_ledger_add(sim, (sim_entry){SIM_EDIT, .world = world->number, change, .counted = counted});
    sim->counts->edits++;
}

static void check_loaded_blocks(sim_world *world, const vx_world *real) {
    if (world->checked_epoch == real->chunk_epoch)
        return;
    world->checked_epoch = real->chunk_epoch;
    VX_MAP_EACH (entry, &world->cells) {
        const sim_cell *cell = entry->value;
        vx_block found;
        if (vx_world_block(real, cell->at, &found))
            check_block(world, cell, found);
    }
}

static bool exists(const sim_world *world, vx_actor_id id) {
    VX_EACH (actor, &world->actors)
        if (*actor == id)
            return true;
    return false;
}

static void check_level(const sim_world *world, const vx_game *game) {
    const vx_level *level = vx_game_level(game);
    VX_EACH (actor, &level->actors) {
        if (vx_level_find(level, (*actor)->id) != *actor)
            sim_fail("actor %" PRIu64 " is in the level twice", (*actor)->id);
        if ((*actor)->persistent && !exists(world, (*actor)->id))
            sim_fail("actor %" PRIu64 " is in world %u, and should not exist", (*actor)->id,
                     world->number);
    }
    VX_EACH (id, &world->actors) {
        const vx_stored_actor *stored = vx_actor_store_find(game->actor_store, *id);
        if (stored && !vx_level_find(level, *id) &&
            vx_world_chunk(level->world, stored->position.chunk) &&
            vx_actor_store_check_dormant(game->actor_store, *id) == VX_OK)
            sim_fail("actor %" PRIu64 " has not come back with its chunk", *id);
    }
}

void sim_ledger_step(simulation *sim) {
    sim_list_step(sim);
    VX_EACH (game, &sim_worlds(sim)->common.games) {
        sim_world *world = sim_ledger_world(sim, (*game)->record->number);
        VX_EACH (change, &(*game)->world->changes)
            note_edit(sim, world, *change);
        check_loaded_blocks(world, (*game)->world);
        check_level(world, *game);
    }
    sim_travellers_step(sim);
}

static void set_existence(sim_world *world, vx_actor_id id, bool born) {
    if (exists(world, id) == born)
        sim_fail("actor %" PRIu64 " was %s twice", id, born ? "spawned" : "destroyed");
    if (born)
        vx_array_push(&world->actors, id);
    for (size_t i = 0; !born && i < world->actors.count; i++)
        if (world->actors.items[i] == id)
            vx_array_swap_remove(&world->actors, i);
}

void sim_ledger_note_actor(simulation *sim, uint32_t world, int kind, const json_t *answer) {
    sim_entry entry = {kind, sim_tick(sim) + 1, world,
                       .actor = (vx_actor_id)json_integer_value(json_object_get(answer, "id"))};
    const json_t *position = json_object_get(answer, "position");
    for (size_t axis = 0; axis < json_array_size(position); axis++)
        entry.change.at.v[axis] = (int32_t)floor(json_number_value(json_array_get(position, axis)));
    if (kind != SIM_MOVE)
        set_existence(sim_ledger_world(sim, world), entry.actor, kind == SIM_BIRTH);
    vx_array_push(&sim->ledger.entries, entry);
    sim->counts->actors_spawned += kind == SIM_BIRTH;
    sim->counts->actors_destroyed += kind == SIM_DEATH;
}

uint64_t sim_ledger_claim(simulation *sim, const sim_request *request, uint32_t author) {
    const vx_ivec3 at = request->at;
    for (size_t i = request->entries_before; i < sim->ledger.entries.count; i++) {
        sim_entry *entry = &sim->ledger.entries.items[i];
        if (entry->kind != SIM_EDIT || entry->claimed || entry->change.author != author ||
            !vx_i3_equal(entry->change.at, at))
            continue;
        const char *world = sim_ledger_world(sim, entry->world)->listing.record.name;
        if (request->world[0] && strcmp(request->world, world) != 0)
            sim_fail("an edit for the world %s was made in %s", request->world, world);
        entry->claimed = true;
        return entry->tick;
    }
    sim_fail("an edit of %d %d %d was accepted, and never made", at.x, at.y, at.z);
}

void sim_ledger_promise(simulation *sim, uint64_t tick) {
    sim->ledger.promised_tick = VX_MAX(sim->ledger.promised_tick, tick);
}

/* Of an entry that changes what a world holds. */
static void take_back(sim_world *world, const sim_entry *entry) {
    if (entry->kind == SIM_EDIT)
        cell_at(world, entry->change.at)->block = entry->change.before;
    else if (entry->kind == SIM_BIRTH || entry->kind == SIM_DEATH)
        set_existence(world, entry->actor, entry->kind == SIM_DEATH);
    else if (entry->kind == SIM_CHEST_COINS)
        world->coins -= entry->coins;
}

static void take_back_after(simulation *sim, uint64_t tick) {
    sim_ledger *ledger = &sim->ledger;
    while (ledger->entries.count && ledger->entries.items[ledger->entries.count - 1].tick > tick) {
        const sim_entry lost = ledger->entries.items[--ledger->entries.count];
        if (lost.tick <= ledger->promised_tick)
            sim_fail("the server is back at step %" PRIu64 ", and step %" PRIu64
                     " was reported saved",
                     tick, lost.tick);
        take_back(sim_ledger_world(sim, lost.world), &lost);
        sim_list_take_back(sim, &lost);
        sim_travellers_take_back(sim, &lost);
        sim->counts->edits_lost_unreported += lost.kind == SIM_EDIT;
    }
    ledger->promised_tick = tick;
}

void sim_ledger_copy_world(simulation *sim, uint32_t from, uint32_t to, uint64_t tick) {
    const sim_world *source = sim_ledger_world(sim, from);
    sim_world *copy = sim_ledger_world(sim, to);
    VX_MAP_EACH (entry, &source->cells)
        add_cell(copy, *(const sim_cell *)entry->value);
    VX_EACH (id, &source->actors)
        vx_array_push(&copy->actors, *id);
    copy->coins = source->coins;
    const sim_entry *entries = sim->ledger.entries.items;
    for (size_t i = sim->ledger.entries.count; i-- > 0 && entries[i].tick > tick;)
        if (entries[i].world == from)
            take_back(copy, &entries[i]);
    copy->actors_copied = copy->actors.count;
    copy->actors.count = 0;
}

/* A trigger has no body, and stays where it was put. */
static void check_place(const sim_ledger *ledger, vx_actor_id id, const vx_saved_actor *saved) {
    const vx_ivec3 at = vx_pos_block(saved->motion.position);
    vx_ivec3 expected = at;
    VX_EACH (entry, &ledger->entries)
        if (entry->actor == id && entry->kind != SIM_DEATH)
            expected = entry->change.at;
    if (strcmp(saved->class_id.text, "base:trigger") == 0 && !vx_i3_equal(at, expected))
        sim_fail("actor %" PRIu64 " is stored at %d %d %d, and was put at %d %d %d", id, at.x, at.y,
                 at.z, expected.x, expected.y, expected.z);
}

typedef struct stock {
    const sim_ledger *ledger;
    vx_map seen;
} stock;

static vx_err count_stored(void *user, const vx_record *record) {
    stock *found = user;
    uint64_t id = 0;
    vx_saved_actor saved;
    if (record->damage || !vx_key_part(record->key, VX_CHUNK_KEY_SIZE, VX_ACTOR_KEY_SIZE, &id) ||
        vx_read_actor(record->value, &saved))
        sim_fail("an actor's record is damaged");
    if (vx_map_put(&found->seen, vx_key_number(id), found))
        sim_fail("actor %" PRIu64 " is stored twice", id);
    check_place(found->ledger, id, &saved);
    return VX_OK;
}

static vx_map stored_actors(const simulation *sim, const sim_world *world) {
    stock found = {.ledger = &sim->ledger};
    const vx_store_key first = vx_number_key(0);
    vx_store *store = vx_store_of_world(vx_common_store(&sim_worlds(sim)->common), world->number);
    SIM_OK(
        vx_store_scan(store, VX_TABLE_ACTORS, vx_store_key_bytes(&first), 0, count_stored, &found));
    vx_store_release(store);
    return found.seen;
}

void sim_ledger_adopt_actors(simulation *sim, sim_world *world) {
    vx_map stored = stored_actors(sim, world);
    if (stored.count != world->actors_copied)
        sim_fail("world %u begins with %zu actors, and should with %zu", world->number,
                 (size_t)stored.count, world->actors_copied);
    VX_MAP_EACH (entry, &stored) {
        VX_EACH (other, &sim->ledger.worlds)
            if (exists(*other, entry->key.low))
                sim_fail("actor %" PRIu64 " was copied with its id", entry->key.low);
        vx_array_push(&world->actors, entry->key.low);
    }
    vx_map_free(&stored);
}

static void check_stored_actors(const simulation *sim, const sim_world *world) {
    vx_map stored = stored_actors(sim, world);
    VX_EACH (id, &world->actors)
        if (!vx_map_remove(&stored, vx_key_number(*id)))
            sim_fail("actor %" PRIu64 " of world %u is lost", *id, world->number);
    VX_MAP_EACH (entry, &stored)
        sim_fail("actor %" PRIu64 " is stored in world %u, and should not exist", entry->key.low,
                 world->number);
    vx_map_free(&stored);
}

static long stored_count(vx_store *store, uint32_t owner) {
    vx_mod_data data = {0};
    SIM_OK(vx_mod_data_read(store, owner, &data));
    const vx_data_entry *entry =
        vx_text_index_get(&vx_mod_data_bucket(&data, "sim")->entries, "edits");
    const long count = entry ? strtol(entry->value, NULL, 10) : 0;
    vx_mod_data_free(&data);
    return count;
}

/* The mod counts each edit for its author, and for all, who are owner 0. */
static void check_mod_data(const simulation *sim) {
    for (uint32_t owner = 0; owner <= SIM_MAX_PLAYERS; owner++) {
        long expected = 0;
        VX_EACH (entry, &sim->ledger.entries)
            expected += entry->counted && (!owner || entry->change.author == owner);
        const long stored = stored_count(vx_common_store(&sim_worlds(sim)->common), owner);
        if (stored != expected)
            sim_fail("the mod has %ld edits for owner %u, and the world %ld", stored, owner,
                     expected);
    }
}

void sim_ledger_check_store(simulation *sim) {
    VX_EACH (world, &sim->ledger.worlds)
        if (sim_world_is_kept(*world))
            check_stored_actors(sim, *world);
    sim_list_check_store(sim);
    check_mod_data(sim);
}

void sim_ledger_resume(simulation *sim) {
    take_back_after(sim, sim_tick(sim));
    sim_list_resume(sim);
    sim_travellers_resume(sim);
    sim_ledger_check_store(sim);
}

void sim_ledger_free(sim_ledger *ledger) {
    VX_EACH (world, &ledger->worlds) {
        sim_ledger_clear_world(*world);
        free(*world);
    }
    for (int i = 0; i < SIM_MAX_PLAYERS; i++)
        vx_array_free(&ledger->travellers[i].purses);
    vx_array_free(&ledger->worlds);
    vx_array_free(&ledger->entries);
}
