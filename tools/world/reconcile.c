#include "reconcile.h"

#include "core/text.h"
#include "game.h"
#include "reconcile_worlds.h"
#include "server/accounts/admit_rule.h"
#include "server/accounts/lists.h"
#include "server/accounts/players.h"
#include "server/accounts/role_records.h"
#include "server/game/areas.h"
#include "world/storage/batch.h"
#include "world/storage/keys.h"
#include "world/storage/place.h"
#include "world/storage/recovery.h"

typedef struct rebuild {
    vx_ivec3 chunk;
    vx_dated_changes history;
} rebuild;

typedef struct reconciler {
    const vx_tool *tool;
    vx_findings *notes;
    vx_opened world;
    vx_world_records worlds;
    const vx_world_record *record; /* of the world whose turn it is */
    vx_store *store;               /* likewise */
    vx_tool_game game;             /* loaded only if terrain needs it */
    vx_map rebuilds;               /* by chunk */
    VX_ARRAY(vx_ivec3) regions;
    VX_ARRAY(vx_public_key) players;
} reconciler;

#define add_note(self, ...) \
    vx_findings_add_in((self)->notes, vx_store_world((self)->store), __VA_ARGS__)

/* False if it is about something else. */
static bool plan_terrain(reconciler *self, const vx_finding *finding) {
    vx_ivec3 at;
    if (finding->table == VX_TABLE_REGIONS && finding->key.size == VX_REGION_KEY_SIZE &&
        vx_key_region(finding->key, &at)) {
        vx_array_push(&self->regions, at);
        return true;
    }
    if (finding->table != VX_TABLE_CHUNKS || finding->key.size != VX_CHUNK_KEY_SIZE ||
        !vx_key_chunk(finding->key, &at))
        return false;
    if (!vx_map_get(&self->rebuilds, vx_key_ivec3(at)))
        vx_map_put(&self->rebuilds, vx_key_ivec3(at),
                   vx_copy(&(rebuild){.chunk = at}, sizeof(rebuild)));
    return true;
}

static vx_err flush_if_full(const reconciler *self) {
    VX_TRY(vx_tool_interrupted());
    if (!vx_store_full(self->store))
        return VX_OK;
    vx_save_commit(self->world.save);
    return vx_store_sync(self->store);
}

/* Gives the region a record that can be read, and that lists its stored chunks. */
static vx_err reconcile_region(reconciler *self, vx_ivec3 at, vx_region_plan *plan) {
    vx_source *source = self->game.source;
    vx_store_key key = vx_region_key(at);
    VX_TRY(vx_source_plan(source, at, plan));
    if (!plan->generator) {
        vx_store_delete(self->store, VX_TABLE_REGIONS, vx_store_key_bytes(&key));
        VX_TRY(vx_source_plan(source, at, plan));
    }
    if (!plan->recorded)
        add_note(self, VX_TABLE_REGIONS, vx_store_key_bytes(&key),
                 "its unedited terrain now follows the mods as they are today");
    plan->recorded = false;
    vx_source_record(source, plan, at);
    return flush_if_full(self);
}

static vx_err collect_history(void *user, vx_moment moment, vx_block_change change) {
    reconciler *self = user;
    rebuild *wanted = vx_map_get(&self->rebuilds, vx_key_ivec3(vx_chunk_of_block(change.at)));
    if (wanted && vx_block_valid(self->world.types, change.after))
        vx_array_push(&wanted->history, (vx_dated_change){change, moment.tick});
    return VX_OK;
}

static vx_err reconcile_chunk(reconciler *self, const rebuild *item) {
    vx_region_plan plan;
    VX_TRY(reconcile_region(self, vx_region_of_chunk(item->chunk), &plan));
    vx_voxels voxels = {0};
    uint64_t tick = 0;
    bool has_copy = vx_chunk_set_has(&plan.stored, vx_chunk_index(item->chunk)) &&
                    !vx_source_read_dated(self->game.source, &plan, item->chunk,
                                          self->world.types->all.count, &voxels, &tick);
    if (!has_copy)
        voxels = vx_generate_chunk_at_seam(plan.generator, plan.seam, item->chunk);
    vx_store_key key = vx_chunk_key(item->chunk);
    add_note(self, VX_TABLE_CHUNKS, vx_store_key_bytes(&key),
             "rebuilt from %s and the edits in its history (%zu); any other change is lost",
             has_copy ? "an earlier copy" : "fresh terrain", item->history.count);
    vx_replay_onto(self->game.source, &plan, item->chunk, &voxels, has_copy ? tick : 0,
                   &item->history);
    return VX_OK;
}

