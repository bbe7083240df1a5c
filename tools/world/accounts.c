#include "accounts.h"

#include <unistd.h>

#include "server/accounts/admit_rule.h"
#include "server/accounts/audit.h"
#include "server/accounts/authors.h"
#include "server/accounts/lists.h"
#include "server/accounts/role_records.h"
#include "server/scripts/guards.h"
#include "world/storage/keys.h"
#include "world/storage/record.h"

#define AUDITED_AS "[voxel-world]" /* which is no player's name */

static const vx_table account_tables[] = {
    VX_TABLE_PLAYERS, VX_TABLE_NAMES,  VX_TABLE_AUTHORS,    VX_TABLE_ROLES,    VX_TABLE_ACCESS,
    VX_TABLE_AUDIT,   VX_TABLE_TOKENS, VX_TABLE_MODERATION, VX_TABLE_ADDRESSES};

/* ---- Reading ---- */

typedef struct scan {
    vx_table table;
    vx_record_visitor *visit;
    void *user;
    vx_stored_accounts *noting; /* what cannot be reached; may be NULL */
} scan;

static vx_err open_record(void *user, vx_bytes key, vx_bytes sealed) {
    const scan *self = user;
    VX_TRY(vx_tool_interrupted());
    const vx_record record = vx_record_open(self->table, key, sealed);
    return record.damage == VX_ERR_VERSION ? record.damage : self->visit(self->user, &record);
}

static vx_bytes copy_bytes(vx_bytes bytes) {
    return (vx_bytes){bytes.size ? vx_copy(bytes.data, bytes.size) : NULL, bytes.size};
}

static vx_err note_lost(void *user, vx_bytes low, vx_bytes high) {
    const scan *self = user;
    if (self->noting) {
        vx_findings_add_range(&self->noting->damage, self->table, low, high);
        vx_array_push(&self->noting->lost,
                      ((vx_lost_keys){self->table, copy_bytes(low), copy_bytes(high)}));
    }
    return VX_OK;
}

static vx_err run_scan(const vx_stored_accounts *world, scan self) {
    if (!world->snapshot)
        return VX_OK;
    const vx_pages *pages = &world->snapshot->pages;
    return vx_pages_walk(pages, pages->tables[self.table],
                         &(vx_page_walk){.user = &self, .record = open_record, .lost = note_lost});
}

static vx_err each_record(const vx_stored_accounts *world, vx_table table, vx_record_visitor *visit,
                          void *user) {
    return run_scan(world, (scan){table, visit, user, NULL});
}

static vx_err get(const vx_stored_accounts *world, vx_table table, vx_bytes key, vx_writer *value) {
    value->size = 0;
    return world->snapshot ? vx_pages_get(&world->snapshot->pages, table, key, value)
                           : VX_ERR_NOT_FOUND;
}

static vx_err look_up(const vx_stored_accounts *world, vx_table table, vx_bytes key) {
    vx_writer value = {0};
    const vx_err err = get(world, table, key, &value);
    vx_writer_free(&value);
    return err;
}

static bool surely_lacks(const vx_stored_accounts *world, vx_table table, vx_bytes key) {
    VX_EACH (range, &world->lost)
        if (range->table == table && (!range->low.size || vx_compare_keys(key, range->low) >= 0) &&
            (!range->high.size || vx_compare_keys(key, range->high) < 0))
            return false;
    return look_up(world, table, key) == VX_ERR_NOT_FOUND;
}

typedef struct account_scan {
    vx_stored_accounts *world;
    vx_store *store;
    vx_table table;
} account_scan;

static void free_account(vx_account *account) {
    if (account)
        vx_player_free(&account->player);
    free(account);
}

static vx_err scan_record(void *user, const vx_record *record) {
    const account_scan *self = user;
    vx_err damage = record->damage;
    if (!damage && self->table == VX_TABLE_PLAYERS && record->key.size == VX_KEY_SIZE) {
        vx_account *account = VX_NEW(vx_account);
        memcpy(account->key.bytes, record->key.data, VX_KEY_SIZE);
        damage = vx_player_read(self->store, &account->key, &account->player);
        free_account(damage ? account
                            : vx_map_put(&self->world->players,
                                         vx_key_number(account->player.number), account));
    }
    if (damage)
        vx_findings_add(&self->world->damage, self->table, record->key, "%s", vx_damage_cause());
    return VX_OK;
}

