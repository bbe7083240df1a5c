#include "inspect.h"

#include <inttypes.h>
#include <xxhash.h>

#include "core/progress.h"
#include "reading.h"
#include "server/accounts/admit_rule.h"
#include "server/accounts/audit.h"
#include "server/accounts/authors.h"
#include "server/accounts/lists.h"
#include "server/accounts/notes.h"
#include "server/accounts/parked.h"
#include "server/accounts/players.h"
#include "server/accounts/role_records.h"
#include "server/accounts/tokens.h"
#include "server/accounts/visits.h"
#include "server/cluster/records.h"
#include "server/game/areas.h"
#include "server/game/mod_data.h"
#include "world/block_data/inventories.h"
#include "world/level/record.h"
#include "world/storage/environment_record.h"
#include "world/storage/journal.h"
#include "world/storage/keys.h"
#include "world/storage/place.h"
#include "world/storage/record.h"
#include "world/storage/source.h"

/* A region that has stored chunks, or whose record is damaged. */
typedef struct region_note {
    vx_ivec3 at;
    vx_chunk_set listed, found;
    bool named; /* in a finding */
} region_note;

typedef struct inspector {
    const vx_snapshot *snapshot;
    vx_inspection *result;
    vx_progress progress;
    vx_store *store;
    vx_opened world; /* without a save if the settings or the block table are damaged */
    size_t type_count;
    vx_table table;
    bool unreachable[VX_TABLE_COUNT]; /* in part */
    vx_map stages;                    /* each world's record, by number */
    /* The rest is about one world. */
    uint32_t number;
    bool partial;           /* it is being made or purged, so its records need not agree */
    vx_map regions;         /* of region_note */
    vx_map recipes, actors; /* sets */
    vx_map unwritten;       /* the set of chunks that the journal is ahead of */
} inspector;

static char present;

static region_note *note_region(inspector *self, vx_ivec3 at) {
    region_note *note = vx_map_get(&self->regions, vx_key_ivec3(at));
    if (!note) {
        note = vx_copy(&(region_note){.at = at}, sizeof *note);
        vx_map_put(&self->regions, vx_key_ivec3(at), note);
    }
    return note;
}

static vx_err bad_key(void) {
    return vx_fail(VX_ERR_CORRUPT, "its key means nothing");
}

static vx_err check_recipe(inspector *self, const vx_record *record) {
    uint64_t hash = XXH3_64bits(record->value.data, record->value.size);
    vx_store_key key = vx_number_key(hash);
    if (!vx_bytes_equal(record->key, vx_store_key_bytes(&key)))
        return bad_key();
    vx_generator *generator;
    VX_TRY(vx_generator_create(record->value, &generator));
    size_t type_count = vx_generator_type_count(generator);
    vx_generator_destroy(generator);
    if (type_count > self->type_count)
        return vx_fail(VX_ERR_CORRUPT, "it uses block types that the world's table lacks");
    vx_map_put(&self->recipes, vx_key_number(hash), &present);
    return VX_OK;
}

static vx_err check_region(inspector *self, const vx_record *record) {
    vx_ivec3 at;
    vx_region_plan plan = {0};
    if (record->key.size != VX_REGION_KEY_SIZE || !vx_key_region(record->key, &at))
        return bad_key();
    vx_err err = record->damage ? record->damage
                                : vx_region_record_decode(record->value, &plan, &(vx_seam){0});
    if (!err && memcmp(&plan.stored, &(vx_chunk_set){0}, sizeof plan.stored) != 0)
        note_region(self, at)->listed = plan.stored;
    if (!err && !vx_map_get(&self->recipes, vx_key_number(plan.recipe)))
        err = vx_fail(VX_ERR_CORRUPT, "its recipe, %016" PRIx64 ", is lost", plan.recipe);
    if (err)
        note_region(self, at)->named = true;
    return err;
}

static vx_err check_chunk(inspector *self, const vx_record *record) {
    vx_ivec3 at;
    if (record->key.size != VX_CHUNK_KEY_SIZE || !vx_key_chunk(record->key, &at))
        return bad_key();
    vx_chunk_set_add(&note_region(self, vx_region_of_chunk(at))->found, vx_chunk_index(at));
    VX_TRY(record->damage);
    vx_voxels voxels;
    uint64_t tick;
    VX_TRY(vx_chunk_record_decode(record->value, self->type_count, &voxels, &tick));
    vx_voxels_free(&voxels);
    self->result->tick = VX_MAX(self->result->tick, tick);
    return VX_OK;
}

