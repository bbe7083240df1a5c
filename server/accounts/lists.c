#include "server/accounts/lists.h"

#include <stdio.h>

#include "core/dates.h"
#include "core/text.h"
#include "server/accounts/role.h"
#include "world/storage/problems.h"

/* A record's key is its list's letter and then the target. */
static const char letters[VX_LIST_COUNT] = {'b', 'm', 'a', 'i'};

static vx_bytes record_key(vx_list list, const char *target, char key[1 + VX_TARGET_SIZE]) {
    return (vx_bytes){(const uint8_t *)key,
                      (size_t)snprintf(key, 1 + VX_TARGET_SIZE, "%c%s", letters[list], target)};
}

static void remember(vx_lists *lists, vx_list list, const vx_listing *listing) {
    const vx_key key = vx_key_string(listing->target);
    free(vx_map_put(&lists->by_target[list], key, vx_copy(listing, sizeof *listing)));
}

void vx_listing_encode(vx_writer *record, const vx_listing *listing) {
    vx_write_string(record, listing->name);
    vx_write_string(record, listing->by);
    vx_write_string(record, listing->reason);
    vx_write_svarint(record, listing->since_ms);
    vx_write_svarint(record, listing->until_ms);
}

static void write_record(vx_store *store, vx_writer *record, vx_list list,
                         const vx_listing *listing) {
    char key[1 + VX_TARGET_SIZE];
    vx_listing_encode(record, listing);
    vx_store_put(store, VX_TABLE_ACCESS, record_key(list, listing->target, key),
                 vx_writer_bytes(record));
}

static void keep(vx_lists *lists, vx_list list, const vx_listing *listing) {
    lists->scratch.size = 0;
    write_record(lists->store, &lists->scratch, list, listing);
    remember(lists, list, listing);
}

static void save(vx_lists *lists, vx_list list, const vx_listing *listing) {
    keep(lists, list, listing);
    if (lists->on_change)
        lists->on_change(lists->listener, list, listing->target, listing);
}

vx_err vx_listing_decode(vx_bytes value, vx_listing *listing) {
    vx_reader reader = vx_reader_of(value);
    vx_listing read = *listing;
    vx_read_string(&reader, read.name, sizeof read.name);
    vx_read_string(&reader, read.by, sizeof read.by);
    vx_read_string(&reader, read.reason, sizeof read.reason);
    read.since_ms = vx_read_svarint(&reader);
    read.until_ms = vx_read_svarint(&reader);
    VX_TRY(vx_reader_check(&reader));
    *listing = read;
    return VX_OK;
}

static vx_err decode(const vx_record *record, vx_listing *listing) {
    VX_TRY(record->damage);
    return vx_listing_decode(record->value, listing);
}

bool vx_listing_target_is_valid(const char *target) {
    const size_t length = strspn(target, VX_NAME_LETTERS ".:/");
    return length > 0 && length < VX_TARGET_SIZE && !target[length];
}

vx_err vx_listing_record_check(const vx_record *record) {
    return decode(record, &(vx_listing){0});
}

bool vx_listing_read_key(vx_bytes key, vx_list *list, vx_listing *listing) {
    const char *letter = memchr(letters, key.data[0], sizeof letters);
    *listing = (vx_listing){.reason = "its record is damaged"};
    if (letter)
        *list = (vx_list)(letter - letters);
    if (!letter || key.size > sizeof listing->target)
        return false;
    memcpy(listing->target, key.data + 1, key.size - 1);
    return strlen(listing->target) == key.size - 1 && vx_listing_target_is_valid(listing->target);
}

static bool is_restriction(vx_list list) {
    return list == VX_BANS || list == VX_MUTES;
}

char *vx_listing_record_name(vx_bytes key) {
    static const char *const kinds[VX_LIST_COUNT] = {"ban of", "mute of", "allow list's entry for",
                                                     "invite"};
    vx_list list;
    vx_listing listing;
    return vx_listing_read_key(key, &list, &listing)
               ? vx_format("the %s %s", kinds[list], listing.target)
               : NULL;
}

/* The entry that replaces an unreadable record; false if there is none. A damaged ban or mute stays
 * in force, and applies to everyone if its key is lost too. */
static bool stand_in(vx_bytes key, vx_list *list, vx_listing *listing) {
    *list = VX_BANS;
    if (!key.size || !vx_listing_read_key(key, list, listing))
        *listing = (vx_listing){.target = VX_EVERYONE,
                                .reason = "a record is damaged, and nobody knows whom it named"};
    return is_restriction(*list);
}

bool vx_listing_record_replace(vx_store *store, vx_bytes key) {
    vx_list list;
    vx_listing listing;
    if (!stand_in(key, &list, &listing))
        return false;
    vx_writer record = {0};
    write_record(store, &record, list, &listing);
    vx_writer_free(&record);
    return true;
}

static vx_err read_record(void *user, const vx_record *record) {
    vx_lists *lists = user;
    vx_store *store = lists->store;
    vx_list list;
    vx_listing listing;
    const bool named = vx_listing_read_key(record->key, &list, &listing);
    if (!decode(record, &listing)) {
        if (named)
            remember(lists, list, &listing);
    } else if (stand_in(record->key, &list, &listing)) {
        vx_store_explain_record(store, VX_TABLE_ACCESS, record->key,
                                "the %s of %s is damaged, and holds until it is lifted",
                                list == VX_BANS ? "ban" : "mute", listing.target);
        remember(lists, list, &listing);
        if (!named)
            vx_write_blob(&lists->odd_keys[list], record->key);
    } else {
        vx_store_explain_record(store, VX_TABLE_ACCESS, record->key,
                                "the entry for %s is damaged, and lets nobody in", listing.target);
    }
    return VX_OK;
}

