/* The ledger's players and coins. No step may make or lose a coin, but for those that the mod
 * mints, and those that go with a world when it is copied or purged. */
#include "server/accounts/players.h"
#include "simulation.h"

enum { MAX_PURSES = 32 };

/* A player's records, with all that is waiting for a commit. */
typedef struct stored {
    bool known;
    uint32_t world;
    sim_purse purses[MAX_PURSES]; /* the first is the one in use */
    size_t count;
} stored;

static void add_purse(simulation *sim, stored *found, vx_group group, const vx_writer *record) {
    vx_belongings belongings;
    SIM_OK(vx_belongings_read(&belongings, vx_game_items(sim_worlds(sim)->main), false,
                              vx_writer_bytes(record), VX_CREATIVE));
    for (size_t i = 0; i < found->count; i++)
        if (vx_group_equal(&found->purses[i].group, &group))
            sim_fail("a player has two inventories in the group %s", group.name);
    VX_ASSERT(found->count < MAX_PURSES);
    found->purses[found->count++] = (sim_purse){group, vx_inventory_count(belongings.main, NULL)};
    vx_belongings_free(&belongings);
}

static stored read_stored(simulation *sim, const char *name) {
    vx_store *store = vx_common_store(&sim_worlds(sim)->common);
    vx_public_key key;
    char spelling[VX_MAX_NAME + 1];
    vx_player record = {0};
    vx_err err = vx_name_read(store, name, &key, spelling);
    if (!err)
        err = vx_player_read(store, &key, &record);
    if (err == VX_ERR_NOT_FOUND)
        return (stored){0};
    SIM_OK(err);
    SIM_OK(vx_parked_read(store, record.number, &record.parked));
    if (vx_parked_place_in(&record.parked, record.world))
        sim_fail("%s has two places in world %u", name, record.world);
    stored found = {true, .world = record.world};
    add_purse(sim, &found, record.group, &record.belongings);
    VX_EACH (parked, &record.parked.belongings)
        add_purse(sim, &found, parked->group, &parked->belongings);
    vx_player_free(&record);
    return found;
}

static sim_purse *purse_of(sim_traveller *traveller, const vx_group *group) {
    VX_EACH (purse, &traveller->purses)
        if (vx_group_equal(&purse->group, group))
            return purse;
    vx_array_push(&traveller->purses, (sim_purse){*group, 0});
    return &traveller->purses.items[traveller->purses.count - 1];
}

/* What is parked for a world alone goes when that is purged. */
static long gain_of(simulation *sim, const stored *found, const sim_purse *purse) {
    for (size_t i = 0; i < found->count; i++)
        if (vx_group_equal(&found->purses[i].group, &purse->group))
            return found->purses[i].coins - purse->coins;
    uint32_t world;
    return vx_group_is_of_one_world(&purse->group, &world) &&
                   !sim_world_is_kept(sim_ledger_world(sim, world))
               ? 0
               : -purse->coins;
}

static bool has_moved(const sim_traveller *traveller, const stored *found) {
    return traveller->known != found->known || traveller->world != found->world ||
           !vx_group_equal(&traveller->group, &found->purses[0].group);
}

static void follow_move(simulation *sim, unsigned index, const stored *found) {
    sim_traveller *traveller = &sim->ledger.travellers[index];
    sim_ledger_add(sim, (sim_entry){SIM_TRAVEL, .world = traveller->world, .traveller = traveller,
                                    .was_known = traveller->known, .group = traveller->group});
    if (traveller->known) {
        sim->counts->moves++;
        sim->counts->moves_of_released_clients += sim->players[index].released;
        sim->counts->moves_between_groups +=
            !vx_group_equal(&traveller->group, &found->purses[0].group);
    }
    traveller->known = found->known;
    traveller->world = found->world;
    traveller->group = found->purses[0].group;
}

/* Returns what they have gained. */
static long follow_purses(simulation *sim, sim_traveller *traveller, const stored *found) {
    long total = 0;
    for (size_t i = 0; i < found->count; i++)
        purse_of(traveller, &found->purses[i].group);
    VX_EACH (purse, &traveller->purses) {
        const long gain = gain_of(sim, found, purse);
        if (gain)
            sim_ledger_add(sim, (sim_entry){SIM_PURSE, .traveller = traveller,
                                            .group = purse->group, .coins = gain});
        purse->coins += gain;
        total += gain;
        sim->counts->coins_moved += gain < 0 ? (uint64_t)-gain : 0;
    }
    return total;
}

