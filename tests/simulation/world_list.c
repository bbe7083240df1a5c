/* The ledger's list of worlds: which there are, under what name and in what stage. */
#include "simulation.h"
#include "world/transfer/world_jobs.h"

bool sim_world_is_kept(const sim_world *world) {
    const vx_world_stage stage = world->listing.record.stage;
    return world->listing.exists && (stage == VX_WORLD_READY || stage == VX_WORLD_SET_ASIDE);
}

static sim_listing listing_of(const simulation *sim, uint32_t number) {
    const vx_world_entry *entry = vx_worlds_numbered(sim_worlds(sim), number);
    return entry ? (sim_listing){true, entry->record} : (sim_listing){0};
}

static bool is_same(const sim_listing *a, const sim_listing *b) {
    return a->exists == b->exists &&
           (!a->exists ||
            (a->record.stage == b->record.stage && a->record.temporary == b->record.temporary &&
             strcmp(a->record.name, b->record.name) == 0 &&
             strcmp(a->record.group, b->record.group) == 0));
}

static void follow(simulation *sim, sim_world *world) {
    const sim_listing before = world->listing, now = listing_of(sim, world->number);
    if (is_same(&before, &now))
        return;
    sim_ledger_add(sim, (sim_entry){SIM_LISTING, .world = world->number, .listing_before = before});
    world->listing.exists = now.exists;
    if (now.exists)
        world->listing = now;
    if (sim_world_is_kept(world) && (!before.exists || before.record.stage == VX_WORLD_MAKING))
        sim_ledger_adopt_actors(sim, world);
    sim->counts->worlds_purged += !now.exists;
}

static void know_all_numbers(simulation *sim) {
    VX_EACH (entry, &sim_worlds(sim)->all)
        sim_ledger_world(sim, (*entry)->record.number);
}

void sim_list_step(simulation *sim) {
    know_all_numbers(sim);
    VX_EACH (each, &sim->ledger.worlds) {
        sim_world *world = *each;
        follow(sim, world);
        const vx_world_entry *entry = vx_worlds_numbered(sim_worlds(sim), world->number);
        const bool loaded = entry && entry->game;
        if (world->loaded && !loaded) {
            sim->counts->worlds_unloaded += entry && entry->record.stage == VX_WORLD_READY;
            world->checked_epoch = 0;
            world->chest_loaded = false;
        }
        world->loaded = loaded;
    }
}

void sim_list_take_back(simulation *sim, const sim_entry *entry) {
    sim_world *world = sim_ledger_world(sim, entry->world);
    if (entry->kind != SIM_LISTING)
        return;
    if (!entry->listing_before.exists) /* its number will be given again */
        sim_ledger_clear_world(world);
    world->listing = entry->listing_before;
}

void sim_list_resume(simulation *sim) {
    if (!sim_ledger_world(sim, 0)->listing.record.name[0])
        sim_ledger_world(sim, 0)->listing = listing_of(sim, 0);
    know_all_numbers(sim);
    VX_EACH (each, &sim->ledger.worlds) {
        sim_world *world = *each;
        vx_world_record *record = &world->listing.record;
        if (world->listing.exists && (record->temporary || record->stage == VX_WORLD_MAKING)) {
            sim->counts->temporary_worlds_at_restart += record->stage == VX_WORLD_READY;
            record->stage = VX_WORLD_PURGING;
        }
        const sim_listing found = listing_of(sim, world->number);
        if (!is_same(&world->listing, &found))
            sim_fail("world %u is \"%s\" in stage %d, and should be \"%s\" in stage %d",
                     world->number, found.record.name, found.exists ? (int)found.record.stage : -1,
                     record->name, world->listing.exists ? (int)record->stage : -1);
        world->loaded = world->chest_loaded = false;
        world->checked_epoch = 0;
    }
}

static vx_err refuse_record(void *world, const vx_record *record) {
    (void)record;
    sim_fail("world %u is gone, and has left a record", ((const sim_world *)world)->number);
}

void sim_list_check_store(simulation *sim) {
    static const vx_table tables[] = {VX_TABLE_RECIPES, VX_TABLE_REGIONS, VX_TABLE_CHUNKS,
                                      VX_TABLE_JOURNAL, VX_TABLE_ACTORS,  VX_TABLE_BLOCK_DATA};
    const vx_bytes first = {(const uint8_t[]){0}, 1};
    VX_EACH (world, &sim->ledger.worlds) {
        if ((*world)->listing.exists)
            continue;
        vx_store *store =
            vx_store_of_world(vx_common_store(&sim_worlds(sim)->common), (*world)->number);
        for (size_t i = 0; i < VX_COUNT(tables); i++)
            SIM_OK(vx_store_scan(store, tables[i], first, 0, refuse_record, *world));
        vx_store_release(store);
    }
}

vx_err sim_list_check_settled(const simulation *sim) {
    VX_EACH (entry, &sim_worlds(sim)->all) {
        const vx_world_record *record = &(*entry)->record;
        if (record->stage != VX_WORLD_READY &&
            (record->stage != VX_WORLD_SET_ASIDE || (*entry)->game))
            return vx_fail(VX_ERR_BUSY, "world %u stays in stage %d", record->number,
                           (int)record->stage);
    }
    return sim_worlds(sim)->journeys.count ? vx_fail(VX_ERR_BUSY, "a player is still being moved")
                                           : VX_OK;
}

/* ---- A copy has what the latest commit had when its job froze the source ---- */

typedef struct copy {
    const vx_world_job *job;
    uint32_t from, to;
} copy;

static copy waiting[VX_MAX_FROZEN_WORLDS];
static size_t copies;
static const vx_world_job *stepping;

/* NOLINTBEGIN(*reserved-identifier,cert-dcl*): the linker gives these names. */
__typeof__(vx_world_copy_start) __real_vx_world_copy_start, __wrap_vx_world_copy_start;
__typeof__(vx_world_job_step) __real_vx_world_job_step, __wrap_vx_world_job_step;
__typeof__(vx_store_freeze) __real_vx_store_freeze, __wrap_vx_store_freeze;

vx_world_job *__wrap_vx_world_copy_start(const vx_world_job_host *host, uint32_t from,
                                         uint32_t to) {
    vx_world_job *job = __real_vx_world_copy_start(host, from, to);
    VX_ASSERT(copies < VX_COUNT(waiting));
    if (sim_running())
        waiting[copies++] = (copy){job, from, to};
    return job;
}

vx_err __wrap_vx_world_job_step(vx_world_job *job, bool *done) {
    stepping = job;
    const vx_err err = __real_vx_world_job_step(job, done);
    stepping = NULL;
    return err;
}

vx_err __wrap_vx_store_freeze(vx_store *store, vx_store **frozen) {
    simulation *sim = sim_running();
    for (size_t i = copies; sim && i-- > 0;) /* a later job may have an earlier one's address */
        if (waiting[i].job == stepping) {
            sim_ledger_copy_world(sim, waiting[i].from, waiting[i].to,
                                  vx_save_settings_of(sim_worlds(sim)->common.save)->tick);
            break;
        }
    return __real_vx_store_freeze(store, frozen);
}
/* NOLINTEND(*reserved-identifier,cert-dcl*) */