vx_err vx_stored_accounts_open(const char *directory, bool has_gaps, vx_stored_accounts *accounts) {
    *accounts = (vx_stored_accounts){0};
    VX_TRY(vx_snapshot_open(directory, (vx_pin){0}, &accounts->snapshot));
    vx_writer value = {0};
    if (get(accounts, VX_TABLE_META, vx_text_bytes(VX_SETTINGS_RECORD), &value) ||
        vx_save_settings_decode(vx_writer_bytes(&value), &accounts->settings))
        accounts->settings = (vx_save_settings){0};
    vx_writer_free(&value);

    account_scan self = {.world = accounts};
    vx_store_def def = vx_store_def_default();
    def.directory = directory;
    def.snapshot = accounts->snapshot;
    VX_TRY(vx_store_open(&def, &self.store));
    vx_err err = VX_OK;
    for (size_t i = 0; i < VX_COUNT(account_tables) && !err; i++) {
        self.table = account_tables[i];
        if (has_gaps)
            vx_array_push(&accounts->lost, ((vx_lost_keys){.table = self.table}));
        err = run_scan(accounts, (scan){self.table, scan_record, &self, accounts});
    }
    vx_store_close(self.store);
    return err;
}

void vx_stored_accounts_close(vx_stored_accounts *accounts) {
    VX_MAP_EACH (entry, &accounts->players)
        free_account(entry->value);
    vx_map_free(&accounts->players);
    VX_EACH (range, &accounts->lost) {
        free((void *)range->low.data);
        free((void *)range->high.data);
    }
    vx_array_free(&accounts->lost);
    vx_findings_free(&accounts->damage);
    vx_snapshot_close(accounts->snapshot);
    *accounts = (vx_stored_accounts){0};
}

/* ---- Comparing: the audit log is a server's line of descent ---- */

typedef struct comparison {
    const vx_stored_accounts *backup;
    vx_writer oldest, newest; /* keys of the backup's log */
    bool goes_back_as_far, has_own_actions, shares_one;
} comparison;

static vx_err note_backup_entry(void *user, const vx_record *record) {
    comparison *self = user;
    if (self->oldest.size == 0)
        vx_write_raw(&self->oldest, record->key.data, record->key.size);
    self->newest.size = 0;
    vx_write_raw(&self->newest, record->key.data, record->key.size);
    return VX_OK;
}

static vx_err note_current_entry(void *user, const vx_record *record) {
    comparison *self = user;
    self->goes_back_as_far |=
        self->newest.size && vx_compare_keys(record->key, vx_writer_bytes(&self->newest)) <= 0;
    if (self->oldest.size && vx_compare_keys(record->key, vx_writer_bytes(&self->oldest)) < 0)
        return VX_OK; /* the backup's server has let it expire */
    const bool shared = look_up(self->backup, VX_TABLE_AUDIT, record->key) != VX_ERR_NOT_FOUND;
    vx_reader reader = vx_reader_of(record->value);
    const vx_bytes who = vx_read_blob(&reader, VX_MAX_NAME);
    self->shares_one |= shared;
    self->has_own_actions |= !shared && !vx_bytes_equal(who, vx_text_bytes(AUDITED_AS));
    return VX_OK;
}

/* A player's first name stays with their number, whatever becomes of their key. */
static bool numbers_agree(const vx_stored_accounts *one, const vx_stored_accounts *other) {
    VX_MAP_EACH (entry, &one->players) {
        const vx_account *here = entry->value, *there = vx_map_get(&other->players, entry->key);
        if (there && here->player.name_count && there->player.name_count &&
            strcmp(here->player.names[0], there->player.names[0]) != 0)
            return false;
    }
    return true;
}