static vx_err find_name(const inspector *self, const char *name, vx_public_key *owner) {
    char spelling[VX_MAX_NAME + 1];
    return vx_name_read(self->store, name, owner, spelling);
}

static vx_err check_player(inspector *self, const vx_record *record) {
    vx_public_key key;
    if (record->key.size != sizeof key.bytes)
        return bad_key();
    memcpy(key.bytes, record->key.data, sizeof key.bytes);
    vx_player player = {0};
    vx_err err = vx_player_read(self->store, &key, &player);
    if (!err)
        err = vx_player_check_name(player.name);
    if (!err) {
        self->result->player_number = VX_MAX(self->result->player_number, player.number);
        self->result->actor_id = VX_MAX(self->result->actor_id, player.actor);
        if (find_name(self, player.name, &key) == VX_ERR_NOT_FOUND)
            vx_findings_add(&self->result->findings, VX_TABLE_NAMES, (vx_bytes){0},
                            "the name %s has lost its owner, so anyone could take it", player.name);
    }
    vx_player_free(&player);
    return err;
}

static vx_err check_name(inspector *self, const vx_record *record) {
    char name[VX_MAX_NAME + 1] = "";
    memcpy(name, record->key.data, VX_MIN(record->key.size, VX_MAX_NAME));
    if (strlen(name) != record->key.size)
        return bad_key();
    return find_name(self, name, &(vx_public_key){0});
}

static vx_err check_actor(inspector *self, const vx_record *record) {
    vx_ivec3 chunk;
    uint64_t id;
    if (!vx_key_chunk(record->key, &chunk) || !vx_key_actor_id(record->key, &id))
        return bad_key();
    vx_saved_actor saved;
    VX_TRY(vx_read_actor(record->value, &saved));
    if (!vx_i3_equal(saved.motion.position.chunk, chunk))
        return vx_fail(VX_ERR_CORRUPT, "it stands in another chunk");
    if (vx_map_put(&self->actors, vx_key_number(id), &present))
        return vx_fail(VX_ERR_CORRUPT, "it is stored a second time");
    self->result->actor_id = VX_MAX(self->result->actor_id, id);
    return VX_OK;
}

static vx_err check_mod_value(inspector *self, const vx_record *record) {
    uint64_t owner;
    if (!vx_key_part(record->key, 0, sizeof owner, &owner) || owner > UINT32_MAX)
        return bad_key();
    self->result->player_number = VX_MAX(self->result->player_number, (uint32_t)owner);
    vx_reader reader = vx_reader_of(record->value);
    vx_read_blob(&reader, VX_MAX_DATA_VALUE);
    return vx_reader_check(&reader);
}

/* The root's settings are read when it is opened. */
static vx_err check_meta(inspector *self, const vx_record *record) {
    if (vx_bytes_equal(record->key, VX_ENVIRONMENT_KEY))
        return vx_environment_record_check(record->value);
    const bool is_settings = vx_bytes_equal(record->key, vx_text_bytes(VX_SETTINGS_RECORD));
    return self->number && is_settings
               ? vx_save_settings_decode(record->value, &(vx_save_settings){0})
               : VX_OK;
}

static vx_err check_world(inspector *self, const vx_record *record) {
    vx_world_record world;
    const vx_err err = vx_world_record_decode(record->key, record->value, &world);
    if (err)
        return err == VX_ERR_NOT_FOUND ? VX_OK : err;
    self->result->world_number = VX_MAX(self->result->world_number, world.number);
    return VX_OK;
}

static vx_err check_parked(inspector *self, const vx_record *record) {
    uint64_t player;
    if (!vx_key_part(record->key, 0, sizeof(uint32_t), &player) || player >= VX_AUTHOR_MOD)
        return bad_key();
    vx_parked parked = {0};
    const vx_err err = vx_parked_add_record(&parked, record);
    vx_parked_free(&parked);
    if (!err)
        self->result->player_number = VX_MAX(self->result->player_number, (uint32_t)player);
    return err;
}

