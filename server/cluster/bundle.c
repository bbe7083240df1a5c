#include "server/cluster/bundle.h"

#include "core/id.h"
#include "server/game/belongings.h"
#include "server/game/mod_data.h"
#include "world/storage/keys.h"

enum { MAX_VALUE_NAME = VX_NAMESPACE_SIZE + 1 + VX_MAX_DATA_KEY, MAX_GROUPS = 4096 };

static bool is_of_group(uint8_t kind) {
    return kind == VX_BUNDLE_COMPONENTS || kind == VX_BUNDLE_BELONGINGS;
}

static bool is_valid_name(uint8_t kind, vx_bytes name) {
    if (!is_of_group(kind) && kind != VX_BUNDLE_VALUE)
        return true;
    if (!name.size || memchr(name.data, 0, name.size))
        return false;
    return is_of_group(kind) ? name.size < VX_WORLD_NAME_SIZE && name.data[0] != '#'
                             : name.size <= MAX_VALUE_NAME && memchr(name.data, ':', name.size);
}

bool vx_bundle_next(vx_reader *reader, vx_bundle_entry *entry) {
    if (reader->failure || !vx_reader_left(reader))
        return false;
    entry->kind = vx_read_u8(reader);
    entry->name = vx_read_blob(reader, VX_STORE_MAX_KEY);
    entry->value = vx_read_blob(reader, VX_MAX_BUNDLE);
    if (!is_valid_name(entry->kind, entry->name))
        vx_reader_reject(reader, "an entry has no valid name");
    return !reader->failure;
}

vx_err vx_bundle_check(vx_bytes bundle) {
    if (bundle.size > VX_MAX_BUNDLE)
        return vx_fail(VX_ERR_LIMIT, "they are over %d bytes", VX_MAX_BUNDLE);
    vx_reader reader = vx_reader_of(bundle);
    size_t entries = 0, of_groups = 0;
    for (vx_bundle_entry entry; vx_bundle_next(&reader, &entry); entries++)
        of_groups += is_of_group(entry.kind);
    if (entries > VX_MAX_BUNDLE_ENTRIES || of_groups > 2 * MAX_GROUPS)
        return vx_fail(VX_ERR_LIMIT, "they have over %d values or %d groups", VX_MAX_BUNDLE_ENTRIES,
                       MAX_GROUPS);
    return vx_reader_check(&reader);
}

static void write_entry(vx_writer *bundle, vx_bundle_entry entry) {
    vx_write_u8(bundle, entry.kind);
    vx_write_blob(bundle, entry.name);
    vx_write_blob(bundle, entry.value);
}

/* ---- Packing ---- */

static void copy_part(vx_writer *bundle, uint8_t kind, const vx_group *group,
                      const vx_writer *part) {
    const vx_bytes name = {(const uint8_t *)group->name, strlen(group->name)};
    if (part->size && is_valid_name(kind, name))
        write_entry(bundle, (vx_bundle_entry){kind, name, vx_writer_bytes(part)});
}

static vx_err copy_value(void *bundle, const vx_record *record) {
    const size_t owner = sizeof(uint64_t);
    const vx_bytes name = {record->key.data + owner, record->key.size - owner};
    if (!record->damage && is_valid_name(VX_BUNDLE_VALUE, name))
        write_entry(bundle, (vx_bundle_entry){VX_BUNDLE_VALUE, name, record->value});
    return VX_OK;
}

vx_err vx_bundle_copy(vx_store *store, const vx_player *player, vx_writer *bundle) {
    if (!player->number) /* which is the owner of the mods' own values */
        return VX_OK;
    copy_part(bundle, VX_BUNDLE_COMPONENTS, &player->group, &player->components);
    copy_part(bundle, VX_BUNDLE_BELONGINGS, &player->group, &player->belongings);
    VX_EACH (parked, &player->parked.belongings) {
        if (parked->damaged)
            continue;
        copy_part(bundle, VX_BUNDLE_COMPONENTS, &parked->group, &parked->components);
        copy_part(bundle, VX_BUNDLE_BELONGINGS, &parked->group, &parked->belongings);
    }
    const vx_store_key owner = vx_number_key(player->number);
    return vx_store_scan(store, VX_TABLE_MOD_DATA, vx_store_key_bytes(&owner), sizeof(uint64_t),
                         copy_value, bundle);
}

/* ---- Changing a player ---- */

static vx_group group_of(const vx_bundle_entry *entry) {
    vx_group group = {0};
    memcpy(group.name, entry->name.data, entry->name.size);
    return group;
}