static bool continues(const vx_stored_accounts *current, const comparison *found, bool same_key) {
    const vx_stored_accounts *backup = found->backup;
    const vx_tree *tables = backup->snapshot->pages.tables;
    const vx_bytes newest = vx_writer_bytes(&found->newest);
    if (!numbers_agree(current, backup))
        return false;
    if (newest.size && (found->shares_one || same_key) &&
        !surely_lacks(current, VX_TABLE_AUDIT, newest))
        return true;
    if (!newest.size && !tables[VX_TABLE_ACCESS].records && !tables[VX_TABLE_ROLES].records)
        return true; /* the backup has nothing to lose */
    /* So much time has passed that the backup's entries have expired. */
    return same_key && !found->goes_back_as_far &&
           current->settings.tick >= backup->settings.tick &&
           current->settings.next_player_number >= backup->settings.next_player_number &&
           (current->settings.seed == backup->settings.seed || backup->players.count > 0) &&
           (!newest.size || backup->players.count > 0);
}

vx_err vx_stored_accounts_compare(const vx_stored_accounts *current,
                                  const vx_stored_accounts *backup, bool same_key,
                                  vx_kinship *kinship, bool *share_past) {
    comparison found = {.backup = backup};
    vx_err err = each_record(backup, VX_TABLE_AUDIT, note_backup_entry, &found);
    if (!err)
        err = each_record(current, VX_TABLE_AUDIT, note_current_entry, &found);
    *share_past = found.shares_one;
    *kinship = continues(current, &found, same_key)               ? VX_KIN_LATER
               : found.has_own_actions || current->lost.count > 0 ? VX_KIN_APART
                                                                  : VX_KIN_NOTHING_NEW;
    vx_writer_free(&found.oldest);
    vx_writer_free(&found.newest);
    return err;
}

/* ---- Carrying ---- */

typedef struct carrier {
    const vx_stored_accounts *from, *base;
    vx_save *target;
    vx_table table;
    vx_writer scratch;
} carrier;

static void reserve_number(const carrier *self, uint64_t number) {
    uint32_t *next = &vx_save_settings_of(self->target)->next_player_number;
    if (number < VX_AUTHOR_TOKEN)
        *next = VX_MAX(*next, (uint32_t)number + 1);
}

static vx_err copy_record(void *user, const vx_record *record) {
    carrier *self = user;
    vx_store *store = vx_save_store(self->target);
    const vx_err in_base = get(self->base, self->table, record->key, &self->scratch);
    if (!record->damage) {
        if (in_base || !vx_bytes_equal(record->value, vx_writer_bytes(&self->scratch)))
            vx_store_put(store, self->table, record->key, record->value);
    } else if (self->table == VX_TABLE_ACCESS) {
        vx_listing_record_replace(store, record->key);
    } else if (self->table == VX_TABLE_ROLES) {
        vx_role_record_replace(store, record->key);
    } else if (self->table == VX_TABLE_MODERATION) {
        vx_admit_rule_replace(store, record->key);
    }
    return VX_OK;
}

/* The authors that are mods and rollbacks belong to the map's history. */
static vx_err copy_player_author(void *user, const vx_record *record) {
    uint64_t number;
    if (!vx_key_part(record->key, 0, sizeof number, &number) || number >= VX_AUTHOR_MOD)
        return VX_OK;
    reserve_number(user, number);
    return copy_record(user, record);
}

static vx_err copy_restriction(void *user, const vx_record *record) {
    const carrier *self = user;
    const bool restricts = record->key.data[0] == 'b' || record->key.data[0] == 'm';
    return restricts && look_up(self->base, self->table, record->key) ? copy_record(user, record)
                                                                      : VX_OK;
}

static vx_err drop_if_removed(void *user, const vx_record *record) {
    const carrier *self = user;
    if (surely_lacks(self->from, self->table, record->key))
        vx_store_delete(vx_save_store(self->target), self->table, record->key);
    return VX_OK;
}

static vx_err copy_table(carrier *self, vx_table table, vx_record_visitor *copy) {
    self->table = table;
    return each_record(self->from, table, copy, self);
}