/* One who plays is in one world, and their record says the same as they do. */
static void check_avatar(const simulation *sim, const char *name, const stored *found) {
    unsigned actors = 0, avatars = 0;
    VX_EACH (game, &sim_worlds(sim)->common.games) {
        VX_EACH (actor, &vx_game_level(*game)->actors)
            actors += vx_level_find(vx_game_level(*game), (*actor)->id) == *actor &&
                      strcmp((*actor)->name, name) == 0;
        VX_EACH (each, &(*game)->players) {
            const vx_avatar *avatar = *each;
            if (avatar->state != VX_AVATAR_PLAYING || strcmp(avatar->identity.name, name) != 0)
                continue;
            avatars++;
            if (avatar->game != *game || found->world != (*game)->record->number)
                sim_fail("%s plays in world %u, and is stored in %u", name, (*game)->record->number,
                         found->world);
            if (vx_inventory_count(avatar->belongings.main, NULL) != found->purses[0].coins)
                sim_fail("%s does not have the %ld coins that are stored", name,
                         found->purses[0].coins);
        }
    }
    if (actors > 1 || avatars > 1)
        sim_fail("%s has %u actors and %u avatars", name, actors, avatars);
}

/* Returns what it has gained. One that has just been loaded must be as it was left. */
static long follow_chest(simulation *sim, vx_game *game) {
    sim_world *world = sim_ledger_world(sim, game->record->number);
    const bool was_loaded = world->chest_loaded;
    world->chest_loaded = vx_world_chunk(game->world, vx_chunk_of_block(SIM_CHEST)) != NULL;
    if (!world->chest_loaded)
        return 0;
    vx_inventory *chest;
    SIM_OK(vx_block_inventory(&game->active_blocks.inventories, SIM_CHEST, NULL, &chest));
    const long gain = (chest ? (long)vx_inventory_count(chest, NULL) : 0) - world->coins;
    if (gain && !was_loaded)
        sim_fail("the chest of world %u has %ld coins, and should have %ld", world->number,
                 world->coins + gain, world->coins);
    if (gain)
        sim_ledger_add(sim, (sim_entry){SIM_CHEST_COINS, .world = world->number, .coins = gain});
    world->coins += gain;
    return gain;
}

static long newly_minted(const simulation *sim) {
    /* Not vx_mod_data_bucket(), which would add one that a replay lacks. */
    const vx_data_bucket *bucket =
        vx_map_get(&sim_worlds(sim)->common.mod_data.buckets, vx_key_string("sim"));
    const vx_data_entry *entry = bucket ? vx_text_index_get(&bucket->entries, "minted") : NULL;
    return (entry ? strtol(entry->value, NULL, 10) : 0) - sim->ledger.minted;
}

void sim_travellers_step(simulation *sim) {
    long gained = 0;
    for (unsigned i = 0; i < sim->player_count; i++) {
        const stored found = read_stored(sim, sim->players[i].name);
        check_avatar(sim, sim->players[i].name, &found);
        if (has_moved(&sim->ledger.travellers[i], &found))
            follow_move(sim, i, &found);
        gained += follow_purses(sim, &sim->ledger.travellers[i], &found);
    }
    VX_EACH (game, &sim_worlds(sim)->common.games)
        gained += follow_chest(sim, *game);
    const long minted = newly_minted(sim);
    if (gained != minted)
        sim_fail("the total of coins has changed by %ld", gained - minted);
    if (minted)
        sim_ledger_add(sim, (sim_entry){SIM_MINT, .coins = minted});
    sim->ledger.minted += minted;
}

void sim_travellers_take_back(simulation *sim, const sim_entry *entry) {
    if (entry->kind == SIM_MINT) {
        sim->ledger.minted -= entry->coins;
    } else if (entry->kind == SIM_PURSE) {
        purse_of(entry->traveller, &entry->group)->coins -= entry->coins;
    } else if (entry->kind == SIM_TRAVEL) {
        entry->traveller->known = entry->was_known;
        entry->traveller->world = entry->world;
        entry->traveller->group = entry->group;
        sim->counts->moves_lost_unreported += entry->was_known;
    }
}

void sim_travellers_resume(simulation *sim) {
    for (unsigned i = 0; i < sim->player_count; i++) {
        const char *name = sim->players[i].name;
        sim_traveller *traveller = &sim->ledger.travellers[i];
        const stored found = read_stored(sim, name);
        if (has_moved(traveller, &found))
            sim_fail("%s is in world %u of the group %s, and should be in %u of %s", name,
                     found.world, found.purses[0].group.name, traveller->world,
                     traveller->group.name);
        const size_t entries = sim->ledger.entries.count;
        follow_purses(sim, traveller, &found);
        if (sim->ledger.entries.count != entries)
            sim_fail("%s has other coins than at that step", name);
    }
    if (newly_minted(sim))
        sim_fail("the mint is not as it was at that step");
}