static vx_err reconcile_terrain(reconciler *self) {
    if (self->regions.count == 0 && self->rebuilds.count == 0)
        return VX_OK;
    VX_TRY(vx_opened_choose(&self->world, self->record));
    VX_TRY(vx_context(self->game.source ? vx_tool_game_follow(&self->game, &self->world)
                                        : vx_tool_game_open(self->tool, &self->world, &self->game),
                      "rebuilding terrain needs the game's data and the mods"));
    VX_EACH (at, &self->regions)
        VX_TRY(reconcile_region(self, *at, &(vx_region_plan){0}));
    VX_TRY(vx_journal_read(self->store, 0, collect_history, self));
    VX_MAP_EACH (entry, &self->rebuilds)
        VX_TRY(reconcile_chunk(self, entry->value));
    return VX_OK;
}

static vx_err list_player(void *user, const vx_record *record) {
    reconciler *self = user;
    vx_public_key key;
    if (record->key.size == sizeof key.bytes) {
        memcpy(key.bytes, record->key.data, sizeof key.bytes);
        vx_array_push(&self->players, key);
    }
    return VX_OK;
}

static void claim_if_free(reconciler *self, const vx_public_key *key, const char *spelling) {
    char name[VX_MAX_NAME + 1];
    if (vx_name_read(self->store, spelling, &(vx_public_key){0}, name) != VX_ERR_NOT_FOUND)
        return;
    vx_text_copy(name, sizeof name, spelling);
    vx_writer record = {0};
    vx_write_raw(&record, key->bytes, sizeof key->bytes);
    vx_write_string(&record, name);
    vx_text_fold(name);
    vx_store_put(self->store, VX_TABLE_NAMES, vx_text_bytes(name), vx_writer_bytes(&record));
    vx_writer_free(&record);
    add_note(self, VX_TABLE_NAMES, vx_text_bytes(name), "given back to the player who had it");
}

static vx_err reconcile_names(reconciler *self) {
    VX_TRY(vx_store_scan(self->store, VX_TABLE_PLAYERS, (vx_bytes){0}, 0, list_player, self));
    VX_EACH (key, &self->players) {
        vx_player player = {0};
        if (!vx_player_read(self->store, key, &player)) {
            claim_if_free(self, key, player.name);
            for (size_t i = 0; i < player.name_count; i++)
                claim_if_free(self, key, player.names[i]);
        }
        vx_player_free(&player);
    }
    return VX_OK;
}

/* An earlier copy of a player must not let in a key from which their name has since been moved. */
static bool is_retired_key(const reconciler *self, const vx_finding *finding) {
    vx_public_key key, owner;
    if (finding->table != VX_TABLE_PLAYERS || finding->key.size != sizeof key.bytes)
        return false;
    memcpy(key.bytes, finding->key.data, sizeof key.bytes);
    vx_player player = {0};
    char spelling[VX_MAX_NAME + 1];
    bool retired = !vx_player_read(self->store, &key, &player) &&
                   !vx_name_read(self->store, player.name, &owner, spelling) &&
                   !vx_public_key_equal(&owner, &key);
    vx_player_free(&player);
    return retired;
}

/* Losing a record must not lift a ban, open an area, or give a role back what was taken from it.
 * An empty key stands for records that cannot be named. */
static void keep_restriction(reconciler *self, vx_table table, vx_bytes key) {
    if (table == VX_TABLE_ACCESS && vx_listing_record_replace(self->store, key))
        add_note(self, table, key, "%s",
                 key.size ? "it now holds until it is lifted"
                          : "only staff may join until \"unban 0.0.0.0/0\"");
    if (table == VX_TABLE_MODERATION && vx_admit_rule_replace(self->store, key))
        add_note(self, table, key, "the allow list is now on, until \"admit everyone\"");
    if (table == VX_TABLE_ROLES) {
        vx_role_record_replace(self->store, key);
        add_note(self, table, key, "%s",
                 key.size ? "it now allows nothing until it is changed"
                          : "roles that may be lost allow nothing until they are changed");
    }
    vx_writer copy = {0};
    if (table == VX_TABLE_AREAS && (!key.size || vx_store_get(self->store, table, key, &copy))) {
        vx_area_record_replace(self->store, key);
        add_note(self, table, key,
                 "only staff may change blocks until the damaged area that \"area list\" "
                 "shows is created again or deleted");
    }
    vx_writer_free(&copy);
}