static vx_err replace_table(carrier *self, vx_table table) {
    VX_TRY(copy_table(self, table, copy_record));
    return each_record(self->base, table, drop_if_removed, self);
}

/* Two keys may have traded their players, so all old keys go before any is written. */
static void carry_players(carrier *self) {
    vx_store *store = vx_save_store(self->target);
    VX_MAP_EACH (entry, &self->from->players) {
        const vx_account *before = vx_map_get(&self->base->players, entry->key);
        if (before)
            vx_store_delete(store, VX_TABLE_PLAYERS, (vx_bytes){before->key.bytes, VX_KEY_SIZE});
    }
    VX_MAP_EACH (entry, &self->from->players) {
        const vx_account *now = entry->value,
                         *before = vx_map_get(&self->base->players, entry->key);
        vx_player merged = before ? before->player : (vx_player){.number = now->player.number};
        if (now->player.name_count >= merged.name_count) {
            memcpy(merged.name, now->player.name, sizeof merged.name);
            memcpy(merged.names, now->player.names, sizeof merged.names);
            merged.name_count = now->player.name_count;
        }
        self->scratch.size = 0;
        vx_player_put(store, &now->key, &merged, &self->scratch);
        reserve_number(self, merged.number);
    }
}

static vx_err carry_all(carrier *self) {
    if (self->from->settings.next_player_number > 0)
        reserve_number(self, self->from->settings.next_player_number - 1);
    carry_players(self);
    VX_TRY(copy_table(self, VX_TABLE_NAMES, copy_record));
    VX_TRY(copy_table(self, VX_TABLE_AUTHORS, copy_player_author));
    VX_TRY(replace_table(self, VX_TABLE_ROLES));
    VX_TRY(replace_table(self, VX_TABLE_ACCESS));
    VX_TRY(replace_table(self, VX_TABLE_MODERATION));
    VX_TRY(replace_table(self, VX_TABLE_ADDRESSES));
    VX_TRY(replace_table(self, VX_TABLE_TOKENS));
    return copy_table(self, VX_TABLE_AUDIT, copy_record);
}

vx_err vx_stored_accounts_carry(const vx_stored_accounts *later, const vx_stored_accounts *older,
                                vx_save *target) {
    carrier self = {.from = later, .base = older, .target = target};
    const vx_err err = carry_all(&self);
    vx_writer_free(&self.scratch);
    return err;
}

vx_err vx_stored_accounts_add_restrictions(const vx_stored_accounts *other,
                                           const vx_stored_accounts *base, vx_save *target) {
    carrier self = {.from = other, .base = base, .target = target};
    vx_err err = copy_table(&self, VX_TABLE_ACCESS, copy_restriction);
    if (!err)
        err = copy_table(&self, VX_TABLE_AUDIT, copy_record);
    vx_writer_free(&self.scratch);
    return err;
}

static vx_err copy_guard(void *user, const vx_record *record) {
    static const char start[] = "\0\0\0\0\0\0\0\0" VX_GUARDS_BUCKET ":"; /* no player owns it */
    const vx_bytes key = {record->key.data, VX_MIN(record->key.size, sizeof start - 1)};
    return vx_bytes_equal(key, (vx_bytes){(const uint8_t *)start, sizeof start - 1})
               ? copy_record(user, record)
               : VX_OK;
}

vx_err vx_stored_accounts_carry_guards(const vx_stored_accounts *from, vx_save *target) {
    carrier self = {.from = from, .base = &(vx_stored_accounts){0}, .target = target};
    const vx_err err = copy_table(&self, VX_TABLE_MOD_DATA, copy_guard);
    vx_writer_free(&self.scratch);
    return err;
}

void vx_stored_accounts_audit(vx_save *target, const char *action) {
    const vx_save_settings *settings = vx_save_settings_of(target);
    vx_audit_put(vx_save_store(target), vx_clock_latest(&settings->clock, vx_tool_now_ms()),
                 settings->tick, (uint64_t)getpid(), AUDITED_AS, action, "done");
}