static vx_err check_stray(const vx_record *record) {
    (void)record;
    return bad_key();
}

static vx_err check_moderation(const vx_record *record) {
    if (record->key.data[0] == VX_VISITS_KEY)
        return vx_visits_record_check(record);
    return record->key.data[0] == VX_NOTE_KEY ? vx_note_record_read(record, &(vx_note){0})
                                              : vx_admit_rule_record_check(record);
}

/* The journal is read once its world's chunks are known. */
static const struct {
    vx_err (*alone)(const vx_record *record);
    vx_err (*with_others)(inspector *self, const vx_record *record);
    bool also_damaged; /* it keeps track of the records that are there but cannot be read */
} checks[VX_TABLE_COUNT] = {
    [VX_TABLE_META] = {.with_others = check_meta},
    [VX_TABLE_RECIPES] = {.with_others = check_recipe},
    [VX_TABLE_REGIONS] = {.with_others = check_region, .also_damaged = true},
    [VX_TABLE_CHUNKS] = {.with_others = check_chunk, .also_damaged = true},
    [VX_TABLE_PLAYERS] = {.with_others = check_player},
    [VX_TABLE_NAMES] = {.with_others = check_name},
    [VX_TABLE_ACTORS] = {.with_others = check_actor},
    [VX_TABLE_MOD_DATA] = {.with_others = check_mod_value},
    [VX_TABLE_ROLES] = {.alone = vx_role_record_check},
    [VX_TABLE_ACCESS] = {.alone = vx_listing_record_check},
    [VX_TABLE_AUTHORS] = {.alone = vx_author_record_check},
    [VX_TABLE_TOKENS] = {.alone = vx_token_record_check},
    [VX_TABLE_AREAS] = {.alone = vx_area_record_check},
    [VX_TABLE_AUDIT] = {.alone = vx_audit_record_check},
    [VX_TABLE_BLOCK_DATA] = {.alone = vx_block_record_check},
    [VX_TABLE_WORLDS] = {.with_others = check_world},
    [VX_TABLE_PARKED] = {.with_others = check_parked},
    [VX_TABLE_WORLD_DATA] = {.alone = check_stray},
    [VX_TABLE_CLUSTER] = {.alone = vx_cluster_record_check},
    [VX_TABLE_MODERATION] = {.alone = check_moderation},
    [VX_TABLE_ADDRESSES] = {.alone = vx_address_record_check},
};

/* Whether it is the world that is at fault, and not the disk or this release. */
static bool is_finding(vx_err err) {
    return vx_is_damage(err) && err != VX_ERR_VERSION && err != VX_ERR_BUSY;
}

static vx_err turn_to_world(inspector *self, uint32_t number);

static vx_err check_record(void *user, vx_bytes key, vx_bytes sealed) {
    inspector *self = user;
    vx_progress_update(&self->progress, ++self->result->records);
    const vx_world_key own = vx_world_key_of(self->table, key);
    if (own.world > self->number)
        VX_TRY(turn_to_world(self, own.world));
    self->result->in_table[own.table]++;
    vx_record record = vx_record_open(self->table, key, sealed);
    record.key = own.key;
    vx_err err = record.damage;
    const bool decodes = !self->partial || !vx_table_is_per_world(own.table);
    if (decodes && checks[own.table].alone && !err)
        err = checks[own.table].alone(&record);
    if (decodes && checks[own.table].with_others && (!err || checks[own.table].also_damaged))
        err = checks[own.table].with_others(self, &record);
    if (!is_finding(err))
        return err ? err : vx_tool_interrupted();
    vx_findings_add(&self->result->findings, self->table, key, "%s", vx_damage_cause());
    return VX_OK;
}

static vx_err note_unreachable(void *user, vx_bytes low, vx_bytes high) {
    inspector *self = user;
    self->unreachable[self->table] = true;
    vx_findings_add_range(&self->result->findings, self->table, low, high);
    return VX_OK;
}

static vx_err note_general(inspector *self, vx_err err) {
    if (!is_finding(err))
        return err;
    vx_findings_add(&self->result->findings, VX_TABLE_COUNT, (vx_bytes){0}, "%s",
                    vx_damage_cause());
    return VX_OK;
}