/* An empty value removes. */
static void set_part(vx_store *store, vx_player *player, const vx_bundle_entry *entry,
                     vx_bytes value) {
    const vx_group group = group_of(entry);
    const bool components = entry->kind == VX_BUNDLE_COMPONENTS;
    vx_writer *part = components ? &player->components : &player->belongings;
    const bool is_parked = !vx_group_equal(&group, &player->group);
    vx_parked_belongings parked = {0};
    if (is_parked) {
        parked = vx_parked_take_belongings(store, player->number, &player->parked, &group);
        if (parked.damaged)
            parked.components.size = parked.belongings.size = 0;
        parked.damaged = false;
        part = components ? &parked.components : &parked.belongings;
    }
    part->size = 0;
    vx_write_raw(part, value.data, value.size);
    if (is_parked)
        vx_parked_put_belongings(store, player->number, &player->parked, parked);
}

static void set_entry(vx_store *store, vx_player *player, const vx_bundle_entry *entry,
                      vx_bytes value) {
    if (is_of_group(entry->kind)) {
        set_part(store, player, entry, value);
        return;
    }
    uint8_t key[sizeof(uint64_t) + MAX_VALUE_NAME];
    memcpy(key, vx_number_key(player->number).data, sizeof(uint64_t));
    memcpy(key + sizeof(uint64_t), entry->name.data, entry->name.size);
    const vx_bytes name = {key, sizeof(uint64_t) + entry->name.size};
    if (value.size)
        vx_store_put(store, VX_TABLE_MOD_DATA, name, value);
    else
        vx_store_delete(store, VX_TABLE_MOD_DATA, name);
}

void vx_bundle_remove(vx_store *store, vx_player *player, vx_bytes bundle) {
    vx_reader reader = vx_reader_of(bundle);
    for (vx_bundle_entry entry; vx_bundle_next(&reader, &entry);)
        set_entry(store, player, &entry, (vx_bytes){0});
}

static vx_bytes belongings_in(const vx_player *player, const vx_group *group) {
    if (vx_group_equal(group, &player->group))
        return vx_writer_bytes(&player->belongings);
    const vx_parked_belongings *parked = vx_parked_belongings_in(&player->parked, group);
    return parked ? vx_writer_bytes(&parked->belongings) : (vx_bytes){0};
}

static void move_items(vx_inventory *from, vx_inventory *to) {
    for (uint32_t slot = 0; slot < from->size; slot++)
        if (from->slots[slot].count)
            vx_inventory_move(from, slot, to, VX_ANY_SLOT, from->slots[slot].count);
}

static void merge_items(vx_store *store, vx_items *items, vx_player *player, vx_bundle_entry entry,
                        vx_writer *rest) {
    const vx_group group = group_of(&entry);
    vx_belongings first, later;
    const vx_err errors[] = {
        vx_belongings_read(&first, items, false, belongings_in(player, &group), VX_CREATIVE),
        vx_belongings_read(&later, items, false, entry.value, VX_CREATIVE)};
    vx_writer written = {0};
    if (!errors[0] && !errors[1]) {
        move_items(later.main, first.main);
        move_items(later.grid, first.main);
        vx_belongings_write(&written, &first);
        set_part(store, player, &entry, vx_writer_bytes(&written));
        later.mode_chosen = false;
        later.held_slot = 0;
        written.size = 0;
        vx_belongings_write(&written, &later);
        entry.value = vx_writer_bytes(&written);
    }
    if (entry.value.size)
        write_entry(rest, entry);
    vx_writer_free(&written);
    vx_belongings_free(&first);
    vx_belongings_free(&later);
}

void vx_bundle_unpack(vx_store *store, vx_items *items, vx_player *player, vx_bytes bundle,
                      vx_bundle_leftovers *leftovers) {
    vx_map seen = {0}; /* by kind and name: where the first such entry starts */
    vx_reader reader = vx_reader_of(bundle);
    size_t start = 0;
    for (vx_bundle_entry entry; vx_bundle_next(&reader, &entry); start = reader.at) {
        vx_key key = vx_key_bytes(entry.name.data, entry.name.size);
        key.high += entry.kind;
        const size_t earlier = (uintptr_t)vx_map_get(&seen, key);
        if (!is_of_group(entry.kind) && entry.kind != VX_BUNDLE_VALUE) {
            write_entry(&leftovers->rest, entry);
        } else if (!earlier) {
            vx_map_put(&seen, key, (void *)(uintptr_t)(start + 1));
            set_entry(store, player, &entry, entry.value);
        } else if (entry.kind == VX_BUNDLE_BELONGINGS) {
            merge_items(store, items, player, entry, &leftovers->rest);
        } else {
            vx_reader again = vx_reader_of(bundle);
            vx_bundle_entry first;
            again.at = earlier - 1;
            if (vx_bundle_next(&again, &first) && !vx_bytes_equal(first.value, entry.value))
                write_entry(&leftovers->overruled, entry);
        }
    }
    vx_map_free(&seen);
}