vx_err vx_lists_load(vx_lists *lists) {
    const uint8_t lowest = 0;
    return vx_store_scan(lists->store, VX_TABLE_ACCESS, (vx_bytes){&lowest, 1}, 0, read_record,
                         lists);
}

void vx_lists_free(vx_lists *lists) {
    vx_writer_free(&lists->scratch);
    for (vx_list list = 0; list < VX_LIST_COUNT; list++) {
        VX_MAP_EACH (entry, &lists->by_target[list])
            free(entry->value);
        vx_map_free(&lists->by_target[list]);
        vx_writer_free(&lists->odd_keys[list]);
    }
}

static bool outlasts(const vx_listing *listing, int64_t unix_ms) {
    return !listing->until_ms || listing->until_ms > unix_ms;
}

static bool in_force(const vx_lists *lists, const vx_listing *listing) {
    return outlasts(listing, vx_clock_latest(lists->clock, lists->now->unix_ms));
}

const vx_listing *vx_list_find(const vx_lists *lists, vx_list list, const char *target) {
    const vx_listing *listing = vx_map_get(&lists->by_target[list], vx_key_string(target));
    return listing && in_force(lists, listing) ? listing : NULL;
}

/* Removes the expired entries, even if the wall clock is wrong. */
static void prune(vx_lists *lists, vx_list list) {
    VX_ARRAY(const vx_listing *) expired = {0};
    VX_MAP_EACH (entry, &lists->by_target[list])
        if (!outlasts(entry->value, vx_clock_earliest(lists->clock, lists->now->unix_ms)))
            vx_array_push(&expired, entry->value);
    VX_EACH (listing, &expired)
        vx_list_remove(lists, list, (*listing)->target);
    vx_array_free(&expired);
}

vx_err vx_list_put(vx_lists *lists, vx_list list, const vx_listing *listing) {
    const vx_map *all = &lists->by_target[list];
    if (all->count >= VX_MAX_LISTINGS)
        prune(lists, list);
    if (all->count >= VX_MAX_LISTINGS && !vx_list_find(lists, list, listing->target))
        return vx_fail(VX_ERR_LIMIT, "the list has %d entries already", VX_MAX_LISTINGS);
    save(lists, list, listing);
    return VX_OK;
}

static void erase_odd_keys(vx_store *store, vx_writer *keys) {
    for (vx_reader reader = vx_reader_of(vx_writer_bytes(keys)); vx_reader_left(&reader);)
        vx_store_delete(store, VX_TABLE_ACCESS, vx_read_blob(&reader, SIZE_MAX));
    vx_writer_free(keys);
}

static bool erase(vx_lists *lists, vx_list list, const char *target) {
    vx_listing *listing = vx_map_remove(&lists->by_target[list], vx_key_string(target));
    if (!listing)
        return false;
    char key[1 + VX_TARGET_SIZE];
    vx_store_delete(lists->store, VX_TABLE_ACCESS, record_key(list, target, key));
    if (strcmp(target, VX_EVERYONE) == 0)
        erase_odd_keys(lists->store, &lists->odd_keys[list]);
    const bool was_in_force = in_force(lists, listing);
    free(listing);
    return was_in_force;
}

bool vx_list_remove(vx_lists *lists, vx_list list, const char *target) {
    char copy[VX_TARGET_SIZE]; /* `target` may be the entry's own */
    vx_text_copy(copy, sizeof copy, target);
    const bool was_in_force = erase(lists, list, copy);
    if (was_in_force && lists->on_change)
        lists->on_change(lists->listener, list, copy, NULL);
    return was_in_force;
}

void vx_list_adopt(vx_lists *lists, vx_list list, const char *target, const vx_listing *listing) {
    if (listing)
        keep(lists, list, listing);
    else
        erase(lists, list, target);
}

void vx_list_prune_target(vx_lists *lists, vx_list list, const char *target) {
    const vx_listing *listing = vx_map_get(&lists->by_target[list], vx_key_string(target));
    if (listing && !outlasts(listing, vx_clock_earliest(lists->clock, lists->now->unix_ms)))
        vx_list_remove(lists, list, target);
}

void vx_lists_swap(vx_lists *lists, const char *one, const char *other) {
    const char *const targets[2] = {one, other};
    for (vx_list list = 0; list < VX_LIST_COUNT; list++) {
        vx_listing moved[2] = {0};
        for (int i = 0; i < 2; i++) {
            const vx_listing *listing =
                vx_map_get(&lists->by_target[list], vx_key_string(targets[i]));
            if (listing) {
                moved[i] = *listing;
                vx_text_copy(moved[i].target, sizeof moved[i].target, targets[1 - i]);
            }
            vx_list_remove(lists, list, targets[i]);
        }
        for (int i = 0; i < 2; i++)
            if (moved[i].target[0])
                save(lists, list, &moved[i]);
    }
}

const char *vx_listing_terms(const vx_listing *listing, char text[VX_TERMS_SIZE]) {
    char date[VX_DATE_TEXT_SIZE];
    snprintf(text, VX_TERMS_SIZE, "%s%s%s%s", listing->until_ms ? " until " : "",
             listing->until_ms ? vx_date_text(listing->until_ms, date) : "",
             listing->reason[0] ? ": " : "", listing->reason);
    return text;
}