static vx_err note_unwritten(void *user, vx_moment moment, vx_block_change change) {
    (void)moment;
    inspector *self = user;
    vx_map_put(&self->unwritten, vx_key_ivec3(vx_chunk_of_block(change.at)), &present);
    return VX_OK;
}

/* A chunk whose edits are behind the checkpoint must be stored, even if its region is lost too. */
static vx_err check_change(void *user, vx_moment moment, vx_block_change change) {
    inspector *self = user;
    if (!vx_block_valid(self->world.types, change.after))
        return vx_fail(VX_ERR_CORRUPT, "it places a block that the world's table lacks");
    self->result->tick = VX_MAX(self->result->tick, moment.tick);
    vx_ivec3 chunk = vx_chunk_of_block(change.at);
    if (vx_map_get(&self->unwritten, vx_key_ivec3(chunk)))
        return VX_OK;
    region_note *note = note_region(self, vx_region_of_chunk(chunk));
    if (!vx_chunk_set_has(&note->found, vx_chunk_index(chunk)))
        vx_chunk_set_add(&note->listed, vx_chunk_index(chunk));
    return vx_tool_interrupted();
}

static vx_err check_journal(inspector *self) {
    vx_store *store = vx_store_of_world(self->store, self->number);
    vx_journal journal;
    vx_err err = vx_journal_open(store, &journal);
    if (!err)
        err = vx_journal_read_unapplied(&journal, note_unwritten, self);
    if (!err)
        err = vx_journal_read(store, journal.checkpoint, note_unwritten, self);
    if (!err)
        err = vx_journal_read(store, 0, check_change, self);
    vx_journal_close(&journal);
    vx_store_release(store);
    if (!is_finding(err))
        return err;
    if (!self->unreachable[self->number ? VX_TABLE_WORLD_DATA : VX_TABLE_JOURNAL])
        vx_findings_add_in(&self->result->findings, self->number,
                           self->number ? VX_TABLE_JOURNAL : VX_TABLE_COUNT, (vx_bytes){0}, "%s",
                           vx_damage_cause());
    return VX_OK;
}

static void compare_region(inspector *self, const region_note *note) {
    vx_findings *findings = &self->result->findings;
    bool unlisted = false;
    for (unsigned i = 0; i < VX_REGION_CHUNKS; i++) {
        bool listed = vx_chunk_set_has(&note->listed, i), found = vx_chunk_set_has(&note->found, i);
        unlisted |= found && !listed;
        if (listed && !found) {
            vx_store_key key = vx_chunk_key(vx_chunk_at_index(note->at, i));
            vx_findings_add_in(findings, self->number, VX_TABLE_CHUNKS, vx_store_key_bytes(&key),
                               "it was changed, and its record is lost");
        }
    }
    vx_store_key key = vx_region_key(note->at);
    if (unlisted && !note->named)
        vx_findings_add_in(findings, self->number, VX_TABLE_REGIONS, vx_store_key_bytes(&key),
                           "its record is lost, or lacks chunks that are stored");
}

static void forget_world(inspector *self) {
    VX_MAP_EACH (entry, &self->regions)
        free(entry->value);
    vx_map_free(&self->regions);
    vx_map_free(&self->recipes);
    vx_map_free(&self->actors);
    vx_map_free(&self->unwritten);
}

static vx_err finish_world(inspector *self) {
    if (self->world.save && !self->partial)
        VX_TRY(check_journal(self));
    VX_MAP_EACH (entry, &self->regions)
        compare_region(self, entry->value);
    forget_world(self);
    return VX_OK;
}

static void note_world(inspector *self, uint32_t number, const char *text) {
    const vx_store_key key = vx_world_number_key(number);
    vx_findings_add(&self->result->findings, VX_TABLE_WORLDS, vx_store_key_bytes(&key), "%s", text);
}

static void begin_world(inspector *self, uint32_t number) {
    const vx_world_record *record = vx_map_get(&self->stages, vx_key_number(number));
    self->number = number;
    self->partial =
        record && (record->stage == VX_WORLD_MAKING || record->stage == VX_WORLD_PURGING);
    self->result->world_number = VX_MAX(self->result->world_number, number);
    if (!record && number)
        note_world(self, number, "it has records, but is not in the list of worlds");
}