static bool may_hide_areas(const vx_finding *note, uint32_t world) {
    vx_stored_key first, end;
    vx_stored_key_make(&first, world, VX_TABLE_AREAS, (vx_bytes){0});
    end = first;
    end.data[end.size++] = UINT8_MAX; /* after all names */
    return world && note->is_range && note->table == VX_TABLE_WORLD_DATA &&
           vx_compare_keys(note->low, vx_stored_key_bytes(&end)) < 0 &&
           (!note->high.size || vx_compare_keys(note->high, vx_stored_key_bytes(&first)) > 0);
}

static void forget_terrain(reconciler *self) {
    VX_MAP_EACH (entry, &self->rebuilds) {
        vx_array_free(&((rebuild *)entry->value)->history);
        free(entry->value);
    }
    vx_map_free(&self->rebuilds);
    vx_array_free(&self->regions);
}

/* What is the server's counts as world 0's. `salvaged` is how many notes the salvage left. */
static vx_err reconcile_world(reconciler *self, const vx_inspection *found,
                              const vx_findings *older, size_t salvaged) {
    const uint32_t world = self->record->number;
    for (size_t i = 0; i < salvaged; i++) {
        const vx_finding note = self->notes->items[i];
        if (note.world == world && (note.key.size || note.is_range))
            keep_restriction(self, note.table, note.key);
        if (may_hide_areas(&note, world))
            keep_restriction(self, VX_TABLE_AREAS, (vx_bytes){0});
    }
    VX_EACH (finding, &found->findings) {
        const bool rebuilt =
            finding->table == VX_TABLE_WORLDS && finding->key.size == VX_WORLD_NUMBER_SIZE;
        if (finding->world != world || rebuilt || plan_terrain(self, finding) ||
            finding->key.size == 0)
            continue;
        vx_store_delete(self->store, finding->table, finding->key);
        add_note(self, finding->table, (vx_bytes){0}, "%s; set aside", finding->text);
        keep_restriction(self, finding->table, finding->key);
    }
    VX_EACH (finding, older) {
        if (finding->world != world)
            continue;
        if (is_retired_key(self, finding))
            vx_store_delete(self->store, finding->table, finding->key);
        else if (!plan_terrain(self, finding))
            add_note(self, finding->table, (vx_bytes){0}, "%s", finding->text);
    }
    return reconcile_terrain(self);
}

static vx_err visit_world(reconciler *self, const vx_world_record *record,
                          const vx_inspection *found, const vx_findings *older, size_t salvaged) {
    vx_store *root = self->store;
    self->record = record;
    self->store = vx_store_of_world(root, record->number);
    const vx_err err = reconcile_world(self, found, older, salvaged);
    vx_store_release(self->store);
    self->store = root;
    forget_terrain(self);
    return err;
}

static vx_err reconcile_all(reconciler *self, const vx_inspection *found,
                            const vx_findings *older) {
    const size_t salvaged = self->notes->count;
    VX_TRY(vx_reconcile_worlds(self->world.save, found, older, self->notes, &self->worlds));
    const vx_world_record server = {.name = VX_MAIN_WORLD}; /* also if world 0 is gone */
    VX_TRY(visit_world(self, &server, found, older, salvaged));
    VX_EACH (record, &self->worlds)
        if (record->number)
            VX_TRY(visit_world(self, record, found, older, salvaged));
    VX_TRY(reconcile_names(self));
    vx_save_settings *settings = vx_save_settings_of(self->world.save);
    settings->tick = VX_MAX(settings->tick, found->tick);
    settings->next_actor_id = VX_MAX(settings->next_actor_id, found->actor_id + 1);
    settings->next_player_number = VX_MAX(settings->next_player_number, found->player_number + 1);
    vx_tool_game_close(&self->game);
    return vx_opened_commit(&self->world);
}

vx_err vx_reconcile(const vx_tool *tool, const char *directory, const vx_inspection *found,
                    const vx_findings *older, vx_findings *notes) {
    reconciler self = {.tool = tool, .notes = notes};
    vx_err err = vx_opened_open(directory, NULL, &self.world);
    if (err == VX_ERR_CORRUPT || (!err && vx_save_is_new(self.world.save)))
        err = vx_fail(VX_ERR_CORRUPT, "no copy of its settings and block table is left");
    if (!err) {
        self.store = vx_save_store(self.world.save);
        err = reconcile_all(&self, found, older);
    }
    vx_array_free(&self.worlds);
    vx_array_free(&self.players);
    vx_tool_game_close(&self.game);
    vx_opened_close(&self.world);
    return err;
}
