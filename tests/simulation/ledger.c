/* It follows each step's changes. After a crash the world must be as it was after one of those
 * steps, and no earlier one than anybody was promised. */
#include <inttypes.h>

#include "server/accounts/authors.h"
#include "server/parts.h"
#include "server/scripts/scripts.h"
#include "simulation.h"
#include "world/storage/keys.h"

static sim_cell *cell_at(const sim_ledger *ledger, vx_ivec3 at) {
    return vx_map_get(&ledger->cells, vx_key_ivec3(at));
}

static void check_block(const sim_cell *cell, vx_block found) {
    if (found != cell->block)
        sim_fail("block %d %d %d is %u and should be %u", cell->at.x, cell->at.y, cell->at.z, found,
                 cell->block);
}

static void note_edit(simulation *sim, vx_block_change change) {
    sim_ledger *ledger = &sim->ledger;
    sim_cell *cell = cell_at(ledger, change.at);
    if (!cell) {
        cell = vx_copy(&(sim_cell){change.at, change.before}, sizeof *cell);
        vx_map_put(&ledger->cells, vx_key_ivec3(change.at), cell);
    }
    check_block(cell, change.before);
    cell->block = change.after;
    const bool by_player = change.author != VX_AUTHOR_SERVER && change.author < VX_AUTHOR_ROLLBACK;
    vx_array_push(
        &ledger->entries,
        (sim_entry){SIM_EDIT, vx_game_tick(sim->server->worlds->main), change,
                    .counted = by_player && vx_scripts_find(sim->server->scripts, "sim")});
    sim->counts->edits++;
}

static void check_loaded_blocks(simulation *sim) {
    const vx_world *world = sim->server->worlds->main->world;
    if (sim->ledger.checked_epoch == world->chunk_epoch)
        return;
    sim->ledger.checked_epoch = world->chunk_epoch;
    VX_MAP_EACH (entry, &sim->ledger.cells) {
        const sim_cell *cell = entry->value;
        vx_block found;
        if (vx_world_block(world, cell->at, &found))
            check_block(cell, found);
    }
}

static bool exists(const sim_ledger *ledger, vx_actor_id id) {
    VX_EACH (actor, &ledger->actors)
        if (*actor == id)
            return true;
    return false;
}

static void check_level(const simulation *sim) {
    const vx_level *level = vx_game_level(sim->server->worlds->main);
    VX_EACH (actor, &level->actors) {
        if (vx_level_find(level, (*actor)->id) != *actor)
            sim_fail("actor %" PRIu64 " is in the level twice", (*actor)->id);
        if ((*actor)->persistent && !exists(&sim->ledger, (*actor)->id))
            sim_fail("actor %" PRIu64 " is in the level, and should not exist", (*actor)->id);
    }
    VX_EACH (id, &sim->ledger.actors) {
        const vx_stored_actor *stored =
            vx_actor_store_find(sim->server->worlds->main->actor_store, *id);
        if (stored && !vx_level_find(level, *id) &&
            vx_world_chunk(level->world, stored->position.chunk) &&
            vx_actor_store_check_dormant(sim->server->worlds->main->actor_store, *id) == VX_OK)
            sim_fail("actor %" PRIu64 " has not come back with its chunk", *id);
    }
}

void sim_ledger_step(simulation *sim) {
    VX_EACH (change, &sim->server->worlds->main->world->changes)
        note_edit(sim, *change);
    check_loaded_blocks(sim);
    check_level(sim);
}

static void set_existence(sim_ledger *ledger, vx_actor_id id, bool born) {
    if (exists(ledger, id) == born)
        sim_fail("actor %" PRIu64 " was %s twice", id, born ? "spawned" : "destroyed");
    if (born)
        vx_array_push(&ledger->actors, id);
    for (size_t i = 0; !born && i < ledger->actors.count; i++)
        if (ledger->actors.items[i] == id)
            vx_array_swap_remove(&ledger->actors, i);
}