/* The worlds come one after the other, since no table after `world_data` that is decoded is a
 * world's. */
static vx_err turn_to_world(inspector *self, uint32_t number) {
    _Static_assert(VX_TABLE_HISTORY == VX_TABLE_COUNT - 1, "a later table may be a world's");
    VX_TRY(finish_world(self));
    begin_world(self, number);
    return VX_OK;
}

/* Of two that have one name, the older is at fault: a reset gives the name to a new number. */
static vx_err read_worlds(inspector *self) {
    vx_world_records *worlds = &self->result->worlds;
    const vx_err err = vx_world_records_read(self->store, worlds);
    vx_map names = {0};
    VX_EACH (record, worlds) {
        vx_map_put(&self->stages, vx_key_number(record->number), record);
        const vx_world_record *twin = record->stage == VX_WORLD_READY
                                          ? vx_map_put(&names, vx_key_string(record->name), record)
                                          : NULL;
        if (twin)
            note_world(self, twin->number, "a later world has the same name");
    }
    vx_map_free(&names);
    return is_finding(err) ? VX_OK : err; /* the walk names the damage */
}

static void compare_counters(inspector *self) {
    const vx_save_settings *settings = vx_save_settings_of(self->world.save);
    vx_inspection *result = self->result;
    if (result->tick > settings->tick || result->actor_id >= settings->next_actor_id ||
        result->player_number >= settings->next_player_number ||
        result->world_number > settings->last_world_number)
        vx_findings_add(&result->findings, VX_TABLE_META, (vx_bytes){0},
                        "the world's clock or counters are behind its records");
    if (vx_save_is_new(self->world.save) && result->records > 1)
        vx_findings_add(&result->findings, VX_TABLE_COUNT, (vx_bytes){0},
                        "the world's settings and block table are lost");
}

static vx_err inspect_all(inspector *self) {
    const vx_pages *pages = &self->snapshot->pages;
    VX_TRY(note_general(self, vx_opened_open(pages->path, self->snapshot, &self->world)));
    self->type_count = self->world.save ? self->world.types->all.count : VX_MAX_BLOCK_TYPES;
    VX_TRY(read_worlds(self));
    begin_world(self, 0);
    const vx_page_walk walk = {.user = self, .record = check_record, .lost = note_unreachable};
    bool all_reached = true;
    for (self->table = 0; self->table < VX_TABLE_COUNT; self->table++) {
        VX_TRY(vx_pages_walk(pages, pages->tables[self->table], &walk));
        all_reached &= !self->unreachable[self->table];
    }
    if (all_reached)
        VX_TRY(note_general(self, vx_pages_verify(pages, true)));
    VX_TRY(finish_world(self));
    if (self->world.save)
        compare_counters(self);
    return VX_OK;
}

vx_err vx_inspect(const vx_snapshot *snapshot, vx_inspection *result) {
    *result = (vx_inspection){0};
    inspector self = {.snapshot = snapshot, .result = result};
    vx_store_def def = vx_store_def_default();
    def.directory = snapshot->file;
    def.snapshot = snapshot;
    VX_TRY(vx_store_open(&def, &self.store));
    self.progress = vx_progress_begin("checking", vx_snapshot_record_count(snapshot));
    vx_err err = inspect_all(&self);
    vx_progress_end(&self.progress);
    forget_world(&self);
    vx_map_free(&self.stages);
    vx_opened_close(&self.world);
    vx_store_close(self.store);
    return vx_snapshot_check(snapshot, err);
}

vx_err vx_inspect_folder(const char *directory, vx_inspection *result) {
    *result = (vx_inspection){0};
    vx_snapshot *snapshot = NULL;
    vx_err err = vx_snapshot_open(directory, (vx_pin){0}, &snapshot);
    if (!err)
        err = vx_inspect(snapshot, result);
    vx_snapshot_close(snapshot);
    if (err != VX_ERR_CORRUPT)
        return err;
    vx_findings_add(&result->findings, VX_TABLE_COUNT, (vx_bytes){0}, "%s", vx_damage_cause());
    return VX_OK;
}

void vx_inspection_free(vx_inspection *result) {
    vx_findings_free(&result->findings);
    vx_array_free(&result->worlds);
}
