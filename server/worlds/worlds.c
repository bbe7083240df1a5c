#include "server/worlds/worlds.h"

#include "core/text.h"

enum { MAX_NAMES_COMPARED = 512 }; /* with a mistyped one */

static vx_world_entry *named(const vx_worlds *worlds, const char *name) {
    return vx_map_get(&worlds->by_name, vx_key_string(name));
}

vx_world_entry *vx_worlds_insert(vx_worlds *worlds, const vx_world_record *record) {
    vx_world_entry *entry = VX_NEW(vx_world_entry);
    entry->record = *record;
    vx_array_push(&worlds->all, entry);
    vx_map_put(&worlds->by_number, vx_key_number(record->number), entry);
    if (vx_world_has_its_name(entry))
        vx_map_put(&worlds->by_name, vx_key_string(record->name), entry);
    if (record->stage == VX_WORLD_PURGING)
        vx_array_push(&worlds->purging.waiting, entry);
    return entry;
}

vx_world_entry *vx_worlds_numbered(const vx_worlds *worlds, uint32_t number) {
    return vx_map_get(&worlds->by_number, vx_key_number(number));
}

vx_world_entry *vx_worlds_named(const vx_worlds *worlds, const char *name) {
    vx_world_entry *entry = named(worlds, name);
    return entry && entry->record.stage == VX_WORLD_READY ? entry : NULL;
}

vx_err vx_world_name_fold(const char *name, char folded[VX_WORLD_NAME_SIZE]) {
    char whole[2 * VX_WORLD_NAME_SIZE]; /* so that one that is cut is still too long */
    vx_text_copy(whole, sizeof whole, name);
    vx_text_fold(whole);
    VX_TRY(vx_world_name_check(whole));
    vx_text_copy(folded, VX_WORLD_NAME_SIZE, whole);
    return VX_OK;
}

vx_err vx_worlds_find(const vx_worlds *worlds, const char *name, vx_world_entry **entry) {
    char folded[VX_WORLD_NAME_SIZE];
    VX_TRY(vx_world_name_fold(name, folded));
    *entry = named(worlds, folded);
    if (*entry && (*entry)->record.stage == VX_WORLD_MAKING)
        return vx_fail(VX_ERR_BUSY, "the world %s is still being made", folded);
    if (*entry)
        return VX_OK;
    vx_nearest nearest = {.word = folded};
    for (size_t i = 0; worlds->by_name.count <= MAX_NAMES_COMPARED && i < worlds->all.count; i++)
        if (vx_world_has_its_name(worlds->all.items[i]))
            vx_nearest_offer(&nearest, worlds->all.items[i]->record.name);
    return vx_fail(VX_ERR_NOT_FOUND, "there is no world %s%s%s", folded,
                   nearest.best ? "; the nearest is " : "", nearest.best ? nearest.best : "");
}

vx_err vx_worlds_check_free(const vx_worlds *worlds, const char *name) {
    return named(worlds, name) ? vx_fail(VX_ERR_EXISTS, "there is a world %s already", name)
                               : VX_OK;
}

vx_err vx_worlds_check_room(const vx_worlds *worlds) {
    if (worlds->all.count < VX_MAX_WORLDS)
        return VX_OK;
    return vx_fail(VX_ERR_LIMIT, "there are %d worlds already, with those that are set aside",
                   VX_MAX_WORLDS);
}

vx_world_record vx_world_record_default(const vx_worlds *worlds) {
    return (vx_world_record){.group = VX_MAIN_WORLD,
                             .stage = VX_WORLD_READY,
                             .spawn_radius = -1,
                             .unix_ms = worlds->common.now->unix_ms};
}

void vx_worlds_save_record(vx_worlds *worlds, const vx_world_entry *entry) {
    vx_world_record_put(vx_common_store(&worlds->common), &entry->record);
}

vx_err vx_worlds_add(vx_worlds *worlds, vx_world_record record, vx_world_entry **added) {
    VX_TRY(vx_world_name_check(record.name));
    VX_TRY(vx_worlds_check_free(worlds, record.name));
    VX_TRY(vx_worlds_check_room(worlds));
    record.number = vx_world_number_take(worlds->common.save);
    record.open = false;
    *added = vx_worlds_insert(worlds, &record);
    vx_worlds_save_record(worlds, *added);
    return VX_OK;
}

void vx_worlds_set_stage(vx_worlds *worlds, vx_world_entry *entry, vx_world_stage stage) {
    const vx_key name = vx_key_string(entry->record.name);
    if (vx_world_has_its_name(entry))
        vx_map_remove(&worlds->by_name, name);
    entry->record.stage = stage;
    entry->record.unix_ms = worlds->common.now->unix_ms;
    if (vx_world_has_its_name(entry))
        VX_ASSERT(!vx_map_put(&worlds->by_name, name, entry));
    if (stage == VX_WORLD_PURGING)
        vx_array_push(&worlds->purging.waiting, entry);
    vx_worlds_save_record(worlds, entry);
}

void vx_worlds_set_name(vx_worlds *worlds, vx_world_entry *entry, const char *name) {
    if (vx_world_has_its_name(entry)) {
        vx_map_remove(&worlds->by_name, vx_key_string(entry->record.name));
        VX_ASSERT(!vx_map_put(&worlds->by_name, vx_key_string(name), entry));
    }
    vx_text_copy(entry->record.name, sizeof entry->record.name, name);
    vx_worlds_save_record(worlds, entry);
}

void vx_world_entry_destroy(vx_world_entry *entry) {
    free(entry->failure_message);
    free(entry);
}

void vx_worlds_forget(vx_worlds *worlds, vx_world_entry *entry) {
    VX_ASSERT(!entry->game && !entry->queued && !vx_world_has_its_name(entry));
    vx_world_record_delete(vx_common_store(&worlds->common), entry->record.number);
    vx_map_remove(&worlds->by_number, vx_key_number(entry->record.number));
    vx_array_remove_value(&worlds->all, entry);
    vx_world_entry_destroy(entry);
}