void sim_ledger_note_actor(simulation *sim, int kind, const json_t *answer) {
    sim_entry entry = {kind, vx_game_tick(sim->server->worlds->main) + 1,
                       .actor = (vx_actor_id)json_integer_value(json_object_get(answer, "id"))};
    const json_t *position = json_object_get(answer, "position");
    for (size_t axis = 0; axis < json_array_size(position); axis++)
        entry.change.at.v[axis] = (int32_t)floor(json_number_value(json_array_get(position, axis)));
    if (kind != SIM_MOVE)
        set_existence(&sim->ledger, entry.actor, kind == SIM_BIRTH);
    vx_array_push(&sim->ledger.entries, entry);
    sim->counts->actors_spawned += kind == SIM_BIRTH;
    sim->counts->actors_destroyed += kind == SIM_DEATH;
}

uint64_t sim_ledger_claim(simulation *sim, size_t first, vx_ivec3 at, uint32_t author) {
    for (size_t i = first; i < sim->ledger.entries.count; i++) {
        sim_entry *entry = &sim->ledger.entries.items[i];
        if (entry->kind == SIM_EDIT && !entry->claimed && entry->change.author == author &&
            vx_i3_equal(entry->change.at, at)) {
            entry->claimed = true;
            return entry->tick;
        }
    }
    sim_fail("an edit of %d %d %d was accepted, and never made", at.x, at.y, at.z);
}

void sim_ledger_promise(simulation *sim, uint64_t tick) {
    sim->ledger.promised_tick = VX_MAX(sim->ledger.promised_tick, tick);
}

static void take_back_after(simulation *sim, uint64_t tick) {
    sim_ledger *ledger = &sim->ledger;
    while (ledger->entries.count && ledger->entries.items[ledger->entries.count - 1].tick > tick) {
        const sim_entry lost = ledger->entries.items[--ledger->entries.count];
        if (lost.tick <= ledger->promised_tick)
            sim_fail("the world is back at step %" PRIu64 ", and step %" PRIu64
                     " was reported saved",
                     tick, lost.tick);
        if (lost.kind == SIM_EDIT)
            cell_at(ledger, lost.change.at)->block = lost.change.before;
        else if (lost.kind != SIM_MOVE)
            set_existence(ledger, lost.actor, lost.kind == SIM_DEATH);
        sim->counts->edits_lost_unreported += lost.kind == SIM_EDIT;
    }
    ledger->promised_tick = tick;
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

static void check_stored_actors(const simulation *sim) {
    stock found = {.ledger = &sim->ledger};
    const vx_store_key first = vx_number_key(0);
    SIM_OK(vx_store_scan(vx_game_store(sim->server->worlds->main), VX_TABLE_ACTORS,
                         vx_store_key_bytes(&first), 0, count_stored, &found));
    VX_EACH (id, &sim->ledger.actors)
        if (!vx_map_remove(&found.seen, vx_key_number(*id)))
            sim_fail("actor %" PRIu64 " is lost", *id);
    VX_MAP_EACH (entry, &found.seen)
        sim_fail("actor %" PRIu64 " is stored, and should not exist", entry->key.low);
    vx_map_free(&found.seen);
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
        const long stored = stored_count(vx_game_store(sim->server->worlds->main), owner);
        if (stored != expected)
            sim_fail("the mod has %ld edits for owner %u, and the world %ld", stored, owner,
                     expected);
    }
}

void sim_ledger_check_store(simulation *sim) {
    check_stored_actors(sim);
    check_mod_data(sim);
}

void sim_ledger_resume(simulation *sim) {
    take_back_after(sim, vx_game_tick(sim->server->worlds->main));
    sim->ledger.checked_epoch = 0;
    sim_ledger_check_store(sim);
}

void sim_ledger_free(sim_ledger *ledger) {
    VX_MAP_EACH (entry, &ledger->cells)
        free(entry->value);
    vx_map_free(&ledger->cells);
    vx_array_free(&ledger->entries);
    vx_array_free(&ledger->actors);
}
